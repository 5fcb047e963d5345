import { describe, expect, it } from 'vitest';
import { scanFiles } from '../../support/objects.ts';
import { app, CONFINED, faults, filesOf, finalPods, installed, podTemplate, resource, SAFE_POD } from './support.ts';

describe('a kind that needs the node', () => {
  it.each([
    ['ceph.rook.io/CephCluster', {}, ['error hostPathVolumes pod', 'error privileged osd']],
    ['ceph.rook.io/CephCluster', { external: { enable: true } }, []],
    ['datadoghq.com/DatadogAgent', {}, ['error hostPathVolumes pod']],
  ])('%s with %j', async (type, spec, expected) => {
    expect(await faults('baseline', [resource(type, spec)])).toEqual(expected);
    expect(await faults('privileged', [resource(type, spec)])).toEqual([]);
  });
});

it.each([
  [1, { image: 'db:1', replicas: 3 }],
  [1, { nodes: [{ replicas: 3, resources: { requests: { cpu: 1 } } }] }],
  [0, { replicas: 3, partitions: 12 }],
  [0, { image: 'db:1', interval: '1h' }],
])('counts %i unknown resource as not judged for %j', async (count, spec) => {
  const files = filesOf('restricted', [resource('db.example.com/Ledger', spec)]);
  const built = { ...files, 'kustomization.yaml': 'resources: [a.yaml]' };
  for (const one of [files, built]) expect((await scanFiles(one)).notJudged).toHaveLength(count);
});

describe('a run-time parameter', () => {
  const flow = (securityContext) =>
    resource('argoproj.io/Workflow', {
      entrypoint: 'a',
      securityContext: SAFE_POD,
      templates: [{ name: 'a', container: { image: 'a', securityContext: { ...CONFINED, ...securityContext } } }],
    });
  const config = { addons: { 'argo-workflows': { executor: CONFINED, mainContainer: {}, workflowDefaults: {} } } };
  const P = '{{inputs.parameters.x}}';

  it.each([
    [{ runAsUser: P, seccompProfile: { type: P } }, []],
    [{ allowPrivilegeEscalation: P }, ['warning allowPrivilegeEscalation main']],
    [{ capabilities: { drop: ['ALL'], add: [P, 'SYS_ADMIN'] } }, ['error capabilities_restricted main']],
  ])('of Argo is unknown in %j', async (context, expected) => {
    expect(await faults('restricted', [flow(context)], { config })).toEqual(expected);
    expect((await scanFiles(filesOf('restricted', [flow(context)], config))).notJudged).toHaveLength(1);
  });

  it('of Tekton is unknown only where Tekton substitutes it', async () => {
    const run = (securityContext) =>
      resource('tekton.dev/TaskRun', { podTemplate: { securityContext }, taskSpec: { steps: [{ name: 'a' }] } });
    expect(await faults('baseline', [run({ seccompProfile: { type: '$(params.x)' } })])).toEqual([]);
    expect(await faults('baseline', [run({ runAsUser: '$(params.x)' })])).toEqual(['error invalid pod']);
  });
});

describe("cert-manager's solver", () => {
  const issuer = (...solvers) => resource('cert-manager.io/Issuer', { acme: { solvers } });
  const plain = { http01: { ingress: {} } };
  const asRoot = { http01: { ingress: { podTemplate: { spec: { securityContext: { ...SAFE_POD, runAsUser: 0 } } } } } };
  const certificate = (name) => resource('cert-manager.io/Certificate', { issuerRef: { name: 'x' }, dnsNames: [name] });

  it.each([
    ['a.old.example', 'error'],
    ['new.example', 'warning'],
    ['best.old.example', 'warning'],
  ])('with a selector, for %s, gives a(n) %s', async (name, severity) => {
    const solvers = issuer(
      { ...asRoot, selector: { dnsZones: ['old.example'] } },
      { ...plain, selector: { dnsNames: ['best.old.example'] } },
    );
    const found = await faults('restricted', [solvers, certificate(name)]);
    expect(found.filter((one) => one.includes('runAsUser'))).toEqual([`${severity} runAsUser pod`]);
  });

  it.each([
    ['https://charts.jetstack.io', 2],
    ['https://charts.bitnami.com/bitnami', 0],
  ])('takes its version from a chart of %s only if that is its own', async (repoURL, count) => {
    const source = { repoURL, chart: 'cert-manager', targetRevision: '1.4.5' };
    expect(await faults('restricted', [issuer(plain), resource('argoproj.io/Application', { source })])).toHaveLength(
      count,
    );
  });
});

describe("Datadog's injector", () => {
  const labelled = (labels) => app(podTemplate(undefined, {}, { labels }));
  const ON = { 'admission.datadoghq.com/enabled': 'true' };
  const mode = (value) => ({ ...ON, 'admission.datadoghq.com/config.mode': value });
  const release = (admissionController) =>
    resource('helm.toolkit.fluxcd.io/HelmRelease', {
      chart: { spec: { chart: 'datadog' } },
      targetNamespace: 'system',
      values: { clusterAgent: { admissionController } },
    });

  it.each([
    ['error', [labelled(mode('socket'))]],
    ['warning', [labelled(ON)]],
    ['error', [labelled(ON), release({})]],
    ['error', [labelled({}), release({ mutateUnlabelled: true })]],
    [undefined, [labelled(mode('hostip')), release({})]],
    [undefined, [labelled(ON), release({ configMode: 'service' })]],
    [undefined, [labelled({}), release({})]],
  ])('gives %s in case %#', async (severity, objects) => {
    expect(await faults('baseline', objects)).toEqual(severity ? [`${severity} hostPathVolumes pod`] : []);
  });
});

it("gives Vault's agent the pod's user under AGENT_INJECT_RUN_AS_SAME_USER", async () => {
  const annotations = { 'vault.hashicorp.com/agent-inject': 'true' };
  const pod = app(podTemplate({ runAsUser: 1000 }, {}, { annotations }));
  const users = async (env) => {
    const [{ containers }] = await finalPods(
      filesOf('baseline', [pod, installed('hashicorp/vault-k8s:1.7.0', { env })]),
    );
    return containers.map(({ securityContext }) => securityContext.runAsUser);
  };
  expect(await users([])).toEqual([1000, 100]);
  expect(await users([{ name: 'AGENT_INJECT_RUN_AS_SAME_USER', value: 'true' }])).toEqual([1000, 1000]);
});
