import { describe, expect, it } from 'vitest';
import {
  chart,
  configMap,
  deployment,
  encrypted,
  fluxKustomization,
  fromRepository,
  HERE,
  helmRelease,
  object,
  podPatch,
  scanned,
  secret,
  source,
  yaml,
} from '../gitops/support.ts';

const released = (spec, files = {}, options = {}) =>
  scanned({ ...chart(), 'release.yaml': helmRelease(spec), ...files }, options);
const from = (kind, name, rest = {}) => ({ kind, name, ...rest });
const target = (targetPath, rest = {}) => from('ConfigMap', 'flags', { valuesKey: 'flag', targetPath, ...rest });
const PID = 'image: example.com/app:2\nhostPID: true\n';

describe('a HelmRelease', () => {
  it('that names no chart is unchecked, as a stray patch', async () => {
    expect((await released({ chart: undefined })).reasons).toMatch('it names no chart; is it a patch');
  });

  it('blames its inline value, and its chart is not judged again', async () => {
    expect(await released({ values: { hostPID: true } })).toMatchObject({
      workloads: ['ops/agent refused'],
      errors: ['release.yaml: hostPID: true'],
    });
  });

  it.each([
    [{ releaseName: undefined }, 'ops/ops-agent'],
    [{ releaseName: undefined, targetNamespace: undefined }, 'flux-system/agent'],
  ])('with %j is named and placed as Flux does', async (spec, workload) => {
    expect((await released(spec)).workloads).toEqual([workload]);
  });

  it('follows chartRef to a HelmChart', async () => {
    const found = await released(
      { chartRef: { kind: 'HelmChart', name: 'agent' } },
      { 'chart.yaml': source('HelmChart', 'agent', { chart: 'charts/agent', sourceRef: HERE }) },
    );
    expect(found.workloads).toEqual(['ops/agent']);
  });

  it('merges valuesFiles in order', async () => {
    const spec = {
      chart: './charts/agent',
      sourceRef: HERE,
      valuesFiles: ['./charts/agent/values.yaml', './prod.yaml'],
    };
    expect((await released({ chart: { spec } }, { 'prod.yaml': PID })).errors).toEqual(['prod.yaml: hostPID: true']);
  });

  it("puts valuesFiles in the place of the chart's own values", async () => {
    const found = await released(
      { chart: { spec: { chart: './charts/agent', sourceRef: HERE, valuesFiles: ['prod.yaml'] } } },
      { ...chart(undefined, { values: { debug: true } }), 'prod.yaml': { hostPID: false, pod: {}, image: 'app' } },
    );
    expect(found).toMatchObject({ workloads: ['ops/agent'], result: 'passed' });
  });

  it('blames the post-renderer that sets a field', async () => {
    const found = await released({ postRenderers: [{ kustomize: { patches: [podPatch('hostNetwork', true)] } }] });
    expect(found.errors).toEqual([expect.stringMatching(/^release.yaml: (value: true|- op|path)/)]);
  });

  it('is admitted when a later post-renderer takes the field back', async () => {
    const off = object('apps/v1', 'Deployment', 'agent', undefined, {
      spec: { template: { spec: { hostPID: false } } },
    });
    const postRenderers = [
      { kustomize: { patches: [podPatch('hostPID', true)] } },
      { kustomize: { patchesStrategicMerge: [off] } },
    ];
    expect((await released({ postRenderers })).workloads).toEqual(['ops/agent']);
  });

  it('blames the Kustomize patch that sets its value', async () => {
    const patch = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'agent', 'flux-system', {
      spec: { values: { hostPID: true } },
    });
    const found = await scanned({
      ...chart(),
      'fleet.yaml': fluxKustomization('apps', { path: './prod' }),
      'base/kustomization.yaml': { resources: ['release.yaml'] },
      'base/release.yaml': helmRelease({ values: { hostPID: false } }),
      'prod/kustomization.yaml': { resources: ['../base'], patches: [{ path: 'pid.yaml' }] },
      'prod/pid.yaml': patch,
    });
    expect(found).toMatchObject({ workloads: ['ops/agent refused'], errors: ['prod/pid.yaml: hostPID: true'] });
  });

  it('is rendered when a chart generates it', async () => {
    const found = await scanned({
      ...chart(),
      'fleet/Chart.yaml': { apiVersion: 'v2', name: 'fleet', version: '1.0.0' },
      'fleet/values.yaml': { pid: true },
      'fleet/templates/release.yaml': yaml(helmRelease({ values: { hostPID: 'X' } })).replace(
        ': X',
        ': {{ .Values.pid }}',
      ),
    });
    expect(found).toMatchObject({ workloads: ['ops/agent refused'], errors: ['fleet/values.yaml: pid: true'] });
  });

  it.each([
    [undefined, ['ops/agent']],
    [{ enable: true }, ['ops/agent', 'ops/probe']],
  ])('with test: %j deploys %j', async (test, workloads) => {
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'probe', annotations: { 'helm.sh/hook': 'test' } },
      spec: { containers: [{ name: 'a', image: 'a' }] },
    };
    expect((await released({ test }, { 'charts/agent/templates/test.yaml': pod })).workloads).toEqual(workloads);
  });

  it('skips the values schema on request', async () => {
    const schema = { 'charts/agent/values.schema.json': '{"required": ["licence"]}' };
    expect((await released({}, schema)).result).toBe('unchecked');
    expect((await released({ install: { disableSchemaValidation: true } }, schema)).result).toBe('passed');
  });

  it('is unchecked in its own file when its chart is remote, though a patch sets the version', async () => {
    const patch = {
      target: { kind: 'HelmRelease' },
      patch: yaml([{ op: 'add', path: '/spec/chart/spec/version', value: '2.0.0' }]),
    };
    const found = await scanned({
      'kustomization.yaml': { resources: ['release.yaml', 'source.yaml'], patches: [patch] },
      'release.yaml': helmRelease(fromRepository('1.0.0')),
      'source.yaml': source('HelmRepository', 'charts', { url: 'https://charts.example.com' }),
    });
    expect(found.unchecked).toEqual(['release.yaml: chart: agent']);
    expect(found.reasons).toMatch(/namespace ops: needs chart agent 2.0.0 from https:\/\/charts.example.com.*--fetch/);
  });
});

describe('valuesFrom', () => {
  it('blames the line inside the ConfigMap that wins', async () => {
    const found = await released(
      { valuesFrom: [from('ConfigMap', 'a'), from('ConfigMap', 'b', { valuesKey: 'prod' })] },
      { 'a.yaml': configMap('a', { 'values.yaml': 'hostPID: false\n' }), 'b.yaml': configMap('b', { prod: PID }) },
    );
    expect(found.errors).toEqual(['b.yaml: hostPID: true']);
  });

  it('loses to inline values', async () => {
    const found = await released(
      { valuesFrom: [from('ConfigMap', 'a')], values: { hostPID: false } },
      { 'a.yaml': configMap('a', { 'values.yaml': PID }) },
    );
    expect(found.result).toBe('passed');
  });

  it('blames the file that a configMapGenerator reads', async () => {
    const fieldSpecs = [{ kind: 'HelmRelease', path: 'spec/valuesFrom/name' }];
    const found = await scanned({
      ...chart(),
      'app/release.yaml': helmRelease({ valuesFrom: [from('ConfigMap', 'values')] }),
      'app/prod.yaml': PID,
      'app/names.yaml': { nameReference: [{ kind: 'ConfigMap', version: 'v1', fieldSpecs }] },
      'app/kustomization.yaml': {
        namespace: 'flux-system',
        resources: ['release.yaml'],
        configMapGenerator: [{ name: 'values', files: ['values.yaml=prod.yaml'] }],
        configurations: ['names.yaml'],
      },
    });
    expect(found.errors).toEqual(['app/prod.yaml: hostPID: true']);
  });

  it.each([
    ['a key that nothing else sets', 'hostPID', 'true', {}, true],
    ['a top-level inline key', 'hostPID', 'true', { hostPID: false }, false],
    ['a key of an inline map', 'pod.hostIPC', 'true', { pod: { hostIPC: false } }, true],
    ['an item of an inline list', 'add[1]', 'SYS_ADMIN', { add: ['CHOWN', 'KILL'] }, true],
    ['a whole list', 'add', '{CHOWN,SYS_ADMIN}', {}, true],
  ])('a targetPath on %s', async (_, path, flag, values, wins) => {
    const found = await released(
      { valuesFrom: [target(path)], values },
      { 'flags.yaml': configMap('flags', { flag }) },
    );
    expect(found.errors).toEqual(wins ? [expect.stringMatching(/^flags.yaml: flag:/)] : []);
    expect(found.report.findings.map(({ rule }) => rule)).not.toContain('kube/invalid');
  });

  it.each([
    ['absent', {}],
    ['encrypted', { 'secret.yaml': secret('keys', { 'values.yaml': encrypted() }) }],
  ])('names an %s source as an assumption', async (_, files) => {
    const found = await released({ valuesFrom: [from('Secret', 'keys')] }, files);
    expect(found).toMatchObject({ workloads: ['ops/agent'], result: 'passed' });
    expect(found.assumptions).toContain('Secret flux-system/keys');
  });

  it.each([
    ['hostPID', {}, 'unchecked'],
    ['debug', {}, 'unchecked'],
    ['image', {}, 'passed'],
    ['hostPID', { optional: true }, 'passed'],
  ])('with an absent value at %s %j is %s', async (path, rest, result) => {
    const found = await released({ valuesFrom: [target(path, rest)] });
    expect(found.result).toBe(result);
    expect(found.report.unchecked.map(({ file }) => file)).toEqual(result === 'passed' ? [] : ['release.yaml']);
  });

  it.each([
    [{ hostPID: encrypted('bool') }, 'unchecked'],
    [{ image: encrypted() }, 'passed'],
    [{ image: encrypted(), hostPID: true }, 'failed'],
  ])('reads the keys of a values file that SOPS encrypted: %j', async (values, result) => {
    const file = yaml({ ...values, sops: { mac: encrypted() } });
    const found = await released(
      { valuesFrom: [from('Secret', 'keys')] },
      { 'secret.yaml': secret('keys', { 'values.yaml': file }) },
    );
    expect(found.result).toBe(result);
  });
});

describe('a verified fix', () => {
  const fixed = async (...given) => (await released(given[0], given[1], { fixes: true })).fixes[0];

  it("edits the release's value", async () => {
    expect((await fixed({ values: { hostPID: true } }))?.diff).toMatch(/release.yaml[\s\S]*^- +hostPID: true/m);
  });

  it("overrides a ConfigMap's value inline", async () => {
    const fix = await fixed(
      { valuesFrom: [from('ConfigMap', 'a')] },
      { 'a.yaml': configMap('a', { 'values.yaml': PID }) },
    );
    expect(fix?.diff).toMatch(/release.yaml[\s\S]*^\+ +hostPID: false/m);
  });

  it('edits the post-renderer that is at fault', async () => {
    const fix = await fixed({ postRenderers: [{ kustomize: { patches: [podPatch('hostNetwork', true)] } }] });
    expect(fix?.replacements).toMatchObject([{ file: 'release.yaml' }]);
  });
});

describe("a HelmRelease's hook", () => {
  const hook = deployment('migrate', { hostPID: true });
  hook.metadata.annotations = { 'helm.sh/hook': 'pre-install, pre-upgrade' };
  const files = { 'charts/agent/templates/hook.yaml': hook };
  const off = { disableHooks: true };

  it('is judged until every action that runs it has its hooks disabled', async () => {
    expect((await released({ install: off }, files)).result).toBe('failed');
    expect((await released({ install: off, upgrade: off }, files)).workloads).toEqual(['ops/agent']);
  });

  it('is reached by post-renderers on a stated assumption, unless the strategy decides', async () => {
    const postRenderers = [{ kustomize: { patches: [podPatch('hostPID', false)] } }];
    const assumed = await released({ postRenderers }, files);
    expect(assumed.result).toBe('passed');
    expect(assumed.report.clusters[0].assumptions).toContainEqual(expect.stringContaining("reach the chart's hooks"));
    expect((await released({ postRenderers, postRenderStrategy: 'nohooks' }, files)).result).toBe('failed');
  });
});
