import { describe, expect, it } from 'vitest';
import { deployment, problems, quote, scanFiles, stream } from '../../support/objects.ts';
import { fixed } from '../../workloads/operators/support.ts';
import { judged, quota, range, SHOP, told, web } from './support.ts';

const container = (fields) => range({ type: 'Container', ...fields });
const messageOf = async (limits, options, more) =>
  (await judged({ 'range.yaml': limits, 'web.yaml': web(options) }, more)).workloads[0].builtin.message;

it.each([
  [{ max: { memory: '1Gi' } }, { limits: { memory: '1024Mi' } }, undefined],
  [{ max: { memory: '1Gi' } }, undefined, undefined],
  [
    { max: { memory: '1Gi' } },
    { limits: { memory: '1100M' }, requests: { memory: '1M' } },
    'maximum memory usage per Container is 1Gi, but limit is 1100M',
  ],
  [
    { min: { cpu: '100m' } },
    { requests: { cpu: 0.05 } },
    'minimum cpu usage per Container is 100m, but request is 50m',
  ],
  [
    { maxLimitRequestRatio: { cpu: 2 } },
    { requests: { cpu: '300m' }, limits: { cpu: 1 } },
    'cpu max limit to request ratio per Container is 2, but provided ratio is 3.333333',
  ],
])('holds %j against %j', async (item, resources, message) => {
  expect(await messageOf(container(item), { resources })).toBe(message);
});

it('counts a sidecar toward the pod where the server has sidecars, and an init container alone', async () => {
  const limits = range({ type: 'Pod', max: { cpu: 1 } });
  const withInit = (more) => ({
    resources: { limits: { cpu: '600m' } },
    pod: `initContainers: [{ name: init, image: a, resources: { limits: { cpu: 600m } }${more} }]`,
  });
  expect(await messageOf(limits, withInit(''))).toBeUndefined();
  const sidecar = withInit(', restartPolicy: Always');
  expect(await messageOf(limits, sidecar)).toBe('maximum cpu usage per Pod is 1, but limit is 1200m');
  expect(await messageOf(limits, sidecar, { clusters: ['kubernetes@1.24'] })).toBeUndefined();
});

describe('a default limit below the request', () => {
  const files = {
    'range.yaml': container({ default: { cpu: '500m' } }),
    'web.yaml': web({ resources: { requests: { cpu: '700m' } } }),
  };

  it('points at both lines', async () => {
    const [finding] = (await judged(files)).findings;
    expect([finding, ...finding.related].map((place) => quote(files, place))).toEqual([
      'web.yaml: cpu: 700m',
      'range.yaml: cpu: 500m',
    ]);
  });

  it('is fixed by a limit of its own, unless that could take the namespace past a quota', async () => {
    const { exit, changed } = await fixed({ ...SHOP, ...files });
    expect([exit, changed['web.yaml']]).toEqual([0, expect.stringMatching(/limits:\s+cpu: 700m/)]);
    expect(await fixed({ ...SHOP, ...files, 'q.yaml': quota({ 'limits.cpu': 9 }) })).toEqual({ exit: 1, changed: {} });
  });

  it('is only a warning if another range could give a higher one', async () => {
    const other = container({ default: { cpu: 1 } }).replace('sizes', 'more');
    expect(told(await judged({ ...files, 'other.yaml': other }))).toEqual(['warning limitRange web']);
  });
});

it('only warns of a range that names no namespace and lies elsewhere', async () => {
  const limits = container({ max: { cpu: 1 } }).replace('  namespace: shop\n', '');
  const large = deployment({ container: 'resources: { limits: { cpu: 2 } }' });
  expect(told(await scanFiles({ 'a/range.yaml': limits, 'a/web.yaml': large }))).toEqual(['error limitRange web']);
  expect(told(await scanFiles({ 'b/range.yaml': limits, 'a/web.yaml': large }))).toEqual(['warning limitRange web']);
});

describe('a Flux variable that is not known', () => {
  const variable = (text) => `\${${text}}`;
  const flux = (objects) => ({
    'sync.yaml': stream({
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: { name: 'app', namespace: 'flux-system' },
      spec: {
        path: './app',
        sourceRef: { kind: 'GitRepository', name: 'flux-system' },
        postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'absent' }] },
      },
    }),
    'app/all.yaml': stream(...objects),
  });

  it.each(['CPU', 'CPU:=4', 'CPU:=100m'])('is a warning under a range, and nothing without one: %s', async (text) => {
    const unknown = web({ resources: { limits: { cpu: variable(text) } } });
    const [bounded, free] = [
      await judged(flux([unknown, container({ max: { cpu: 1 } })])),
      await judged(flux([unknown])),
    ];
    expect([told(bounded), problems(bounded)]).toEqual([['warning limitRange web'], []]);
    expect([told(free), problems(free)]).toEqual([[], []]);
  });

  it.each([container({ max: { cpu: variable('MAX') } }), quota({ pods: variable('MAX') })])(
    'leaves a range or quota unchecked',
    async (bound) => {
      expect(problems(await judged(flux([web(), bound])))).toEqual([expect.stringContaining('depends on a value')]);
    },
  );
});
