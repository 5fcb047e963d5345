import { readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { runScan } from '../../src/scan/scan.ts';
import { openScan } from '../../src/scan/settings/settings.ts';
import { binding, chart, deployment, hostPid, namespace, psp, stream, useRole, verdicts } from '../support/objects.ts';
import { commit, folder, repository } from '../support/repo.ts';

const PATCHED = `resources: [o.yaml]
patches:
  - target: { kind: (Deployment|Sweep) }
    patch: '- { op: add, path: /spec/template/spec/hostIPC, value: true }'
  - target: { kind: Namespace }
    patch: '- { op: replace, path: /metadata/name, value: b }'
`;

const MOVES = {
  nothing() {},
  rename: (cwd) => renameSync(join(cwd, 'even/u0'), join(cwd, 'even/moved')),
  link: (cwd) => symlinkSync('../odd/u1', join(cwd, 'even/linked')),
};

it('gives the same report with every shortcut as on the plain path', async () => {
  const where = fc.constantFrom('a', 'b');
  const workload = fc
    .record({
      name: fc.constantFrom('web', 'api'),
      namespace: where,
      pod: fc.constantFrom('', 'hostPID: true', 'securityContext: { runAsUser: 0 }'),
    })
    .map(deployment);
  const object = fc.oneof(
    workload,
    workload.map((text) => text.replace('apps/v1', 'example.com/v1').replace('Deployment', 'Sweep')),
    fc.constant('apiVersion: ceph.rook.io/v1\nkind: CephCluster\nmetadata: { name: store }\n'),
    workload.map((text) => text.replace('kind: Deployment', '"\\x6bind": "\\x44eployment"')),
    fc
      .tuple(where, fc.constantFrom(undefined, undefined, 'privileged', 'restricted'))
      .map(([name, level]) => namespace(name, level)),
    fc.boolean().map((hostPID) => stream(psp('p', { hostPID }), useRole('r', 'p'))),
    where.chain((name) => fc.constantFrom(binding('r', name), binding('system:openshift:scc:privileged', name))),
    fc.constant('apiVersion: v1\nkind: ConfigMap\nmetadata: { name: c }\ndata:\n  note: |\n    kind: Pod\n'),
  );
  const unit = fc.tuple(fc.constantFrom('manifest', 'manifest', 'overlay', 'patched', 'chart'), object);
  const filesOf = (units) =>
    Object.assign(
      { '.podgate.yaml': 'workloads: [{ group: example.com, kind: Sweep, template: spec.template }]' },
      ...units.map(([type, text], index) => {
        const path = `${index % 2 ? 'odd' : 'even'}/u${index}`;
        if (type === 'chart') return chart(path, { template: text });
        return {
          [`${path}/o.yaml`]: text,
          ...(type === 'overlay' && { [`${path}/kustomization.yaml`]: 'resources: [o.yaml]' }),
          ...(type === 'patched' && { [`${path}/kustomization.yaml`]: PATCHED }),
        };
      }),
    );
  const cache = folder();
  const scope = fc.record({
    clusters: fc.constantFrom(['kubernetes@1.24'], ['kubernetes@1.37'], ['openshift@4.16']),
    paths: fc.constantFrom(['.'], ['even']),
    move: fc.constantFrom(...Object.keys(MOVES)),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(unit, { minLength: 3, maxLength: 6 }),
      object,
      scope,
      async (units, added, { move, ...options }) => {
        const cwd = repository(filesOf(units));
        MOVES[move](cwd);
        commit(cwd, { 'even/new.yaml': added });
        const common = { ...options, cwd, base: 'HEAD~1' };
        const plain = await scan({ ...common, shortcuts: false, cache: false });
        expect(await scan({ ...common, cache })).toEqual(plain);
        expect(await scan({ ...common, cache })).toEqual(plain);
      },
    ),
    { seed: 11, numRuns: 25 },
  );
}, 600_000);

describe('renders', () => {
  const files = {
    ...chart('a', { values: 'hostPID: true' }),
    ...chart('b'),
    'k/kustomization.yaml': 'resources: [w.yaml]',
    'k/w.yaml': hostPid(),
  };
  const renders = async (options) => (await runScan(await openScan(options))).input.tools.renderer.runs;

  it('are one for each unit, however many findings are traced', async () => {
    expect(await renders({ cwd: folder(files), cache: false, level: 'restricted' })).toBe(3);
  });

  it('are spent on a kustomization that holds no pod too, since kustomize may refuse it', async () => {
    expect(
      await renders({
        cwd: folder({ 'k/kustomization.yaml': 'resources: [n.yaml]', 'k/n.yaml': namespace('idle') }),
        cache: false,
      }),
    ).toBe(1);
  });

  it('are shared by base and head, and kept between runs', async () => {
    const options = { cwd: repository(files, { 'b/values.yaml': 'hostPID: true' }), base: 'HEAD~1', cache: folder() };
    expect([await renders(options), await renders(options)]).toEqual([4, 0]);
  });

  it('are done again when the cache is corrupt', async () => {
    const options = { cwd: folder(files), cache: folder(), fixes: false };
    const first = verdicts(await scan(options));
    const entries = readdirSync(join(options.cache, 'v1'));
    expect(entries.length).toBeGreaterThanOrEqual(3);
    for (const name of entries) writeFileSync(join(options.cache, 'v1', name), `${'0'.repeat(64)}${deployment()}`);
    expect(verdicts(await scan(options))).toEqual(first);
  });

  it('never come from a cache inside the scanned tree', async () => {
    const cwd = folder(files);
    expect((await scan({ cwd, cache: join(cwd, '.cache') })).notes).toEqual([
      expect.stringContaining('cannot be trusted'),
    ]);
    expect(readdirSync(cwd)).not.toContain('.cache');
  });
});
