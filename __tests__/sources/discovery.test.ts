import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { list } from '../../src/commands/list.ts';
import { scan } from '../../src/commands/scan.ts';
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
} from '../support/objects.ts';
import { folder, git, repository, write } from '../support/repo.ts';

describe('manifests', () => {
  const pod = { metadata: { name: 'p' }, spec: { hostPID: true, containers: [{ name: 'a', image: 'i' }] } };

  it('reads JSON, Lists and typed Lists', async () => {
    const report = await scanFiles({
      'a.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [null, parse(hostPid())] }, null, '\t'),
      'b.YML': stream({ apiVersion: 'v1', kind: 'PodList', items: [pod] }),
    });
    expect(verdicts(report)).toEqual(['a.json web refused', 'b.YML p refused']);
  });

  it('matches on the API group, and judges declared custom resources', async () => {
    const scaled = stream({
      apiVersion: 'build.openshift.io/v1',
      kind: 'BuildConfig',
      metadata: { name: 's' },
      spec: { jobTargetRef: { template: pod } },
    });
    const files = { 'a.yaml': stream(hostPid().replace('apps/v1', 'example.com/v1'), scaled) };
    expect(await scanFiles(files, { clusters: ['kubernetes'] })).toMatchObject({
      workloads: [],
      notJudged: [
        { kind: 'BuildConfig.build.openshift.io', count: 1 },
        { kind: 'Deployment.example.com', count: 1 },
      ],
    });
    const config =
      'workloads: [{ group: build.openshift.io, kind: BuildConfig, template: spec.jobTargetRef.template }]';
    expect(await scanFiles({ ...files, '.podgate.yaml': config }, { clusters: ['kubernetes'] })).toMatchObject({
      workloads: [{ name: 's', admitted: false }],
      notJudged: [{ kind: 'Deployment.example.com', count: 1 }],
    });
  });

  it('lists a broken document and judges the rest; other YAML is ignored', async () => {
    const report = await scanFiles({
      'a.yaml': stream('kind: Job\nspec: [\n', hostPid()),
      'b.yaml': hostPid().replace('apiVersion: apps/v1\n', ''),
      'play.yml': '- hosts: all\n  vars: {{ x }} y\n  definition:\n    kind: Pod\n',
      'backstage.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Template\nspec: {{ x }}\n',
      'values.yaml': 'kind: Deployment\nmetadata: { labels: {} }\n',
      'c.yaml': Buffer.from(hostPid(), 'utf16le'),
      'binary.json': Buffer.from([0, 255, 1, 254, 0]),
    });
    expect(report.unchecked.map(({ file }) => file)).toEqual(['a.yaml', 'b.yaml', 'c.yaml']);
    expect(verdicts(report)).toEqual(['a.yaml web refused']);
    expect(report.summary.result).toBe('unchecked');
  });

  it('names the template of a pre-rendered file, on its own line', async () => {
    const files = { 'out.yaml': `---\n# Source: app/templates/web.yaml\n${hostPid()}` };
    const [finding] = (await scanFiles(files)).findings;
    expect(quote(files, finding)).toBe('out.yaml: hostPID: true');
    expect(finding.related).toMatchObject([{ line: 2, note: 'rendered from app/templates/web.yaml' }]);
  });

  it("judges an operator bundle's deployments and a Template's objects", async () => {
    const object = parse(deployment({ name: 'from-template', pod: ['hostPID: "$', '{{SHARE}}"'].join('') }));
    const files = {
      't.yaml': stream({
        apiVersion: 'template.openshift.io/v1',
        kind: 'Template',
        objects: [object],
        parameters: [{ name: 'SHARE', value: 'true' }],
      }),
    };
    const report = await scanFiles(files, { clusters: ['openshift@4.16'] });
    expect(report.findings.map((one) => `${one.rule} ${quote(files, one)}`)).toEqual([
      'scc/allowHostPID t.yaml: value: "true"',
    ]);
    const permissions = [
      {
        serviceAccountName: 'default',
        rules: [
          {
            apiGroups: ['security.openshift.io'],
            resources: ['securitycontextconstraints'],
            resourceNames: ['hostaccess'],
            verbs: ['use'],
          },
        ],
      },
    ];
    const install = { spec: { permissions, deployments: [{ name: 'operator', spec: parse(hostPid()).spec }] } };
    const csv = {
      apiVersion: 'operators.coreos.com/v1alpha1',
      kind: 'ClusterServiceVersion',
      metadata: { name: 'o', namespace: 'placeholder' },
      spec: { install },
    };
    const { workloads } = await scanFiles(
      { 'csv.yaml': stream(csv) },
      { clusters: ['openshift@4.16'], namespace: 'ops' },
    );
    expect(workloads).toMatchObject([
      { kind: 'Deployment', namespace: 'ops', name: 'operator', scc: { policy: 'hostaccess' } },
    ]);
  });
});

describe('what is scanned', () => {
  it('respects .gitignore and exclude, but never skips a tracked file', async () => {
    const files = { 'tracked.yaml': hostPid(), 'test/bad.yaml': hostPid(), '.podgate.yaml': 'exclude: [test]' };
    const root = repository(files);
    write(root, { '.gitignore': '*.yaml\n!new.yaml', 'ignored.yaml': hostPid(), 'new.yaml': deployment() });
    expect(verdicts(await scan({ cwd: root }))).toEqual(['new.yaml web admitted', 'tracked.yaml web refused']);
    expect(
      verdicts(await scanFiles({ 'a/.gitignore': 'out/', 'a/out/x.yaml': hostPid(), 'a/y.yaml': deployment() })),
    ).toEqual(['a/y.yaml web admitted']);
  });

  it('limits judgement to PATH, and still takes Namespaces and owners from the whole root', async () => {
    const root = repository({
      'other.yaml': hostPid({ name: 'other' }),
      'base/web.yaml': hostPid(),
      'base/kustomization.yaml': 'resources: [web.yaml]',
      'prod/kustomization.yaml': 'namespace: ops\nresources: [../base]',
      ...chart('platform', { template: namespace('ops', 'privileged') }),
    });
    expect(verdicts(await scan({ cwd: join(root, 'base') }))).toEqual(['base web refused', 'prod web admitted']);
    expect(verdicts(await scan({ cwd: root, paths: ['base/web.yaml'] }))).toEqual(['prod web admitted']);
  });

  it('takes paths with spaces, accents and Windows separators', async () => {
    const root = repository({
      'mes données/café.yaml': hostPid(),
      ...chart('mes données/app'),
      'é v.yaml': 'hostPID: true',
      '.podgate.yaml': "charts: [{ path: 'mes données\\app', values: ['.\\é v.yaml'] }]",
    });
    const { findings } = await scan({ cwd: root, paths: ['mes données\\café.yaml', '.\\mes données\\app'] });
    expect(findings.map(({ file }) => file)).toEqual(['mes données/café.yaml', 'é v.yaml']);
  });

  it('writes nothing into the tree, and judges a linked file once', async () => {
    const root = repository({
      ...chart('app', { values: 'hostPID: true' }),
      'k/kustomization.yaml': 'resources: [a.yaml]',
      'k/a.yaml': hostPid(),
      'm.yaml': hostPid(),
    });
    symlinkSync('m.yaml', join(root, 'link.yaml'));
    const before = readdirSync(root, { recursive: true });
    expect((await scan({ cwd: root })).summary.refused).toBe(3);
    expect(readdirSync(root, { recursive: true })).toEqual(before);
    expect(git(root, 'status', '--porcelain')).toBe('?? link.yaml');
  });

  it('says why each file is skipped', async () => {
    const cwd = folder({
      ...chart('app'),
      ...chart('lib', { metadata: 'type: library' }),
      'k/kustomization.yaml': 'resources: [a.yaml]',
      'k/a.yaml': deployment(),
      'k/old.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec: { replicas: 2 }',
      'unused/kustomization.yaml': 'kind: Component',
      'compose.yaml': 'services: {}',
      'x/a.yaml': hostPid(),
    });
    const { units, skipped } = await list({ cwd, exclude: ['x/**'] });
    expect(units.map(({ id, workloads }) => `${id} ${workloads}`)).toEqual(['app 1', 'k 1', 'lib 0']);
    expect(Object.fromEntries(skipped.map(({ file, reason }) => [file, reason]))).toMatchObject({
      'app/templates/app.yaml': 'part of the chart app',
      'compose.yaml': expect.stringContaining('holds no workload'),
      'k/a.yaml': 'used by k/kustomization.yaml',
      'k/old.yaml': expect.stringContaining('looks like a patch'),
      'lib/Chart.yaml': expect.stringContaining('library chart'),
      'unused/kustomization.yaml': expect.stringContaining('uses this Component'),
      'x/a.yaml': 'excluded',
    });
  });
});

describe('charts', () => {
  it('tries variants, unless values are given or the chart is configured', async () => {
    const files = { ...chart('app'), 'app/ci/pid-values.yaml': 'hostPID: true', 'app/values-prod.yaml': 'replicas: 2' };
    expect(verdicts(await scanFiles(files))).toEqual([
      'app (ci/pid-values.yaml) web refused',
      'app (values-prod.yaml) web admitted',
      'app web admitted',
    ]);
    expect(verdicts(await scanFiles(files, { set: ['hostPID=true'] }))).toEqual(['app web refused']);
    expect(verdicts(await scanFiles(files, { variants: false }))).toEqual(['app web admitted']);
    const configured = { ...files, '.podgate.yaml': 'charts:\n  - path: app\n    set:\n      hostPID: true\n' };
    expect((await scanFiles(configured)).findings.map((one) => quote(configured, one))).toEqual([
      '.podgate.yaml: hostPID: true',
    ]);
  });

  it("keeps a variant's Namespace to itself", async () => {
    const template = stream(hostPid(), `{{ if .Values.open }}\n${namespace('default', 'privileged')}{{ end }}`);
    const report = await scanFiles({
      ...chart('app', { template }),
      'app/ci/open-values.yaml': 'open: true',
      'm.yaml': hostPid(),
    });
    expect(verdicts(report)).toEqual([
      'app (ci/open-values.yaml) web admitted',
      'app web refused',
      'm.yaml web refused',
    ]);
  });

  it('says which value a chart needs, unless a variant supplies it', async () => {
    const files = chart('app', { template: deployment({ name: '{{ required "who?" .Values.owner }}' }) });
    expect(problems(await scanFiles(files))).toEqual([
      expect.stringMatching(/^app\/Chart.yaml:1: the chart needs the value owner .*--set owner=VALUE/),
    ]);
    expect(await scanFiles({ ...files, 'app/ci/a-values.yaml': 'owner: me' })).toMatchObject({
      unchecked: [],
      workloads: [{ name: 'me' }],
    });
  });

  it('takes file:// dependencies from the repository, and needs no dependency that is switched off', async () => {
    const metadata =
      'dependencies:\n  - { name: agent, version: 1.0.0, repository: "file://../agent" }\n  - { name: db, version: 2.0.0, repository: "https://charts.example.com", condition: db.enabled }\n';
    const files = {
      ...chart('agent'),
      ...chart('stack', { metadata, template: '', values: 'db: { enabled: false }\nagent:\n  hostPID: true' }),
    };
    const report = await scanFiles(files);
    expect([verdicts(report), problems(report)]).toEqual([['stack web refused'], []]);
    expect(problems(await scanFiles(files, { set: ['db.enabled=true'] }))).toEqual([
      expect.stringMatching(/^stack\/Chart.yaml:6: needs chart db 2.0.0 .*--fetch/),
    ]);
  });

  it('judges a workload under crds/, which helm installs too', async () => {
    expect(verdicts(await scanFiles({ ...chart('app'), 'app/crds/x.yaml': hostPid() }))).toContain(
      'app/crds/x.yaml web refused',
    );
  });

  it('tells a chart from a kustomization in the same folder', async () => {
    const files = { ...chart('app'), 'app/kustomization.yaml': 'resources: [all.yaml]', 'app/all.yaml': hostPid() };
    expect(verdicts(await scanFiles(files))).toEqual(['app (chart) web admitted', 'app (kustomization) web refused']);
  });

  it('judges hooks, and only warns about test pods', async () => {
    const hook = (name, type) =>
      hostPid({ name }).replace('metadata:', `metadata:\n  annotations: { helm.sh/hook: ${type} }`);
    const { findings } = await scanFiles(
      chart('app', { template: stream(hook('setup', 'pre-install'), hook('probe', 'test')) }),
    );
    expect(findings.map(({ workload, severity }) => `${workload.name} ${severity}`)).toEqual([
      'setup error',
      'probe warning',
    ]);
  });

  it("shows charts the cluster's version and OpenShift's APIs", async () => {
    const name =
      'v{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "security.openshift.io/v1" }}';
    const report = await scanFiles(chart('app', { template: deployment({ name }) }), {
      clusters: ['kubernetes@1.31', 'openshift@4.16'],
    });
    expect([report.workloads.map((one) => one.name), rulesOf(report)]).toEqual([['v31-false', 'v29-true'], []]);
  });
});

it.each([
  ['a line of its own', `{{ $index := .Index }}\n${deployment()}`],
  ['a value', deployment({ pod: 'hostPID: {{ pid }}' })],
])('asks whether a manifest is a template when braces are %s', async (_, text) => {
  const { unchecked } = await scanFiles({ 'web.yaml': text });
  expect(unchecked.map(({ reason }) => reason)).toEqual([expect.stringMatching(/^[^?]*; is this a template\?$/)]);
});
