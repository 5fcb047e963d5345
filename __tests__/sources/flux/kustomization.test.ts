import { describe, expect, it } from 'vitest';
import { folder, git, repository } from '../../support/repo.ts';
import {
  asText,
  chart,
  configMap,
  deployment,
  ENFORCE,
  encrypted,
  fluxKustomization,
  helmRelease,
  namespace,
  object,
  podPatch,
  scanIn,
  scanned,
  secret,
  source,
  URL_HERE,
  yaml,
} from '../gitops/support.ts';

const apps = (spec = {}) => fluxKustomization('apps', { path: './apps', targetNamespace: 'shop', ...spec });
const variable = (expression) => `\${${expression}}`;
const web = (expression) => ({ 'apps/web.yaml': deployment('web', { hostPID: variable(expression) }) });
const from = (kind, optional = undefined) =>
  apps({ postBuild: { substituteFrom: [{ kind, name: 'vars', optional }] } });

describe('a Flux Kustomization', () => {
  it('takes every file of a folder with no kustomization.yaml, and builds the folders that have one', async () => {
    const found = await scanned({
      'fleet.yaml': apps(),
      'apps/deep/web.yaml': deployment('web', { hostPID: true }),
      'apps/api/kustomization.yaml': { resources: ['api.yaml'], namePrefix: 'v2-' },
      'apps/api/api.yaml': deployment('api'),
    });
    expect(found.workloads).toEqual(['shop/v2-api', 'shop/web refused']);
    expect(found.errors).toEqual(['apps/deep/web.yaml: hostPID: true']);
  });

  it('leaves out what .sourceignore or the source names', async () => {
    const found = await scanned({
      'fleet.yaml': [apps(), source('GitRepository', 'flux-system', { url: URL_HERE, ignore: '/apps/notes.yaml' })],
      '.sourceignore': 'todo.yaml\n',
      'apps/web.yaml': deployment('web'),
      'apps/notes.yaml': { not: 'an object' },
      'apps/todo.yaml': { not: 'an object' },
    });
    expect([found.workloads, found.result]).toEqual([['shop/web'], 'passed']);
  });

  it('blames its own patch, and names the base', async () => {
    const found = await scanned({
      'fleet.yaml': apps({ patches: [podPatch('hostPID', true)] }),
      'apps/web.yaml': deployment('web', { hostPID: false }),
    });
    expect(found.errors).toEqual([expect.stringMatching(/^fleet.yaml: (value: true|- op|path)/)]);
    expect(found.related).toContain('apps/web.yaml: hostPID: false');
  });

  it.each([
    [
      'patchesStrategicMerge',
      object('apps/v1', 'Deployment', 'web', undefined, { spec: { template: { spec: { hostPID: true } } } }),
    ],
    [
      'patchesJson6902',
      { target: { kind: 'Deployment' }, patch: [{ op: 'add', path: '/spec/template/spec/hostPID', value: true }] },
    ],
  ])("applies the beta API's %s", async (field, patch) => {
    const found = await scanned({ 'fleet.yaml': apps({ [field]: [patch] }), 'apps/web.yaml': deployment('web') });
    expect(found.errors).toEqual([expect.stringMatching(/^fleet.yaml: - /)]);
  });

  it('adds components', async () => {
    const found = await scanned({
      'fleet.yaml': apps({ components: ['../debug', '../absent'], ignoreMissingComponents: true }),
      'apps/web.yaml': deployment('web'),
      'debug/kustomization.yaml': {
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        kind: 'Component',
        patches: [{ path: 'pid.yaml' }],
      },
      'debug/pid.yaml': deployment('web', { hostPID: true }),
    });
    expect([found.workloads, found.errors]).toEqual([['shop/web refused'], ['debug/pid.yaml: hostPID: true']]);
  });

  it('labels a Namespace through commonMetadata', async () => {
    const found = await scanned({
      'fleet.yaml': apps({ commonMetadata: { labels: { [ENFORCE]: 'baseline' } } }),
      'apps/all.yaml': [namespace('shop', 'privileged'), deployment('web', { hostPID: true })],
    });
    expect(found.related).toContain(`fleet.yaml: ${ENFORCE}: baseline`);
  });

  it('annotates a Pod through commonMetadata, but no pod template', async () => {
    const key = 'container.apparmor.security.beta.kubernetes.io/app';
    const pod = object('v1', 'Pod', 'bare', undefined, { spec: deployment('bare').spec.template.spec });
    const found = await scanned({
      'fleet.yaml': apps({ commonMetadata: { annotations: { [key]: 'unconfined' } } }),
      'apps/all.yaml': [pod, deployment('web')],
    });
    expect(found.workloads).toEqual(['shop/bare refused', 'shop/web']);
    expect(found.errors).toContain(`fleet.yaml: ${key}: unconfined`);
  });

  it('is followed into the Kustomizations that it deploys', async () => {
    const found = await scanned({
      'fleet.yaml': fluxKustomization('all', { path: './tenants', postBuild: { substitute: { PID: 'true' } } }),
      'tenants/apps.yaml': apps({ patches: [podPatch('hostPID', variable('PID'))] }),
      'apps/web.yaml': deployment('web'),
    });
    expect(found.workloads).toEqual(['shop/web refused']);
  });

  it('is unchecked when its path does not exist', async () => {
    expect((await scanned({ 'fleet.yaml': apps() })).unchecked).toEqual(['fleet.yaml: path: ./apps']);
  });

  it.each([
    ['git@example.com:team/fleet', ['shop/web'], []],
    ['https://example.com/team/other', ['default/web'], ['fleet.yaml: path: ./apps']],
  ])('asks the git remote %s whether its source is this repository', async (remote, workloads, unchecked) => {
    const fleet = [apps(), source('GitRepository', 'flux-system', { url: URL_HERE })];
    const root = repository(asText({ 'fleet.yaml': fleet, 'apps/web.yaml': deployment('web') }));
    git(root, 'remote', 'add', 'origin', remote);
    expect(await scanIn(root)).toMatchObject({ workloads, unchecked });
  });

  it.each([
    ['main', 'apps does not exist in this repository'],
    ['tenant', 'at tenant, which is not in the repository; run with --fetch'],
  ])('with a path that is not here, on the branch %s of this repository, says: %s', async (branch, reason) => {
    const fleet = [apps(), source('GitRepository', 'flux-system', { url: URL_HERE, ref: { branch } })];
    const root = repository(asText({ 'fleet.yaml': fleet }));
    git(root, 'remote', 'add', 'origin', URL_HERE);
    expect((await scanIn(root)).reasons).toContain(reason);
  });

  it("reads through an ArtifactGenerator's plain copies", async () => {
    const generator = object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'split', 'flux-system', {
      spec: {
        sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }],
        artifacts: [{ name: 'apps', copy: [{ from: '@repo/apps/**', to: '@artifact/' }] }],
      },
    });
    const fleet = [generator, apps({ path: './', sourceRef: { kind: 'ExternalArtifact', name: 'apps' } })];
    expect((await scanned({ 'fleet.yaml': fleet, 'apps/web.yaml': deployment('web') })).workloads).toEqual([
      'shop/web',
    ]);
  });
});

describe('postBuild', () => {
  it('blames the variable, and names where it is used', async () => {
    const found = await scanned({
      'fleet.yaml': from('ConfigMap'),
      'vars.yaml': configMap('vars', { PID: 'true' }),
      ...web('PID:=false'),
    });
    expect(found.errors).toEqual(['vars.yaml: PID: "true"']);
    expect(found.related).toContain(`apps/web.yaml: hostPID: ${variable('PID:=false')}`);
  });

  it.each([
    [
      'a Kustomization that had to wait as well',
      [
        fluxKustomization('settings', {
          path: './settings',
          targetNamespace: 'flux-system',
          postBuild: { substituteFrom: [{ kind: 'Secret', name: 'absent' }] },
        }),
      ],
      'settings/vars.yaml',
    ],
    ['the Kustomization itself', [], 'apps/vars.yaml'],
  ])('finds variables that %s deploys', async (_, others, file) => {
    const own = from('ConfigMap');
    own.spec.targetNamespace = 'flux-system';
    const found = await scanned({
      'fleet.yaml': [own, ...others],
      [file]: object('v1', 'ConfigMap', 'vars', undefined, { data: { PID: 'true' } }),
      ...web('PID:=false'),
    });
    expect(found).toMatchObject({ errors: [`${file}: PID: "true"`], unchecked: [] });
  });

  it('names a variable that is part of a longer text', async () => {
    const found = await scanned({
      'fleet.yaml': apps({ postBuild: { substitute: { WHAT: 'ADMIN' } } }),
      'apps/web.yaml': yaml(deployment('web')).replace(
        'image:',
        `securityContext: { capabilities: { add: ["SYS_${variable('WHAT')}"] } }\n          image:`,
      ),
    });
    expect(found.related).toContain('fleet.yaml: WHAT: ADMIN');
  });

  it('lets inline variables win over substituteFrom', async () => {
    const postBuild = { substitute: { PID: 'false' }, substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] };
    const found = await scanned({
      'fleet.yaml': [apps({ postBuild }), configMap('vars', { PID: 'true' })],
      ...web('PID'),
    });
    expect(found.result).toBe('passed');
  });

  it.each([
    [{ substitute: { OTHER: 'x' } }, 'psa/hostNamespaces'],
    [{ substituteStrategy: 'Always' }, 'psa/hostNamespaces'],
    [{ substitute: {} }, 'kube/invalid'],
  ])('with %j, a default gives %s', async (postBuild, rule) => {
    const { report } = await scanned({ 'fleet.yaml': apps({ postBuild }), ...web('PID:=true') });
    expect(report.findings).toMatchObject([{ rule, file: 'apps/web.yaml' }]);
  });

  it('leaves an object alone that switches it off', async () => {
    const off = deployment(variable('NAME'));
    off.metadata.annotations = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' };
    const found = await scanned({
      'fleet.yaml': apps({ postBuild: { substitute: { NAME: 'web' } } }),
      'apps/web.yaml': off,
    });
    expect(found.workloads).toEqual([`shop/${variable('NAME')}`]);
  });

  it.each([
    ['absent', []],
    ['encrypted', [secret('vars', { PID: encrypted(), HOST: encrypted() })]],
  ])('with an %s source, is unchecked only where a security field depends on it', async (_, held) => {
    const found = await scanned({
      'fleet.yaml': [from('Secret'), ...held],
      'apps/api.yaml': deployment('api', { hostname: variable('HOST') }),
      ...web('PID:=false'),
    });
    expect(found).toMatchObject({
      workloads: ['shop/api'],
      unchecked: ['fleet.yaml: substituteFrom:'],
      result: 'unchecked',
    });
    expect(found.reasons).toMatch(/hostPID of Deployment web \(apps\/web.yaml:\d+\)/);
    expect(found.assumptions).toContain('HOST');
  });

  it('takes the default when an absent source is optional, and says so', async () => {
    const found = await scanned({ 'fleet.yaml': from('ConfigMap', true), ...web('PID:=false') });
    expect(found.result).toBe('passed');
    expect(found.assumptions).toContain('ConfigMap flux-system/vars');
  });

  it('leaves only the HelmRelease unchecked whose security value is unknown', async () => {
    const found = await scanned({
      ...chart(),
      'fleet.yaml': { ...from('Secret'), spec: { ...from('Secret').spec, targetNamespace: undefined } },
      'apps/a.yaml': helmRelease({ values: { hostPID: variable('PID:=false') } }, 'a'),
      'apps/b.yaml': helmRelease({ values: { image: variable('IMAGE') } }, 'b'),
    });
    expect(found).toMatchObject({ workloads: ['ops/b'], unchecked: ['apps/a.yaml: values:'] });
  });
});

describe('clusters', () => {
  const bootstrap = (name, level) => ({
    [`clusters/${name}/flux-system/kustomization.yaml`]: { resources: ['sync.yaml'] },
    [`clusters/${name}/flux-system/sync.yaml`]: [
      source('GitRepository', 'flux-system', { url: URL_HERE }),
      fluxKustomization('flux-system', { path: `./clusters/${name}` }),
    ],
    [`clusters/${name}/shop.yaml`]: [namespace('shop', level), configMap('vars', { NAME: name })],
    [`clusters/${name}/apps.yaml`]: from('ConfigMap'),
  });
  const files = {
    ...bootstrap('prod', 'baseline'),
    ...bootstrap('dev', 'privileged'),
    'apps/web.yaml': deployment(`web-${variable('NAME')}`, { hostPID: true }),
  };

  it("keeps each self-managing root's Namespaces and variables to itself", async () => {
    expect(await scanned(files)).toMatchObject({ workloads: ['shop/web-dev', 'shop/web-prod refused'], unchecked: [] });
  });

  it('judges each root on the named cluster that lists its path', async () => {
    const clusters = [
      { name: 'prod', cluster: 'kubernetes@1.30', paths: ['clusters/prod'] },
      { name: 'dev', cluster: 'kubernetes@1.33', paths: ['clusters/dev'] },
    ];
    const { report } = await scanned({ ...files, '.podgate.yaml': yaml({ clusters }) });
    expect(report.workloads.map(({ cluster, name }) => `${cluster} ${name}`)).toEqual(['prod web-prod', 'dev web-dev']);
  });

  it('judges only what a PATH deploys', async () => {
    expect((await scanIn(folder(asText(files)), { paths: ['clusters/dev'] })).workloads).toEqual(['shop/web-dev']);
  });

  it('judges once what a Kustomization that patches itself deploys', async () => {
    const patch = { target: { kind: 'Kustomization' }, patch: yaml([{ op: 'add', path: '/spec/wait', value: true }]) };
    const found = await scanned({
      'fleet/sync.yaml': fluxKustomization('flux-system', { path: './fleet', patches: [patch] }),
      'fleet/web.yaml': deployment('web', {}, 'shop'),
    });
    expect(found.workloads).toEqual(['shop/web']);
  });
});
