import { describe, expect, it } from 'vitest';
import { goGlobMatcher } from '../../../src/tree/globs.ts';
import { git, repository } from '../../support/repo.ts';
import { application, asText, chart, deployment, object, scanIn, scanned, URL_HERE } from '../gitops/support.ts';

const HOOK = 'argocd.argoproj.io/hook';
const HELM = 'helm.sh/hook';
const app = (source) => ({ 'app.yaml': application('web', { path: 'charts/agent', ...source }) });

it('creates each hook that a sync or a deletion runs, and no other', async () => {
  const hooks = {
    skip: { [HOOK]: 'Skip' },
    'skip-and-sync': { [HOOK]: 'Skip, Sync' },
    'skip-over-helm': { [HOOK]: 'Skip', [HELM]: 'pre-install' },
    misspelt: { [HOOK]: 'Presync' },
    'misspelt-with-helm': { [HOOK]: 'Presync', [HELM]: 'post-upgrade' },
    fail: { [HOOK]: 'SyncFail' },
    delete: { [HOOK]: 'PostDelete' },
    'helm-delete': { [HELM]: 'pre-delete' },
    rollback: { [HELM]: 'pre-rollback' },
    test: { [HELM]: 'test' },
    'test-as-sync': { [HELM]: 'test', [HOOK]: 'PostSync' },
    crd: { [HELM]: 'crd-install' },
  };
  const objects = Object.entries(hooks).map(([name, annotations]) => ({
    ...deployment(name),
    metadata: { name, annotations },
  }));
  const { workloads, report } = await scanned({ ...app({ path: 'web' }), 'web/all.yaml': objects });
  expect(workloads.map((one) => one.slice(4))).toEqual([
    'crd',
    'delete',
    'fail',
    'helm-delete',
    'misspelt-with-helm',
    'skip-and-sync',
    'test-as-sync',
  ]);
  expect(report.ledger.objects.map(({ code }) => code)).toEqual(Array(5).fill('never-created'));
});

describe('Helm settings', () => {
  it.each([
    ['a file keeps the place where it is named', { valueFiles: ['env/z.yaml', 'env/*.yaml'] }, true],
    ['a file that is named twice counts once', { valueFiles: ['env/z.yaml', 'env/a.yaml', 'env/z.yaml'] }, true],
    ['a glob is in order', { valueFiles: ['env/**/*.yaml'] }, false],
    [
      'a string beats a plain parameter',
      {
        parameters: [
          { name: 'debug', value: '', forceString: true },
          { name: 'debug', value: 'true' },
        ],
      },
      false,
    ],
    ['an unknown variable is empty', { parameters: [{ name: 'debug', value: '$UNSET' }] }, false],
    ['a known one is not', { parameters: [{ name: 'debug', value: '$ARGOCD_APP_SOURCE_PATH' }] }, true],
    ['a file parameter is text', { fileParameters: [{ name: 'debug', path: 'false.txt' }] }, true],
  ])('%s', async (_, helm, isRefused) => {
    const files = {
      'charts/agent/env/a.yaml': { debug: true },
      'charts/agent/env/z.yaml': { debug: false },
      'charts/agent/false.txt': 'false',
    };
    expect(await scanned({ ...chart(), ...files, ...app({ helm }) })).toMatchObject({
      workloads: [isRefused ? 'ops/web refused' : 'ops/web'],
      unchecked: [],
    });
  });

  it("put apiVersions in the place of the cluster's, beside those that helm has built in", async () => {
    const pod =
      '      hostNetwork: {{ and (.Capabilities.APIVersions.Has "policy/v1beta1") (not (.Capabilities.APIVersions.Has "batch/v1/Job")) }}\n';
    const verdicts = async (helm) => (await scanned({ ...chart('charts/agent', { pod }), ...app({ helm }) })).workloads;
    expect([await verdicts({}), await verdicts({ apiVersions: ['a/v1'] })]).toEqual([['ops/web'], ['ops/web refused']]);
  });
});

it('chooses Kustomize beside a chart, unless the source has Helm settings, and refuses both', async () => {
  const files = {
    ...chart(),
    'charts/agent/kustomization.yaml': { resources: ['edge.yaml'] },
    'charts/agent/edge.yaml': deployment('edge'),
  };
  const judged = async (source) =>
    (await scanned({ ...files, ...app(source) })).workloads.filter((one) => one.startsWith('ops/'));
  expect(await judged({ helm: {} })).toEqual(['ops/edge']);
  expect(await judged({ helm: { valuesObject: { debug: false } } })).toEqual(['ops/web']);
  expect(
    (await scanned({ ...files, ...app({ helm: { releaseName: 'a' }, kustomize: { namePrefix: 'a' } }) })).reasons,
  ).toMatch(/both helm and kustomize/);
});

it('adds a component once, and skips only its own missing ones', async () => {
  const files = {
    'web/kustomization.yaml': { components: ['../part'] },
    'part/kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      resources: ['a.yaml'],
    },
    'part/a.yaml': deployment('a'),
    ...app({ path: 'web', kustomize: { components: ['../absent', '../part'], ignoreMissingComponents: true } }),
  };
  expect(await scanned(files)).toMatchObject({ workloads: ['ops/a'], unchecked: [] });
});

it("loses a null of an ApplicationSet's template, and blames the line of its patch", async () => {
  const template = {
    metadata: { name: 'web' },
    spec: application('web', { path: 'charts/agent', helm: { valuesObject: { debug: null } } }).spec,
  };
  const templatePatch =
    'spec:\n  source:\n    helm:\n      valuesObject:\n{{- if .on }}\n        hostPID: true\n{{- end }}\n';
  const spec = {
    goTemplate: true,
    generators: [{ list: { elements: [{ on: 'yes please' }] } }],
    template,
    templatePatch,
  };
  const found = await scanned({
    ...chart('charts/agent', { values: { debug: true } }),
    'set.yaml': JSON.stringify(
      object('argoproj.io/v1alpha1', 'ApplicationSet', 'set', 'argocd', {
        spec: { ...spec, templatePatch: undefined },
      }),
    ),
  });
  expect(found.workloads).toEqual(['ops/web refused']);
  spec.generators[0].list.elements = [{ pid: true }];
  spec.templatePatch = templatePatch.replace('.on', '.pid');
  expect(
    (
      await scanned({
        ...chart(),
        'set.yaml': object('argoproj.io/v1alpha1', 'ApplicationSet', 'set', 'argocd', { spec }),
      })
    ).errors,
  ).toEqual(['set.yaml: hostPID: true']);
});

it('reads a mirror from the working copy, and says how to name one', async () => {
  const scan = (config) => {
    const root = repository(asText({ ...chart(), ...app({}), ...config }));
    git(root, 'remote', 'add', 'origin', 'https://example.com/fork/fleet.git');
    return scanIn(root);
  };
  expect((await scan({})).reasons).toMatch(/--fetch.*mirrors/);
  expect(await scan({ '.podgate.yaml': { mirrors: [URL_HERE] } })).toMatchObject({
    workloads: ['ops/web'],
    unchecked: [],
  });
});

const ARGO = { braces: true, bang: true, crossing: 'always' };
it.each([
  ['{*.yaml}', 'a/b.yaml', ARGO, true],
  ['{a.yaml,b/*}', 'b/c/d.json', ARGO, true],
  ['{a,{b}}.yaml', 'b.yaml', ARGO, true],
  ['[!a]*', 'a.yaml', ARGO, false],
  ['**/a.yaml', 'a.yaml', ARGO, false],
  ['(a|b)+.yaml', 'a.yaml', ARGO, false],
  ['(a|b)+.yaml', '(a|b)+.yaml', ARGO, true],
  ['a?b', 'a/b', ARGO, true],
  ['apps/**', 'apps/a/b', {}, false],
  ['apps/{a,b}', 'apps/a', {}, false],
  ['apps/[^a]*', 'apps/b', {}, true],
  ['apps/[!a]', 'apps/a', {}, true],
  ['*', '.hidden', {}, true],
])('the glob %s on %s', (pattern, text, syntax, matches) => {
  expect(goGlobMatcher(pattern, syntax)(text)).toBe(matches);
});
