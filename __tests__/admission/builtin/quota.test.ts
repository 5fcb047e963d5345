import { describe, expect, it } from 'vitest';
import { chart, namespace, quote, stream } from '../../support/objects.ts';
import { folder, podgate } from '../../support/repo.ts';
import { resource } from '../../workloads/operators/support.ts';
import { changed, judged, priorityClass, quota, runtimeClass, SHOP, told, web } from './support.ts';

const BUDGET = { 'quota.yaml': quota({ 'requests.cpu': 1 }) };
const asking = (replicas, name = 'web', more = 'strategy: { type: Recreate }') =>
  web({ name, resources: { requests: { cpu: '250m' } }, spec: `replicas: ${replicas}\n${more}` });
const of = (kind, text) => text.replace('Deployment', kind).replace('apps/v1', kind === 'Job' ? 'batch/v1' : '$&');

describe('what a quota demands', () => {
  const LIMITS = { 'quota.yaml': quota({ 'limits.memory': '8Gi' }), 'ns.yaml': namespace('shop', 'privileged') };
  const annotated = (annotations) => ({ 'web.yaml': web({ resources: { limits: { memory: '1Gi' } }, annotations }) });

  it('holds for an injected sidecar', async () => {
    const dapr = { 'dapr.io/enabled': 'true' };
    const { workloads } = await judged({ ...LIMITS, ...annotated(dapr) });
    expect(workloads[0].builtin.message).toBe('failed quota: budget: must specify limits.memory for: daprd');
    expect(told(await judged({ ...LIMITS, ...annotated({ ...dapr, 'dapr.io/sidecar-memory-limit': '1Gi' }) }))).toEqual(
      [],
    );
  });

  it("is a warning while the injector's resources are not known, and an error once they are", async () => {
    const files = { ...LIMITS, ...annotated({ 'linkerd.io/inject': 'enabled' }) };
    expect(told(await judged(files))).toEqual(['warning resourceQuota web']);
    const stating = (resources) => ({
      ...files,
      '.podgate.yaml': JSON.stringify({ addons: { linkerd: { resources } } }),
    });
    expect(told(await judged(stating({})))).toEqual(['error resourceQuota web']);
    expect(told(await judged(stating({ memory: { limit: '250Mi' } })))).toEqual([]);
  });

  it("is met by Istio's defaults, which one annotation replaces as a whole", async () => {
    const meshed = { ...LIMITS, 'ns.yaml': namespace('shop', 'privileged', { 'istio-injection': 'enabled' }) };
    expect(told(await judged({ ...meshed, ...annotated() }))).toEqual([]);
    const { workloads } = await judged({ ...meshed, ...annotated({ 'sidecar.istio.io/proxyCPU': '50m' }) });
    expect(workloads[0].builtin.message).toMatch(/must specify limits.memory for: istio-init,istio-proxy$/);
  });

  it("is not held against an operator's pod, whose resources are not predicted, and a notice says so", async () => {
    const database = stream(resource('postgresql.cnpg.io/Cluster', {}, { namespace: 'shop' }));
    expect(told(await judged({ ...LIMITS, 'db.yaml': database }))).toEqual(['notice resourceQuota x']);
  });

  it.each([
    [{ scopes: ['Terminating'] }, []],
    [{ scopes: ['NotTerminating'] }, ['error resourceQuota web']],
    [{ scopes: ['NotBestEffort'] }, []],
    [
      { scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['usual'] }] } },
      ['error resourceQuota web'],
    ],
    [{ scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }] } }, []],
  ])('reaches only the pods in its scope: %j', async (scope, expected) => {
    const files = { 'q.yaml': quota({ cpu: 1 }, scope), 'p.yaml': priorityClass('usual', { globalDefault: true }) };
    expect(told(await judged({ ...files, 'web.yaml': web() }))).toEqual(expected);
  });
});

describe('a total', () => {
  it('is an error on the replicas of the fewest workloads, in the words for the first pod that does not fit', async () => {
    const files = { ...BUDGET, 'a.yaml': asking(4), 'b.yaml': asking(1, 'small') };
    const report = await judged(files);
    expect(told(report)).toEqual(['error resourceQuota web']);
    expect(quote(files, report.findings[0])).toBe('a.yaml: replicas: 4');
    expect(report.workloads[0].builtin.message).toBe(
      'exceeded quota: budget, requested: requests.cpu=250m, used: requests.cpu=1, limited: requests.cpu=1',
    );
  });

  it("counts a class's overhead", async () => {
    const heavy = asking(4).replace('      containers:', '      runtimeClassName: kata\n$&');
    const kata = runtimeClass('kata', { overhead: { podFixed: { cpu: '1m' } } });
    expect(told(await judged({ ...BUDGET, 'a.yaml': heavy, 'r.yaml': kata }))).toEqual(['error resourceQuota web']);
  });

  it("leaves out what a quota's status says is used", async () => {
    const used = `${BUDGET['quota.yaml']}status: { used: { requests.cpu: 1 } }\n`;
    expect(told(await judged({ '.podgate.yaml': 'state: [s.yaml]', 's.yaml': used, 'a.yaml': asking(4) }))).toEqual([]);
  });

  it.each(['DaemonSet', 'Job'])('is only a warning for a %s', async (kind) => {
    const files = { ...BUDGET, 'a.yaml': asking(4), 'b.yaml': of(kind, asking(1, 'other')) };
    expect(told(await judged(files))).toEqual(['warning resourceQuota other']);
  });

  it('is a warning where the replicas are not known', async () => {
    expect(told(await judged({ ...BUDGET, 'a.yaml': asking('podgate-unknown') }))).toEqual([
      'warning resourceQuota web',
    ]);
  });

  it('counts variants, upgrade renders, test hooks and rival overlays once', async () => {
    const hook = asking(1, 'test').replace('metadata:', 'metadata:\n  annotations: { helm.sh/hook: test }');
    const upgraded = asking(4).replace('app:1', 'app:{{ .Release.IsUpgrade }}');
    const variants = { ...chart('app', { template: stream(upgraded, hook) }), 'app/ci/a-values.yaml': 'a: 1' };
    expect(told(await judged({ ...BUDGET, ...variants }))).toEqual([]);
    const overlay = (name) => ({
      [`${name}/kustomization.yaml`]: 'resources: [../base, own.yaml]',
      [`${name}/own.yaml`]: asking(1, name),
    });
    const base = { 'base/kustomization.yaml': 'resources: [web.yaml]', 'base/web.yaml': asking(3) };
    expect(told(await judged({ ...BUDGET, ...base, ...overlay('dev'), ...overlay('prod') }))).toEqual([]);
  });

  it.each([
    ['', ['warning resourceQuota web']],
    ['strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }', []],
  ])('warns of no room for a surge, with %j', async (strategy, expected) => {
    expect(told(await judged({ ...BUDGET, 'a.yaml': asking(4, 'web', strategy) }))).toEqual(expected);
  });

  const charts = (big, small) => ({
    ...BUDGET,
    ...chart('big', { template: asking(big) }),
    ...chart('small', { template: asking(small, 'small') }),
  });
  const scaled = (name, count) => ({ [`${name}/templates/app.yaml`]: asking(count, name === 'big' ? 'web' : name) });

  it.each([{}, { changedOnly: true }, { paths: ['small'] }])(
    'blames what the change made grow, with %j',
    async (options) => {
      expect(told(await changed(charts(3, 1), scaled('small', 2), options))).toEqual(['error resourceQuota small']);
    },
  );

  it('is new only if the change makes it worse', async () => {
    expect(told(await changed(charts(6, 1), scaled('big', 5)))).toEqual(['existing error resourceQuota web']);
    expect(told(await changed(charts(6, 1), scaled('big', 7)))).toEqual(['error resourceQuota web']);
    const lowered = { 'quota.yaml': quota({ 'requests.cpu': '900m' }) };
    expect(told(await changed(charts(3, 1), lowered, { changedOnly: true }))).toEqual(['error resourceQuota web']);
  });
});

it("shows each namespace's use in an audit", async () => {
  const cwd = folder({ ...SHOP, 'q.yaml': quota({ 'requests.cpu': 2, pods: 10, services: 1 }), 'a.yaml': asking(3) });
  const audit = async (format) => (await podgate(cwd, ['audit', '--format', format])).stdout;
  expect(JSON.parse(await audit('json')).audit.quotas).toMatchObject([
    { namespace: 'shop', name: 'budget', resource: 'pods', used: '3', hard: '10', percent: 30 },
    { resource: 'requests.cpu', used: '750m', hard: '2', percent: 37 },
  ]);
  for (const format of ['text', 'markdown']) expect(await audit(format)).toContain('750m of 2 (37%)');
});
