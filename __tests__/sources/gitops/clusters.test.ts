import { describe, expect, it } from 'vitest';
import { sameRepository } from '../../../src/base/url.ts';
import {
  application,
  chart,
  compared,
  deployment,
  fluxKustomization,
  namespace,
  object,
  scanned,
  URL_HERE,
  yaml,
} from './support.ts';

const set = (generators, source = {}, spec = {}, destination = {}) => ({
  'set.yaml': object('argoproj.io/v1alpha1', 'ApplicationSet', 'set', 'argocd', {
    spec: {
      generators,
      template: {
        metadata: { name: spec.goTemplate ? 'web-{{.name}}' : 'web-{{name}}' },
        spec: {
          destination: { server: spec.goTemplate ? '{{.server}}' : '{{server}}', namespace: 'ops', ...destination },
          source: { repoURL: URL_HERE, path: 'charts/agent', ...source },
        },
      },
      ...spec,
    },
  }),
});
const clusterSecret = (name, labels, server = `https://${name}.example.com`) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: 'argocd', labels: { 'argocd.argoproj.io/secret-type': 'cluster', ...labels } },
  stringData: { name, server, config: '{"bearerToken": "hunter2hunter2"}' },
});
const SECRETS = { 'clusters.yaml': [clusterSecret('east', { tier: 'prod' }), clusterSecret('west', { tier: 'dev' })] };
const withPid = (value) => ({ helm: { parameters: [{ name: 'hostPID', value }] } });
const names = ({ report }) => report.workloads.map(({ name, admitted }) => name + (admitted ? '' : ' refused')).sort();

describe('the clusters generator', () => {
  it("gives the Secrets that its selector picks, and without one Argo CD's own cluster too", async () => {
    const selector = { matchExpressions: [{ key: 'tier', operator: 'NotIn', values: ['dev'] }] };
    const picked = await scanned({
      ...chart(),
      ...SECRETS,
      ...set([{ clusters: { selector, values: { pid: 'true' } } }], withPid('{{values.pid}}')),
    });
    expect([names(picked), picked.errors]).toEqual([['web-east refused'], ['set.yaml: pid: "true"']]);
    expect(JSON.stringify(picked.report)).not.toMatch(/hunter2|east\.example/);
    expect(names(await scanned({ ...chart(), ...SECRETS, ...set([{ clusters: {} }]) }))).toEqual([
      'web-east',
      'web-in-cluster',
      'web-west',
    ]);
  });

  it('takes clusters from the configuration, whose label keys may be globs', async () => {
    const argoClusters = [{ name: 'hub', labels: { 'enable_*': 'true', tier: 'prod' } }];
    const generator = { clusters: { selector: { matchLabels: { enable_web: 'true' } } } };
    const source = {
      helm: { valueFiles: ['/{{metadata.labels.tier}}.yaml'], values: 'role: {{metadata.annotations.role}}' },
    };
    const found = await scanned({
      ...chart(),
      ...set([generator], source),
      'prod.yaml': { hostPID: true },
      '.podgate.yaml': { argoClusters },
    });
    expect(found).toMatchObject({ errors: ['prod.yaml: hostPID: true'], unchecked: [] });
  });

  it.each([
    ['path', { path: 'envs/{{.name}}' }, {}],
    ['values', withPid('{{ if eq .name "a" }}true{{ else }}false{{ end }}'), {}],
    ['values file', { helm: { valueFiles: ['{{ index .metadata.labels "a/b" | lower }}.yaml'] } }, {}],
    ['namespace', {}, { namespace: '{{ .name | trunc 3 }}' }],
  ])('has no stand-in where the %s depends on the cluster', async (_, source, destination) => {
    const { report } = await scanned({
      ...chart(),
      ...set([{ clusters: {} }], source, { goTemplate: true }, destination),
    });
    expect(report.unchecked).toMatchObject([
      { code: 'unknown-value', reason: expect.stringContaining('argoClusters') },
    ]);
  });

  it('does not excuse such a set when a file that it may read changes', async () => {
    const files = {
      ...chart(),
      ...set([{ clusters: {} }], { helm: { valueFiles: ['/envs/{{name}}.yaml'] } }),
      'envs/a.yaml': { debug: false },
    };
    expect((await compared(files, { 'envs/a.yaml': { debug: true } })).result).toBe('unchecked');
    expect((await compared(files, { 'other.yaml': { debug: true } })).result).toBe('passed');
  });

  it.each([
    ['pullRequest', { github: { owner: 'a', repo: 'b' } }, '{{head_sha}}'],
    ['scmProvider', { github: { organization: 'a' } }, '{{branch}}'],
  ])('has a counterpart in %s', async (type, settings, targetRevision) => {
    const files = set(
      [{ [type]: settings }],
      { targetRevision, ...withPid('true') },
      {},
      { server: 'https://kubernetes.default.svc' },
    );
    files['set.yaml'].spec.template.metadata.name = 'web-{{branch}}';
    expect(await scanned({ ...chart(), ...files })).toMatchObject({
      workloads: [expect.stringMatching(/^ops.web-.* refused/)],
      unchecked: [],
    });
  });
});

describe('the merge generator', () => {
  const merge = (mergeKeys, ...generators) => [{ merge: { mergeKeys, generators } }];
  const base = {
    clusters: { selector: { matchExpressions: [{ key: 'tier', operator: 'Exists' }] }, values: { pid: 'false' } },
  };

  it('lays later generators over the first by key, in both dialects', async () => {
    const plain = merge(['name'], base, {
      list: {
        elements: [
          { name: 'east', 'values.pid': 'true' },
          { name: 'north', 'values.pid': 'true' },
        ],
      },
    });
    const go = merge(['server'], base, {
      clusters: { selector: { matchLabels: { tier: 'prod' } }, values: { pid: 'true' } },
    });
    for (const files of [
      set(plain, withPid('{{values.pid}}')),
      set(go, withPid('{{.values.pid}}'), { goTemplate: true }),
    ])
      expect(names(await scanned({ ...chart(), ...SECRETS, ...files }))).toEqual(['web-east refused', 'web-west']);
  });

  it('takes the clusters that its list names, where none is known and their folders exist', async () => {
    const elements = ['east', 'gone'].map((name) => ({ nameNormalized: name, 'values.folder': name }));
    const generators = merge(['nameNormalized'], { clusters: { values: { folder: 'base' } } }, { list: { elements } });
    const files = { 'envs/base/a.yaml': deployment('a'), 'envs/east/a.yaml': deployment('b', { hostPID: true }) };
    expect(await scanned({ ...files, ...set(generators, { path: 'envs/{{values.folder}}' }) })).toMatchObject({
      workloads: ['ops/a', 'ops/b refused'],
      unchecked: [],
    });
  });

  it('refuses a key that one generator gives twice', async () => {
    const twice = { list: { elements: [{ name: 'a' }, { name: 'a' }] } };
    expect((await scanned(set(merge(['name'], twice, twice)))).reasons).toMatch(/same name/);
  });
});

describe("a Namespace of the controller's own cluster", () => {
  const web = { 'web/web.yaml': deployment('web', { hostPID: true }, 'ops') };
  const to = (destination) =>
    application('web', { path: 'web' }, { destination: { namespace: 'ops', ...destination } });
  const local = clusterSecret('local', {}, 'https://kubernetes.default.svc');

  it.each([
    ['in-cluster', to({ name: 'in-cluster' }), 'ops/web'],
    ['its name in a Secret', to({ name: 'local' }), 'ops/web'],
    ['another name', to({ name: 'east' }), 'ops/web refused'],
    ['another server', to({ server: 'https://east.example.com' }), 'ops/web refused'],
    ['Flux', fluxKustomization('web', { path: 'web' }), 'ops/web'],
    [
      "Flux's secretRef",
      fluxKustomization('web', { path: 'web', kubeConfig: { secretRef: { name: 'east' } } }),
      'ops/web refused',
    ],
    [
      "Flux's configMapRef",
      fluxKustomization('web', { path: 'web', kubeConfig: { configMapRef: { name: 'east' } } }),
      'ops/web refused',
    ],
  ])('with a release to %s', async (_, release, verdict) => {
    expect((await scanned({ ...web, 'hub.yaml': [namespace('ops', 'privileged'), local, release] })).workloads).toEqual(
      [verdict],
    );
  });

  it('is not needed where the same cluster, under its other name, gets one', async () => {
    const spaces = application('spaces', { path: 'spaces' }, { destination: { server: 'https://east.example.com/' } });
    const files = {
      ...web,
      ...SECRETS,
      'spaces/ops.yaml': namespace('ops', 'privileged'),
      'hub.yaml': [spaces, to({ name: 'east' })],
    };
    expect((await scanned(files)).workloads).toEqual(['ops/web']);
  });
});

it("counts an app of apps' own Namespace, and drops only a child that just its bare defaults break", async () => {
  const app = (name, file) => yaml(application(name, { path: 'charts/agent', helm: { valueFiles: [file] } }));
  const files = {
    ...chart(),
    'charts/agent/north.yaml': { hostPID: true },
    'root/Chart.yaml': { apiVersion: 'v2', name: 'root', version: '1.0.0' },
    'root/values-north.yaml': { site: 'north' },
    'root/templates/all.yaml': `${yaml(namespace('ops', 'privileged'))}---\n${app('web', 'SITE.yaml').replace('SITE.yaml', '"{{ .Values.site }}.yaml"')}`,
  };
  expect(await scanned(files)).toMatchObject({ workloads: ['ops/web'], unchecked: [] });
  expect(
    (await scanned({ ...files, 'root/templates/bad.yaml': app('bad', 'absent.yaml') })).report.unchecked,
  ).toHaveLength(2);
});

it.each([
  ['https://git.example.com/a/b.git', 'git@git.example.com/a/b', true],
  ['https://git.example.com/a/b', ' ssh://git@GIT.example.com:2222/a/b.git/', true],
  ['git@github.com-work:a/b.git', 'ssh://git@ssh.github.com:443/a/b', true],
  ['git@ssh.dev.azure.com:v3/org/project/b', 'https://org@dev.azure.com/org/project/_git/b', true],
  ['https://org.visualstudio.com/project/_git/b', 'https://dev.azure.com/org/project/_git/b', true],
  ['https://stash.example.com/scm/a/b.git', 'ssh://git@stash.example.com:7999/a/b.git', true],
  ['https://git.example.com/a/b', 'https://git.example.com/a/b2', false],
  ['https://git.example.com/a/b', 'https://example.com/a/b', false],
])('%s and %s are one repository: %s', (a, b, same) => {
  expect(sameRepository(a, b)).toBe(same);
});
