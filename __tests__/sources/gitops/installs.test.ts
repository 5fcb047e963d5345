import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runScan } from '../../../src/scan/scan.ts';
import { openScan } from '../../../src/scan/settings/settings.ts';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import {
  application,
  asText,
  chart,
  deployment,
  documentsIn,
  helmRelease,
  object,
  podPatch,
  renderedBy,
  scanned,
  secret,
  yaml,
} from './support.ts';

const job = (name, pod, hook) =>
  yaml({ ...deployment(name, pod), metadata: { name, annotations: hook && { 'helm.sh/hook': hook } } });

describe('an upgrade', () => {
  const template = (text) => ({ ...chart(), 'charts/agent/templates/later.yaml': text });
  const runs = async (files) =>
    (await runScan(await openScan({ cwd: folder(asText(files)), cache: false }))).input.tools.renderer.runs;

  it.each([
    ['.Release.IsUpgrade', {}],
    ['gt (int .Release.Revision) 1', {}],
    [
      'include "later" .',
      { 'charts/agent/templates/_a.tpl': '{{ define "later" }}{{ if not .Release.IsInstall }}yes{{ end }}{{ end }}' },
    ],
  ])('adds the workload that %s lets through', async (condition, more) => {
    const found = await scanned({
      ...template(`{{ if ${condition} }}\n${job('later', { hostPID: true }, 'pre-upgrade')}{{ end }}`),
      ...more,
    });
    expect(found).toMatchObject({
      workloads: ['default/agent', 'default/later refused'],
      errors: ['charts/agent/templates/later.yaml: hostPID: true'],
    });
  });

  it('is post-rendered under Flux, and never happens under Argo CD', async () => {
    const files = template(`{{ if .Release.IsUpgrade }}\n${job('later', {})}{{ end }}`);
    const release = helmRelease({ postRenderers: [{ kustomize: { patches: [podPatch('hostIPC', true)] } }] });
    expect((await scanned({ ...files, 'r.yaml': release })).workloads).toEqual([
      'ops/agent refused',
      'ops/later refused',
    ]);
    expect((await scanned({ ...files, 'a.yaml': application('web', { path: 'charts/agent' }) })).workloads).toEqual([
      'ops/web',
    ]);
  });

  it('adds nothing that differs only in a name or a variable', async () => {
    const text = job('NAME', {})
      .replaceAll('NAME', 'later-{{ .Release.Revision }}')
      .concat('          env: [{name: A, value: "{{ .Release.IsUpgrade }}"}]\n');
    expect((await scanned(template(text))).workloads).toEqual(['default/agent', 'default/later-1']);
  });

  it('costs no run where only the notes ask', async () => {
    const asking = {
      ...chart(),
      'charts/agent/templates/NOTES.txt': '{{ .Release.IsInstall }}',
    };
    const usual = await runs(chart());
    expect(await runs(asking)).toBe(usual);
    expect(await runs(template(`{{ if .Release.IsUpgrade }}\n${job('later', {})}{{ end }}`))).toBeGreaterThan(usual);
  });
});

it.each([
  ['agent*\n', ''],
  ['', 'charts/sub/templates/a.yaml\n'],
  ['', 'b.*\n/c.yaml\n'],
  ['', 'deep/\n'],
  ['', 'templates/*/*\nagent.yaml/\n'],
  ['', 'charts/sub/\n'],
  ['', '!*[^b].yaml\n'.replace('!*[^b].yaml', '![^b]*')],
])("renders what helm does with %j in a subchart's .helmignore, and %j in the top chart's", async (inner, top) => {
  const templates = [
    'templates/b.yaml',
    'templates/c.yaml',
    'templates/deep/d.yaml',
    'templates/.hidden.yaml',
    'charts/sub/templates/a.yaml',
    'charts/sub/templates/agent.yaml',
    'charts/sub/templates/b.yaml',
  ];
  const root = folder(
    asText({
      'Chart.yaml': { apiVersion: 'v2', name: 'top', version: '1.0.0' },
      'charts/sub/Chart.yaml': { apiVersion: 'v2', name: 'sub', version: '1.0.0' },
      ...Object.fromEntries(templates.map((path, index) => [path, deployment(`n${index}`)])),
      '.helmignore': top,
      'charts/sub/.helmignore': inner,
    }),
  );
  const theirs = documentsIn(execFileSync('helm', ['template', '.'], { cwd: root })).map(
    ({ metadata }) => metadata.name,
  );
  expect((await renderedBy(root)).map(({ value }) => value.metadata.name).sort()).toEqual(theirs.sort());
});

describe('a dependency that lies next door', () => {
  const umbrella = (version, name = 'all') => ({
    [`charts/${name}/Chart.yaml`]: {
      apiVersion: 'v2',
      name,
      version: '1.0.0',
      dependencies: [{ name: 'agent', version, repository: 'https://charts.example.com' }],
    },
    [`charts/${name}/values.yaml`]: { agent: { hostPID: true } },
  });

  it('is used at a matching version, and still stands alone', async () => {
    const found = await scanned({ ...chart(), ...umbrella('>=1.0.0, <2') });
    expect(found).toMatchObject({
      workloads: ['default/agent', 'default/all refused'],
      errors: ['charts/all/values.yaml: hostPID: true'],
    });
    expect(found.assumptions).toContain('charts/agent');
  });

  it('is not used at another version, nor is a wrapper of its own name', async () => {
    expect((await scanned({ ...chart(), ...umbrella('2.x') })).report.unchecked).toMatchObject([
      { code: 'needs-fetch' },
    ]);
    expect((await scanned(umbrella('1.0.0', 'agent'))).report.unchecked).toMatchObject([{ code: 'needs-fetch' }]);
  });
});

it("installs a k3s HelmChart with its values, its HelmChartConfig's, its Secrets' and then set", async () => {
  const cwd = folder(asText(chart('agent')));
  execFileSync('helm', ['package', 'agent'], { cwd });
  const chartContent = readFileSync(join(cwd, 'agent-1.0.0.tgz'), 'base64');
  const k3s = (kind, spec) => object('helm.cattle.io/v1', kind, 'agent', 'flux-system', { spec });
  const valuesContent = 'debug: true\nhostPID: false\n';
  const own = k3s('HelmChart', {
    chartContent,
    targetNamespace: 'ops',
    valuesContent,
    valuesSecrets: [{ name: 's', keys: ['v'] }],
    set: { debug: 'false' },
  });
  const found = await scanned({
    'c.yaml': own,
    's.yaml': secret('s', { v: 'pod: {hostIPC: true}' }),
    'more.yaml': k3s('HelmChartConfig', { valuesContent: 'hostPID: true\n' }),
  });
  expect(found.workloads).toEqual(['ops/agent refused']);
  expect(found.errors.map((one) => one.split(':')[0]).sort()).toEqual(['more.yaml', 's.yaml']);
  const remote = await scanned({
    'c.yaml': k3s('HelmChart', { repo: 'https://charts.example.com', chart: 'agent', version: '1.0.0' }),
  });
  expect(remote.reasons).toMatch(/needs chart agent 1.0.0 from https:..charts.example.com/);
});

it.each([
  ['a generator', { generators: ['g.yaml'] }],
  [
    'the older field',
    {
      helmChartInflationGenerator: [
        { chartName: 'agent', chartHome: 'lib', releaseName: 'web', valuesLocal: { hostPID: true } },
      ],
    },
  ],
])('inflates the chart of %s as kustomize does', async (_, spec) => {
  const generators = [
    {
      apiVersion: 'builtin',
      kind: 'HelmChartInflationGenerator',
      metadata: { name: 'a' },
      name: 'agent',
      chartHome: 'lib',
      releaseName: 'web',
      valuesInline: { hostPID: true },
    },
    { apiVersion: 'builtin', kind: 'ConfigMapGenerator', metadata: { name: 'b' }, literals: ['a=b'] },
  ];
  const root = folder(
    asText({ ...chart('lib/agent'), 'g.yaml': generators, 'kustomization.yaml': { namespace: 'ops', ...spec } }),
  );
  const [theirs] = documentsIn(
    execFileSync('kustomize', ['build', '--enable-helm', '.'], { cwd: root, stdio: 'pipe' }),
  ).filter(({ kind }) => kind === 'Deployment');
  expect(await renderedBy(root)).toMatchObject([{ id: 'Deployment/ops/web', value: { spec: theirs.spec } }]);
  expect(theirs.spec.template.spec.hostPID).toBe(true);
});

it.each([
  [
    'a field',
    {
      patch: yaml({
        ...object('apps/v1', 'Deployment', 'web'),
        spec: { template: { spec: { securityContext: { runAsNonRoot: null } } } },
      }),
    },
    'runAsNonRoot: null',
  ],
  [
    'the whole block',
    { target: { kind: 'Deployment' }, patch: '- op: remove\n  path: /spec/template/spec/securityContext\n' },
    'path: /spec/template/spec/securityContext',
  ],
])('blames the patch that removes %s which the containers inherited', async (_, patch, line) => {
  const files = {
    'web.yaml': deployment('web', { securityContext: { runAsNonRoot: true } }),
    'kustomization.yaml': { resources: ['web.yaml'], patches: [patch] },
  };
  const { report, errors } = await scanned(files, { level: 'restricted' });
  const blamed = Object.fromEntries(report.findings.map(({ rule }, index) => [rule, errors[index]]));
  expect(blamed).toMatchObject({
    'psa/runAsNonRoot': `kustomization.yaml: ${line}`,
    'psa/seccompProfile_restricted': 'web.yaml: - name: app',
  });
});

const KEY = `\${NAME}`;

it.skipIf(!has('oc'))('makes of a Template what oc process --local does', async () => {
  const objects = [
    deployment(
      'literal',
      { hostname: `\${NAME}-\${EMPTY}-\${OTHER}`, subdomain: `a\${{NAME}}`, securityContext: `\${{CONTEXT}}` },
      'default',
    ),
    deployment(`\${NAME}`, { hostPID: `\${{PID}}`, nodeSelector: { [KEY]: `\${{NAME}}` } }, `\${SPACE}`),
    deployment('unset', {}, `\${EMPTY}`),
    { apiVersion: 'v1', kind: 'RoleBinding', metadata: { name: 'old' }, roleRef: { name: 'view' } },
    { ...deployment('old'), apiVersion: 'v1', kind: 'DeploymentConfig' },
  ];
  const defaults = { NAME: 'web', SPACE: 'ops', PID: 'true', CONTEXT: '{"runAsUser": 5}', EMPTY: undefined };
  const parameters = Object.entries(defaults).map(([name, value]) => ({ name, value }));
  const root = folder(
    asText({
      't.yaml': object('template.openshift.io/v1', 'Template', 't', undefined, {
        objects,
        parameters,
        labels: { app: `\${NAME}` },
      }),
    }),
  );
  const printed = execFileSync('oc', ['process', '--local', '-f', 't.yaml'], {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: root },
  });
  const plain = ({ metadata: { namespace, ...metadata }, ...rest }) => ({
    ...rest,
    metadata,
    namespace: namespace || undefined,
  });
  const ours = await renderedBy(root, { clusters: ['openshift@4.16'] });
  expect(ours.map(({ value }) => plain(value))).toEqual(JSON.parse(printed).items.map(plain));
});
