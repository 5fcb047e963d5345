import { describe, expect, it } from 'vitest';
import {
  application,
  chart,
  deployment,
  ENFORCE,
  encrypted,
  podPatch,
  scanned,
  URL_HERE,
  yaml,
} from '../gitops/support.ts';

const helm = (settings, files = {}, options = {}) =>
  scanned(
    { ...chart(), 'app.yaml': application('agent', { path: 'charts/agent', helm: settings }), ...files },
    options,
  );
const PID = 'image: example.com/app:2\nhostPID: true\n';

describe('a helm source', () => {
  it.each([
    [{ values: PID }, 'app.yaml: hostPID: true'],
    [{ valuesObject: { hostPID: true }, values: 'debug: true' }, 'app.yaml: hostPID: true'],
    [{ valueFiles: ['../../envs/prod.yaml'] }, 'envs/prod.yaml: hostPID: true'],
    [{ valueFiles: ['/envs/*.yaml', 'none.yaml'], ignoreMissingValueFiles: true }, 'envs/prod.yaml: hostPID: true'],
    [{ valuesObject: { hostPID: false }, parameters: [{ name: 'hostPID', value: 'true' }] }, 'app.yaml: value: "true"'],
  ])('with %j blames %s', async (settings, line) => {
    expect(await helm(settings, { 'envs/prod.yaml': PID })).toMatchObject({
      workloads: ['ops/agent refused'],
      errors: [line],
    });
  });

  it.each(['secrets://', 'secrets+age-import:///keys/age.txt?'])(
    'reads the keys of a file behind %s',
    async (scheme) => {
      const withSecret = (values) => helm({ valueFiles: [`${scheme}../../secret.yaml`] }, { 'secret.yaml': values });
      expect(await withSecret({ image: encrypted(), sops: {} })).toMatchObject({
        workloads: ['ops/agent'],
        unchecked: [],
      });
      expect((await withSecret({ hostPID: encrypted('bool'), sops: {} })).reasons).toMatch(
        'hostPID is a security setting',
      );
    },
  );

  it('lets inline values win over files, and takes the release name', async () => {
    const found = await helm(
      { releaseName: 'node', valueFiles: ['/prod.yaml'], values: 'hostPID: false' },
      { 'prod.yaml': PID },
    );
    expect(found.workloads).toEqual(['ops/node']);
  });

  it('is unchecked when a values file is missing, and its chart stands alone', async () => {
    expect(await helm({ valueFiles: ['none.yaml'] })).toMatchObject({
      workloads: ['default/agent'],
      unchecked: ['app.yaml: - none.yaml'],
    });
  });

  it('is still a chart when empty settings of another tool stand beside it', async () => {
    const app = application('agent', { path: 'charts/agent', directory: { recurse: false, jsonnet: {} } });
    expect((await scanned({ ...chart(), 'app.yaml': app })).workloads).toEqual(['ops/agent']);
  });

  it.each([[{ values: PID }], [{ parameters: [{ name: 'hostPID', value: 'true' }] }]])(
    'has a verified fix in %j',
    async (settings) => {
      expect((await helm(settings, {}, { fixes: true })).fixes[0]?.replacements).toMatchObject([{ file: 'app.yaml' }]);
    },
  );

  it('is overridden by .argocd-source.yaml', async () => {
    const over = { helm: { parameters: [{ name: 'hostPID', value: 'true' }] } };
    const found = await helm({}, { 'charts/agent/.argocd-source.yaml': over });
    expect(found.errors).toEqual(['charts/agent/.argocd-source.yaml: value: "true"']);
  });
});

describe('an Application', () => {
  it('lays its kustomize settings over the folder', async () => {
    const kustomize = { namePrefix: 'eu-', namespace: 'shop', patches: [podPatch('hostPID', true)] };
    const found = await scanned({
      'app.yaml': application('web', { path: 'web', kustomize }),
      'web/kustomization.yaml': { resources: ['web.yaml'] },
      'web/web.yaml': deployment('web'),
    });
    expect(found).toMatchObject({ workloads: ['shop/eu-web refused'], errors: [expect.stringMatching(/^app.yaml/)] });
  });

  it.each([
    [undefined, ['default/b', 'default/c', 'ops/a']],
    [{ recurse: true }, ['ops/a', 'ops/b', 'ops/c']],
    [{ recurse: true, include: '*.yaml', exclude: '{x/c.yaml,a.yaml}' }, ['default/a', 'default/c', 'ops/b']],
  ])('with directory %j deploys only what matches', async (directory, workloads) => {
    const files = { 'web/a.yaml': deployment('a'), 'web/x/b.yaml': deployment('b'), 'web/x/c.yaml': deployment('c') };
    expect((await scanned({ ...files, 'app.yaml': application('web', { path: 'web', directory }) })).workloads).toEqual(
      workloads,
    );
  });

  it('takes values from another source', async () => {
    const sources = [
      { repoURL: URL_HERE, path: 'charts/agent', helm: { valueFiles: ['$values/envs/prod.yaml'] } },
      { repoURL: URL_HERE, ref: 'values' },
    ];
    const found = await scanned({
      ...chart(),
      'envs/prod.yaml': PID,
      'app.yaml': application('agent', undefined, { sources }),
    });
    expect(found).toMatchObject({ workloads: ['ops/agent refused'], errors: ['envs/prod.yaml: hostPID: true'] });
  });

  it('still deploys its other sources when one chart is remote', async () => {
    const sources = [
      { repoURL: 'https://charts.example.com', chart: 'agent', targetRevision: '1.0.0' },
      { repoURL: URL_HERE, path: 'web' },
    ];
    const found = await scanned({
      'web/web.yaml': deployment('web'),
      'app.yaml': application('agent', undefined, { sources }),
    });
    expect(found).toMatchObject({ workloads: ['ops/web'], unchecked: ['app.yaml: targetRevision: 1.0.0'] });
    expect(found.reasons).toContain('in namespace ops: needs chart agent 1.0.0');
  });

  it.each([
    [['CreateNamespace=true'], 'ops/web'],
    [[], 'ops/web refused'],
  ])('with the sync options %j, managedNamespaceMetadata gives %s', async (syncOptions, workload) => {
    const syncPolicy = { syncOptions, managedNamespaceMetadata: { labels: { [ENFORCE]: 'privileged' } } };
    const found = await scanned({
      'web/web.yaml': deployment('web', { hostPID: true }),
      'app.yaml': application('web', { path: 'web' }, { syncPolicy }),
    });
    expect(found.workloads).toEqual([workload]);
  });

  it('follows an app of apps that also manages itself', async () => {
    const found = await scanned({
      ...chart(),
      'apps/root.yaml': application('root', { path: 'apps' }),
      'apps/agent.yaml': application('agent', { path: 'charts/agent', helm: { valuesObject: { hostPID: true } } }),
    });
    expect(found).toMatchObject({ workloads: ['ops/agent refused'], errors: ['apps/agent.yaml: hostPID: true'] });
  });

  it('traces a value through a chart of Applications', async () => {
    const child = application('agent', { path: 'charts/agent', helm: { valuesObject: { hostPID: 'X' } } });
    const found = await scanned({
      ...chart(),
      'root.yaml': application('root', { path: 'apps', helm: { valuesObject: { pid: true } } }),
      'apps/Chart.yaml': { apiVersion: 'v2', name: 'apps', version: '1.0.0' },
      'apps/values.yaml': { pid: false },
      'apps/templates/agent.yaml': yaml(child).replace(': X', ': {{ .Values.pid }}'),
    });
    expect(found).toMatchObject({ workloads: ['ops/agent refused'], errors: ['root.yaml: pid: true'] });
  });

  it.each([
    [{ plugin: { name: 'tanka' } }, 'plugin'],
    [{}, 'Jsonnet'],
  ])('with %j is unchecked', async (settings, word) => {
    const found = await scanned({
      'web/main.jsonnet': '{}',
      'app.yaml': application('web', { path: 'web', ...settings }),
    });
    expect(found.report.unchecked).toMatchObject([{ file: 'app.yaml', reason: expect.stringContaining(word) }]);
  });
});
