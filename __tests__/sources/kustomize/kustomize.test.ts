import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findOnPath } from '../../../scripts/tools/path.mjs';
import { diagnose } from '../../../src/report/diagnose.ts';
import {
  chart,
  deployment,
  hostPid,
  namespace,
  problems,
  quote,
  rulesOf,
  scanFiles,
  stream,
  verdicts,
} from '../../support/objects.ts';
import { has } from '../../support/programs.ts';
import { folder, podgate } from '../../support/repo.ts';

const TWO = `${deployment()}        - name: proxy\n          image: example.com/proxy:1\n`;
const base = (text = TWO) => ({ 'base/web.yaml': text, 'base/kustomization.yaml': 'resources: [web.yaml]\n' });
const patch = (spec, name = 'web') =>
  `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: ${name}\nspec:\n  template:\n    spec:\n${spec.replace(/^/gm, '      ')}\n`;
const inline = (text, target = '') => `patches:\n  - ${target}patch: |\n${text.replace(/^/gm, '      ')}\n`;
const hostPath = (path) => `volumes:\n  - name: data\n    hostPath:\n      path: ${path}`;
const TARGET = 'target: { kind: Deployment }\n    ';
const PRIVILEGED_PROXY = 'containers:\n  - name: proxy\n    securityContext:\n      privileged: true';

/** Each finding's line, then its related ones. */
async function lines(files, options) {
  const report = await scanFiles(files, options);
  expect(problems(report)).toEqual([]);
  expect(report.findings.filter(({ approximate }) => approximate)).toEqual([]);
  return report.findings.flatMap((finding) => [finding, ...finding.related].map((place) => quote(files, place)));
}

describe('the line to edit', () => {
  it.each([
    [
      'the base, through renames at two depths',
      {
        ...base(hostPid()),
        'mid/kustomization.yaml': 'namePrefix: a-\nnamespace: x\nresources: [../base]',
        'top/kustomization.yaml': 'nameSuffix: -b\nnamespace: z\nresources: [../mid]',
      },
      ['base/web.yaml: hostPID: true'],
    ],
    [
      'the last patch, with the base as related',
      {
        ...base(deployment({ pod: 'hostPID: false' })),
        'o/1.yaml': patch('hostPID: false'),
        'o/2.yaml': patch('hostPID: true'),
        'o/kustomization.yaml': 'resources: [../base]\npatchesStrategicMerge: [1.yaml, 2.yaml]',
      },
      ['o/2.yaml: hostPID: true', 'base/web.yaml: hostPID: false'],
    ],
    [
      "the patch that overrides a volume's host path",
      {
        ...base(deployment({ pod: hostPath('/opt') })),
        'o/p.yaml': patch(hostPath('/srv')),
        'o/kustomization.yaml': 'resources: [../base]\npatches: [{ path: p.yaml }]',
      },
      ['o/p.yaml: hostPath:', 'base/web.yaml: path: /opt'],
    ],
    [
      "the operation that replaces a volume's host path",
      {
        ...base(deployment({ pod: hostPath('/opt') })),
        'o/kustomization.yaml': `resources: [../base]\n${inline('- op: replace\n  path: /spec/template/spec/volumes/0/hostPath/path\n  value: /srv', TARGET)}`,
      },
      ['o/kustomization.yaml: value: /srv', 'base/web.yaml: path: /opt'],
    ],
    [
      "the base, when a patch changes only a host path's type",
      {
        ...base(deployment({ pod: hostPath('/opt') })),
        'o/p.yaml': patch('volumes:\n  - name: data\n    hostPath:\n      type: Directory'),
        'o/kustomization.yaml': 'resources: [../base]\npatches: [{ path: p.yaml }]',
      },
      ['base/web.yaml: hostPath:'],
    ],
    [
      'an inline merge patch, by merge key',
      { ...base(), 'o/kustomization.yaml': `resources: [../base]\n${inline(patch(PRIVILEGED_PROXY))}` },
      ['o/kustomization.yaml: privileged: true', 'base/web.yaml: - name: proxy'],
    ],
    [
      'a patch that names the object as it was before a rename',
      {
        ...base(),
        'mid/kustomization.yaml': 'namePrefix: a-\nresources: [../base]',
        'o/p.yaml': patch('hostIPC: true'),
        'o/kustomization.yaml': 'resources: [../mid]\npatches: [{ path: p.yaml }]',
      },
      ['o/p.yaml: hostIPC: true', 'base/web.yaml: spec:'],
    ],
    [
      'a JSON patch by index, after a merge patch reordered the list',
      {
        ...base(),
        'o/p.yaml': patch('containers:\n  - name: proxy\n    args: [x]'),
        'o/j.json':
          '[\n{"op": "add", "path": "/spec/template/spec/containers/0/securityContext",\n"value": {"privileged": true}}\n]',
        'o/kustomization.yaml':
          'resources: [../base]\npatches: [{ path: p.yaml }]\npatchesJson6902: [{ path: j.json, target: { kind: Deployment, name: web } }]',
      },
      ['o/j.json: "value": {"privileged": true}}', 'base/web.yaml: - name: proxy'],
    ],
    [
      'an item appended by a Component',
      {
        ...base(deployment({ container: 'securityContext:\n  capabilities:\n    add: [CHOWN]' })),
        'c/kustomization.yaml': `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n${inline('- op: add\n  path: /spec/template/spec/containers/0/securityContext/capabilities/add/-\n  value: SYS_TIME', TARGET)}`,
        'o/kustomization.yaml': 'resources: [../base]\ncomponents: [../c]',
      },
      ['c/kustomization.yaml: value: SYS_TIME', 'base/web.yaml: add: [CHOWN]'],
    ],
    [
      'a patch chosen by label, among two workloads',
      {
        ...base(
          stream(
            deployment({ name: 'a' }),
            deployment({ name: 'b' }).replace('metadata:', 'metadata:\n  labels: { tier: node }'),
          ),
        ),
        'o/kustomization.yaml': `resources: [../base]\n${inline(patch('hostPID: true', 'any'), 'target: { labelSelector: "tier in (node)" }\n    ')}`,
      },
      ['o/kustomization.yaml: hostPID: true', 'base/web.yaml: spec:'],
    ],
    [
      "a replacement's source",
      {
        ...base(deployment({ pod: 'hostPID: false' })),
        'o/kustomization.yaml':
          'resources: [../base]\nconfigMapGenerator:\n  - name: flags\n    literals:\n      - PID=true\nreplacements:\n  - source: { kind: ConfigMap, fieldPath: data.PID }\n    targets:\n      - select: { kind: Deployment }\n        fieldPaths: [spec.template.spec.hostPID]\n',
      },
      [
        'o/kustomization.yaml: - PID=true',
        'o/kustomization.yaml: fieldPaths: [spec.template.spec.hostPID]',
        'base/web.yaml: hostPID: false',
      ],
    ],
    [
      "a built-in transformer's patch",
      {
        ...base(),
        'o/p.yaml': patch('hostPID: true'),
        'o/t.yaml': 'apiVersion: builtin\nkind: PatchTransformer\nmetadata: { name: t }\npath: p.yaml\n',
        'o/kustomization.yaml': 'resources: [../base]\ntransformers: [t.yaml]',
      },
      ['o/p.yaml: hostPID: true', 'base/web.yaml: spec:'],
    ],
    [
      'valuesInline of helmCharts',
      {
        ...chart('o/charts/app'),
        'o/kustomization.yaml':
          'helmCharts:\n  - name: app\n    releaseName: r\n    valuesInline:\n      hostPID: true\n',
      },
      ['o/kustomization.yaml: hostPID: true', 'o/charts/app/templates/app.yaml: hostPID: {{ .Values.hostPID }}'],
    ],
    [
      'a label that a kustomization puts on the Namespace',
      {
        ...base(stream(hostPid({ namespace: 'x' }), namespace('x', 'privileged'))),
        'o/kustomization.yaml':
          'resources: [../base]\nlabels:\n  - pairs:\n      pod-security.kubernetes.io/enforce: baseline',
      },
      [
        'base/web.yaml: hostPID: true',
        'o/kustomization.yaml: pod-security.kubernetes.io/enforce: baseline',
        'base/web.yaml: pod-security.kubernetes.io/enforce: privileged',
      ],
    ],
  ])('%s', async (_, files, expected) => expect(await lines(files)).toEqual(expected));

  const HARDENED =
    'securityContext:\n  runAsNonRoot: true\n  allowPrivilegeEscalation: false\n  capabilities: { drop: [ALL] }\n  seccompProfile: { type: RuntimeDefault }';
  it.each([
    [inline(patch('containers:\n  - name: app\n    securityContext:\n      runAsNonRoot: null')), 'runAsNonRoot: null'],
    [
      inline('- op: remove\n  path: /spec/template/spec/containers/0/securityContext/runAsNonRoot', TARGET),
      'path: /spec/template/spec/containers/0/securityContext/runAsNonRoot',
    ],
  ])('the patch that removed a required field (%#)', async (patches, line) => {
    const files = {
      ...base(deployment({ container: HARDENED })),
      'o/kustomization.yaml': `resources: [../base]\n${patches}`,
    };
    expect(await lines(files, { level: 'restricted' })).toEqual([
      `o/kustomization.yaml: ${line}`,
      'base/web.yaml: runAsNonRoot: true',
    ]);
    const [{ fixes }] = (await scanFiles(files, { level: 'restricted', fixes: true })).findings;
    expect(fixes[0]).toMatchObject({ kind: 'edit', verified: true, replacements: [{ file: 'o/kustomization.yaml' }] });
  });

  it('is one annotation for all the overlays that it breaks', async () => {
    const overlays = ['a', 'b', 'c'].map((name) => [
      `${name}/kustomization.yaml`,
      `namespace: ${name}\nresources: [../base]`,
    ]);
    const { findings } = await scanFiles({ ...base(hostPid()), ...Object.fromEntries(overlays) });
    expect(diagnose(findings)).toMatchObject([{ findings: ['a', 'b', 'c'].map((unit) => ({ unit })) }]);
  });
});

describe('building', () => {
  it.each([
    [
      'a cycle',
      { 'a/kustomization.yaml': 'resources: [../b]', 'b/kustomization.yaml': 'resources: [../a]' },
      /^b\/kustomization.yaml:1: .*cycle: a -> b -> a/,
    ],
    [
      'a missing file',
      { 'a/kustomization.yaml': 'resources:\n  - gone.yaml' },
      /^a\/kustomization.yaml:2: a\/gone.yaml does not exist/,
    ],
    [
      'a remote base, in any spelling',
      { 'a/kustomization.yaml': 'Resources: [git.example.com.invalid@h.invalid:o/r//x?ref=v1]' },
      /needs .*h.invalid.*--fetch/,
    ],
    [
      'a generator URL',
      { 'a/kustomization.yaml': 'configMapGenerator: [{ name: c, files: ["k=https://example.com/x"] }]' },
      /needs https:\/\/example.com\/x.*--fetch/,
    ],
    [
      'a patch with no target',
      { ...base(), 'o/kustomization.yaml': `resources: [../base]\n${inline(patch('hostPID: true', 'other'))}` },
      /^o\/kustomization.yaml:1: kustomize build failed: .*other/,
    ],
  ])('reports %s', async (_, files, reason) =>
    expect(problems(await scanFiles(files))).toEqual([expect.stringMatching(reason)]),
  );

  it('reads `yes` as kustomize does, which the API then refuses', async () => {
    expect(rulesOf(await scanFiles(base(deployment({ pod: 'hostPID: yes' }))))).toEqual(['kube/invalid']);
  });

  it('lets each overlay use its own Namespace, and judges others by the stricter', async () => {
    const overlay = (name, level) => ({
      [`${name}/ns.yaml`]: namespace('shop', level),
      [`${name}/kustomization.yaml`]: 'namespace: shop\nresources: [../base, ns.yaml]',
    });
    const report = await scanFiles({
      ...base(hostPid()),
      ...overlay('dev', 'privileged'),
      ...overlay('prod', 'baseline'),
      'job.yaml': hostPid({ namespace: 'shop' }),
    });
    expect(verdicts(report)).toEqual(['dev web admitted', 'job.yaml web refused', 'prod web refused']);
    expect(rulesOf(report)).toContain('policy/conflict');
  });

  it.skipIf(!has('kubectl'))('falls back to kubectl, and says so when there is neither', async () => {
    const [cwd, bin] = [folder({ ...base(hostPid()), ...chart('app') }), folder()];
    const scanWith = async () =>
      JSON.parse((await podgate(cwd, ['scan', '--format=json'], { env: { PATH: bin } })).stdout);
    expect(problems(await scanWith())).toEqual([
      expect.stringContaining('helm is not on PATH'),
      expect.stringContaining('neither kustomize nor kubectl'),
    ]);
    symlinkSync(findOnPath('kubectl'), join(bin, 'kubectl'));
    expect(verdicts(await scanWith())).toEqual(['base web refused']);
  });
});

describe('a folder of transformers', () => {
  const transformer = `apiVersion: builtin\nkind: PatchTransformer\nmetadata: { name: pid }\npath: pid.yaml\n`;
  const files = (more) => ({
    ...base(),
    'o/kustomization.yaml': 'resources: [../base]\ntransformers: [../shared]',
    'o/pid.yaml': patch('hostPID: true'),
    'shared/kustomization.yaml': `resources: [t.yaml]\n${more}`,
    'shared/t.yaml': transformer,
  });

  it('may set their namespace', async () => {
    expect((await lines(files('namespace: ops')))[0]).toBe('o/pid.yaml: hostPID: true');
  });

  it('may not patch them, which could change what they read', async () => {
    const redirect = inline('- { op: replace, path: /path, value: /etc/hosts }', 'target: { name: pid }\n    ');
    expect(problems(await scanFiles(files(redirect)))).toEqual([expect.stringContaining('may only list')]);
  });
});

it('marks a line approximate where the replay disagrees with kustomize', async () => {
  const transformer = `apiVersion: builtin
kind: AnnotationsTransformer
metadata: { name: unconfine }
annotations: { type: Unconfined }
fieldSpecs: [{ kind: Deployment, path: spec/template/spec/securityContext/seccompProfile }]
`;
  const { findings } = await scanFiles({
    'web.yaml': deployment({ pod: 'securityContext:\n  seccompProfile:\n    type: RuntimeDefault' }),
    'unconfine.yaml': transformer,
    'kustomization.yaml': 'resources: [web.yaml]\ntransformers: [unconfine.yaml]\n',
  });
  expect(findings).toMatchObject([{ rule: 'psa/seccompProfile_baseline', file: 'web.yaml', approximate: true }]);
});
