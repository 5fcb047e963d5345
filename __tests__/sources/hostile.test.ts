import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { assign } from '../../src/base/json.ts';
import { scan } from '../../src/commands/scan.ts';
import {
  binding,
  chart,
  deployment,
  hostPid,
  namespace,
  problems,
  psp,
  scanFiles,
  stream,
  useRole,
  verdicts,
} from '../support/objects.ts';
import { built, folder, podgate, repository } from '../support/repo.ts';

const ENDLESS = '{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}';

/** Scans as a process with a small heap, so that a guard that fails shows as a crash. */
async function capped(cwd, ...args) {
  const { stdout, exit } = await podgate(cwd, ['scan', '--format=json', ...args], {
    env: { NODE_OPTIONS: '--max-old-space-size=400' },
  });
  expect(exit).toBe(2);
  return JSON.parse(stdout);
}

describe('limits', () => {
  const bomb = [
    'a0: &a0 [x, x]',
    ...Array.from({ length: 60 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`),
  ].join('\n');

  it.each([
    ['alias expansion', { 'a.yaml': `kind: Pod\n${bomb}` }, /aliases expand past the limit/],
    [
      'alias expansion under kustomize',
      {
        'k/a.yaml': `apiVersion: v1\nkind: Pod\nmetadata: { name: p }\n${bomb}`,
        'k/kustomization.yaml': 'resources: [a.yaml]',
      },
      /limit|aliasing/,
    ],
    ['nesting', { 'a.yaml': `kind: Pod\nspec: ${'['.repeat(100_000)}` }, /nesting is over the limit/],
    ['render time', chart('app', { template: ENDLESS }), /helm ran past the time limit of 2 s/],
    [
      'an archive that unpacks too far',
      { ...chart('app'), 'app/charts/x.tgz': gzipSync(Buffer.alloc(140 * 1024 * 1024), { level: 1 }) },
      /unpacks past the limit of 128 MiB/,
    ],
  ])('refuses input past the limit on %s, and judges the rest', async (_, files, reason) => {
    const report = await capped(folder({ ...files, 'ok.yaml': deployment() }), '--timeout=2');
    expect([problems(report), verdicts(report)]).toEqual([[expect.stringMatching(reason)], ['ok.yaml web admitted']]);
  });

  it('refuses a file that is too large without reading it', async () => {
    const root = folder({ 'big.yaml': '' });
    truncateSync(join(root, 'big.yaml'), 3 * 1024 ** 3);
    expect(problems(await capped(root))).toEqual(['big.yaml:1: big.yaml is over the file size limit of 128 MiB']);
  });

  it('ends a program that prints too much', async () => {
    expect(problems(await capped(folder(), '--generator', 'flood=yes'))).toEqual([
      expect.stringMatching(/more than the output limit of 128 MiB/),
    ]);
  });

  it('passes over a CRD file of many megabytes', async () => {
    const crd = `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n${'  - description: A Pod of a Deployment.\n'.repeat(1_000_000)}`;
    expect(verdicts(await scanFiles({ 'all.yaml': stream(crd, hostPid()) }))).toEqual(['all.yaml web refused']);
  });

  it.each(['SIGINT', 'SIGQUIT'])('ends its children and removes its temporary files on Ctrl-C (%s)', async (signal) => {
    const [cwd, temporary] = [folder(chart('interrupted', { template: ENDLESS })), folder()];
    const running = () => execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).includes('-- interrupted ./chart');
    const child = spawn(process.execPath, [built('cli.js'), 'scan'], {
      cwd,
      env: { ...process.env, TMPDIR: temporary },
    });
    await vi.waitUntil(running, { timeout: 60_000 });
    child.kill(signal);
    expect((await once(child, 'exit'))[1]).toBe(signal);
    expect(readdirSync(temporary)).toEqual([]);
    await vi.waitUntil(() => !running(), { timeout: 30_000 });
  });
});

describe('nothing outside the repository is read or run', () => {
  it.each([
    ['a manifest', {}, 'a.yaml'],
    ["a chart's file", chart('app'), 'app/files.txt'],
    ['a kustomize resource', { 'k/kustomization.yaml': 'resources: [a.yaml]' }, 'k/a.yaml'],
  ])('a link from %s', async (_, files, link) => {
    const [root, outside] = [folder(files), folder({ 'x.yaml': hostPid({ name: 'outsider' }) })];
    symlinkSync(join(outside, 'x.yaml'), join(root, link));
    const report = await scan({ cwd: root });
    expect([problems(report), report.workloads]).toEqual([
      [expect.stringContaining(`${link} is a symbolic link that leaves the repository`)],
      [],
    ]);
  });

  it.each([
    [{ 'k/kustomization.yaml': 'resources: [../../x.yaml]' }, /outside the repository/],
    [{ 'k/kustomization.yaml': 'secretGenerator: [{ name: s, files: [/etc/hostname] }]' }, /outside the repository/],
    [{ 'k/kustomization.yaml': 'resources: [../.git/config]' }, /does not exist/],
    [
      {
        'k/kustomization.yaml':
          'transformers:\n  - "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, Path: /etc/hostname}"',
      },
      /outside the repository/,
    ],
    [chart('app', { metadata: 'dependencies: [{ name: x, repository: "file://../../x" }]' }), /outside the repository/],
    [{ ...chart('app'), '.podgate.yaml': 'charts: [{ path: app, values: [../v.yaml] }]' }, /outside the repository/],
  ])('a path that leaves it (%#)', async (files, reason) => {
    expect(problems(await scan({ cwd: repository(files) }))).toEqual([expect.stringMatching(reason)]);
  });

  it('a loop of links', async () => {
    const root = folder(chart('app'));
    symlinkSync('.', join(root, 'app/self'));
    symlinkSync('b.yaml', join(root, 'a.yaml'));
    symlinkSync('a.yaml', join(root, 'b.yaml'));
    expect(problems(await scan({ cwd: root }))).toEqual(
      Array(3).fill(expect.stringContaining('loop of symbolic links')),
    );
  });

  it("a Kustomize plugin, or the repository's own helm", async () => {
    const marker = join(folder(), 'ran');
    const plugin =
      'apiVersion: example.com/v1\nkind: Run\nmetadata:\n  name: r\n  annotations:\n    config.kubernetes.io/function: "exec: { path: ./helm }"\n';
    const root = folder({
      'kustomization.yaml': 'generators: [plugin.yaml]',
      'plugin.yaml': plugin,
      helm: `#!/bin/sh\ntouch ${marker}\n`,
      ...chart('app'),
    });
    chmodSync(join(root, 'helm'), 0o755);
    const { stdout } = await podgate(root, ['scan'], { env: { PATH: `.::${process.env.PATH}` } });
    expect(stdout).toContain('Run is a Kustomize plugin, and none is run');
    expect(existsSync(marker)).toBe(false);
  });

  it('takes no name for a flag', async () => {
    const files = {
      ...chart('app'),
      ...chart('--debug'),
      '--help/kustomization.yaml': 'resources: [-a.yaml]',
      '--help/-a.yaml': hostPid(),
      '.podgate.yaml': 'charts: [{ path: app, release: --post-renderer=touch }]',
    };
    const report = await scanFiles(files);
    expect([verdicts(report), problems(report)]).toEqual([
      ['--debug web admitted', '--help web refused'],
      [expect.stringMatching(/release name/)],
    ]);
  });

  it("does not follow a values schema's references", async () => {
    const outside = folder({ 'schema.json': 'false' });
    const report = await scanFiles({
      ...chart('app'),
      'app/values.schema.json': JSON.stringify({ $ref: `file://${outside}/schema.json` }),
    });
    expect(verdicts(report)).toEqual(['app web admitted']);
  });
});

describe('reports', () => {
  it('hold no Secret value, even beside the finding', async () => {
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { a: 'hunter2hunter2' } };
    const cwd = folder({
      'a.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [secret, parse(hostPid())] }),
      ...chart('app', { values: 'password: hunter2hunter2\nhostPID: true\n' }),
      'k/s.yaml': stream({ ...secret, metadata: {} }, hostPid()),
      'k/kustomization.yaml': 'resources: [s.yaml]',
    });
    for (const format of ['text', 'json', 'markdown', 'sarif']) {
      const { stdout } = await podgate(cwd, ['scan', `--format=${format}`]);
      expect(stdout).toContain('hostPID');
      expect(stdout).not.toContain('hunter2');
    }
  });

  it('keep repository text from acting on a terminal or a runner', async () => {
    const { stdout } = await podgate(
      folder({ '::error::a.yaml': hostPid({ name: '"x\\e[2J\\n::error::y ##[error]z"' }) }),
      ['scan'],
    );
    expect(stdout).toContain('hostPID');
    expect(stdout.includes('\u001b') || /^\s*::|##\[/m.test(stdout)).toBe(false);
  });
});

it('survives any value in any field, without blaming itself', async () => {
  const container = 'ports: [{ containerPort: 80 }]\nsecurityContext: { capabilities: { add: [X] }, runAsUser: 1 }';
  const workload = deployment({
    pod: 'hostNetwork: true\nvolumes: [{ name: v, hostPath: { path: / } }]\nsecurityContext: { sysctls: [{ name: a, value: b }] }',
    container,
  });
  const objects = [
    workload,
    namespace('default', 'restricted'),
    psp('p', { hostPorts: [{ min: 1, max: 2 }] }),
    useRole('r', 'p'),
    binding('r'),
  ].map((text) => parse(text));
  const pathsOf = (value, path = []) =>
    Object.entries(value).flatMap(([key, inner]) => {
      const own = [...path, Array.isArray(value) ? Number(key) : key];
      return [own, ...(typeof inner === 'object' ? pathsOf(inner, own) : [])];
    });
  const odd = fc.constantFrom(
    null,
    7,
    -1.5,
    true,
    '',
    '__proto__',
    'constructor',
    [],
    [null],
    [[]],
    {},
    JSON.parse('{"__proto__": {"a": 1}, "toString": 1}'),
  );
  const edits = fc.array(fc.tuple(fc.constantFrom(...pathsOf(objects)), odd), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(
      edits,
      fc.constantFrom('kubernetes@1.24', 'kubernetes@1.37', 'openshift@4.20'),
      async (own, cluster) => {
        const broken = own.reduce((all, [path, value]) => assign(all, path, value), objects);
        const report = await scanFiles(
          { 'a.yaml': broken.map((one) => JSON.stringify(one)).join('\n---\n') },
          { clusters: [cluster], fixes: true },
        );
        expect([...problems(report), ...report.notes].join()).not.toContain('podgate could not');
        expect({}.a).toBeUndefined();
      },
    ),
    { seed: 3, numRuns: 250 },
  );
});
