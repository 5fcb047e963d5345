import { describe, expect, it } from 'vitest';
import { fillText } from '../../../src/sources/argo/parameters.ts';
import { chart, deployment, object, scanned, URL_HERE } from '../gitops/support.ts';

const set = (generators, name, source, spec = {}) => ({
  'set.yaml': object('argoproj.io/v1alpha1', 'ApplicationSet', 'all', 'argocd', {
    spec: {
      generators,
      template: {
        metadata: { name },
        spec: { destination: { namespace: name }, source: { repoURL: URL_HERE, ...source } },
      },
      ...spec,
    },
  }),
});
const withPid = (value) => ({ path: 'charts/agent', helm: { parameters: [{ name: 'hostPID', value }] } });
const list = (...elements) => ({ list: { elements } });
const GO = { goTemplate: true, goTemplateOptions: ['missingkey=error'] };
const APPS = { 'apps/a/web.yaml': deployment('a'), 'apps/b/web.yaml': deployment('b') };

describe('an ApplicationSet', () => {
  it('blames, and fixes, the list element that is at fault', async () => {
    const generators = [list({ env: 'dev', pid: 'false' }, { env: 'prod', pid: 'true' })];
    const found = await scanned({ ...chart(), ...set(generators, '{{env}}', withPid('{{pid}}')) }, { fixes: true });
    expect(found).toMatchObject({ workloads: ['dev/dev', 'prod/prod refused'], errors: ['set.yaml: pid: "true"'] });
    expect(found.fixes[0]?.diff).toMatch(/^\+ +pid: .false./m);
  });

  it.each([
    ['{{path.basename}}', '{{path}}', {}],
    ['{{ index .path.segments 1 }}', '{{ .path.path }}', GO],
  ])('makes an Application of each folder, named %s', async (name, path, spec) => {
    const directories = [{ path: 'apps/*' }, { path: 'apps/b', exclude: true }];
    const found = await scanned({
      ...APPS,
      ...set([{ git: { repoURL: URL_HERE, directories } }], name, { path }, spec),
    });
    expect(found.workloads).toEqual(['a/a', 'default/b']);
  });

  it('reads parameters from files at any depth, and blames their line', async () => {
    const generators = [{ git: { repoURL: URL_HERE, files: [{ path: 'envs/*.json' }] } }];
    const found = await scanned({
      ...chart(),
      'envs/eu/prod.json': JSON.stringify({ name: 'prod', agent: { pid: true } }, null, 2),
      ...set(generators, '{{name}}', withPid('{{agent.pid}}')),
    });
    expect(found).toMatchObject({ workloads: ['prod/prod refused'], errors: ['envs/eu/prod.json: "pid": true'] });
  });

  it("crosses two generators, and gives the second the first one's parameters", async () => {
    const git = {
      repoURL: URL_HERE,
      directories: [{ path: '{{ .top }}/*' }],
      values: { name: '{{ .env }}-{{ .path.basename }}' },
    };
    const generators = [
      { matrix: { generators: [list({ env: 'dev', top: 'apps' }, { env: 'prod', top: 'apps' }), { git }] } },
    ];
    const found = await scanned({
      ...APPS,
      ...set(generators, '{{ .values.name }}', { path: '{{ .path.path }}' }, GO),
    });
    expect(found.workloads).toEqual(['dev-a/a', 'dev-b/b', 'prod-a/a', 'prod-b/b']);
  });

  it('applies a selector and a templatePatch', async () => {
    const generator = {
      ...list({ env: 'dev', pid: false }, { env: 'prod', pid: true }),
      selector: { matchLabels: { env: 'prod' } },
    };
    const templatePatch = 'spec:\n  source:\n    helm:\n      valuesObject:\n        hostPID: {{ .pid }}\n';
    const found = await scanned({
      ...chart(),
      ...set([generator], '{{ .env }}', { path: 'charts/agent' }, { ...GO, templatePatch }),
    });
    expect(found).toMatchObject({ workloads: ['prod/prod refused'], errors: [expect.stringMatching(/^set.yaml/)] });
  });

  it('reports a generator that needs a service, and runs the others', async () => {
    const found = await scanned({
      ...chart(),
      ...set([{ plugin: {} }, list({ name: 'dev' })], '{{name}}', { path: 'charts/agent' }),
    });
    expect(found).toMatchObject({ workloads: ['dev/dev'], unchecked: ['set.yaml: - plugin: {}'] });
  });
});

describe('a Go template', () => {
  const values = { branch: 'Feat/Make_it--work.again', none: '' };

  it.each([
    ['{{ normalize .branch }}', 'feat-make-it--work.again'],
    ['{{ .branch | slugify }}', 'feat-make-it-work-again'],
    ['{{ .branch | slugify 14 }}', 'feat-make-it'],
    ['{{ .branch | slugify 15 false }}', 'feat-make-it-wo'],
    ['{{ .absent }}', '<no value>'],
    ['{{ .absent | default "x" }}{{ base .branch | lower | trunc 4 }}', 'xmake'],
  ])('%s gives %s', (text, expected) => {
    expect(fillText(text, values, 'go')).toBe(expected);
  });

  it('refuses a missing key under missingkey=error, but not through dig', () => {
    expect(() => fillText('{{ .absent | default "x" }}', values, 'strict')).toThrow(/absent/);
    expect(fillText('{{ dig "absent" "x" . }}', values, 'strict')).toBe('x');
  });

  it.each(['{{ noSuchFunction 5 }}', '{{ tpl .branch . }}', '{{ if }}'])('refuses %s', (text) => {
    expect(() => fillText(text, values, 'go')).toThrow(/cannot be evaluated|does not exist/);
  });
});
