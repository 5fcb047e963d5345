import { describe, expect, it } from 'vitest';
import { audit } from '../../../src/commands/audit.ts';
import { scan } from '../../../src/commands/scan.ts';
import { binding, namespace, psp, quote, scanFiles, stream, useRole } from '../../support/objects.ts';
import { folder, repository } from '../../support/repo.ts';
import {
  app,
  CONFINED,
  configMap,
  faultsOf,
  OPENSHIFT,
  podTemplate,
  resource,
  SAFE_POD,
} from '../operators/support.ts';

const CONFIG = { '.podgate.yaml': 'running: [pods.yaml]\n' };
const WAREHOUSE = ['depot.example.com/v1', 'Warehouse', 'north'];
const REPLICAS = ['apps/v1', 'ReplicaSet', 'app-5d8f7c9b6'];

function running(
  [apiVersion, kind, name] = [],
  template = podTemplate(undefined, { hostPID: true }),
  phase = 'Running',
) {
  const ownerReferences = kind && [{ apiVersion, kind, name, uid: 'u', controller: true }];
  const metadata = { name: `${name ?? 'bare'}-0`, namespace: 'team', ownerReferences, ...template.metadata };
  return { apiVersion: 'v1', kind: 'Pod', metadata, spec: template.spec, status: { phase } };
}

const beside = (container, spec = {}, metadata = undefined) => ({
  metadata,
  spec: { containers: [{ name: 'app' }, container], ...spec },
});
const recorded = (level, ...pods) => ({ ...CONFIG, 'ns.yaml': namespace('team', level), 'pods.yaml': stream(...pods) });
const changing = (base, head, options = {}) =>
  scan({ cwd: repository(base, head), base: 'HEAD~1', fixes: false, ...options });
const newFaults = ({ findings }) => faultsOf({ findings: findings.filter(({ status }) => status === 'new') });
const entries = ({ workloads }) => workloads.map(({ kind, name, admitted }) => `${kind}/${name} ${admitted}`).sort();

it('makes one entry for each topmost owner, and none for what will not start again', async () => {
  const set = {
    ...resource('apps/StatefulSet'),
    metadata: {
      name: 'x',
      namespace: 'team',
      ownerReferences: [{ apiVersion: WAREHOUSE[0], kind: 'Warehouse', name: 'south', uid: 'u' }],
    },
  };
  const pods = [
    running(REPLICAS),
    running(['apps/v1', 'ReplicaSet', 'app-7c9b65d8f']),
    running(['batch/v1', 'Job', 'sweep-29012345'], undefined, 'Succeeded'),
    running(['batch/v1', 'Job', 'once'], undefined, 'Succeeded'),
    running(['v1', 'Node', 'node']),
    running(['apps/v1', 'StatefulSet', 'x']),
    running(
      undefined,
      podTemplate(undefined, { ephemeralContainers: [{ name: 'debug', securityContext: { privileged: true } }] }),
    ),
  ];
  const report = await scanFiles(recorded('baseline', ...pods, set));
  expect(entries(report)).toEqual([
    'CronJob/sweep false',
    'Deployment/app false',
    'Pod/bare-0 true',
    'Warehouse/south false',
  ]);
  expect(report.findings).toHaveLength(3);
  expect(report.ledger.files).toContainEqual(expect.objectContaining({ file: 'pods.yaml', state: 'judged' }));
});

it('only warns where the scan does not hold the namespace in which the pod runs', async () => {
  const files = { ...CONFIG, 'pods.yaml': stream(running(WAREHOUSE)) };
  expect(faultsOf(await scanFiles(files))).toEqual(['warning hostNamespaces pod']);
  expect(faultsOf(await scanFiles(files, { level: 'baseline' }))).toEqual(['error hostNamespaces pod']);
});

it('refuses a file that is missing or broken', async () => {
  await expect(scanFiles(CONFIG)).rejects.toThrow('running names pods.yaml, which does not exist');
  await expect(scanFiles({ ...CONFIG, 'pods.yaml': 'kind: Pod\nspec: [\n' })).rejects.toThrow(
    /pods\.yaml:\d+: invalid YAML/,
  );
});

describe('the line that strands a pod', () => {
  const placesOf = async (base, head, options) => {
    const { findings } = await changing(base, head, options);
    return findings.filter(({ severity }) => severity === 'error').map((one) => quote({ ...base, ...head }, one));
  };

  it('is the label, or the policy version', async () => {
    expect(
      await placesOf(recorded('privileged', running(WAREHOUSE)), { 'ns.yaml': namespace('team', 'baseline') }),
    ).toEqual(['ns.yaml: pod-security.kubernetes.io/enforce: baseline']);
    const pinned = (version) => ({
      'ns.yaml': namespace('team', 'restricted', { 'pod-security.kubernetes.io/enforce-version': version }),
    });
    const pod = running(WAREHOUSE, podTemplate({ allowPrivilegeEscalation: false, ...SAFE_POD }));
    expect(await placesOf({ ...recorded('', pod), ...pinned('v1.21') }, pinned('v1.22'))).toEqual([
      'ns.yaml: pod-security.kubernetes.io/enforce-version: v1.22',
    ]);
  });

  it('is the grant, whoever creates the pod', async () => {
    const pod = running(
      WAREHOUSE,
      podTemplate(undefined, { hostPID: true }, { annotations: { 'openshift.io/scc': 'privileged' } }),
    );
    const grant = (account) => ({
      'grant.yaml': binding('system:openshift:scc:privileged', 'team', 'default').replace(
        /name: default$/m,
        `name: ${account}`,
      ),
    });
    expect(await placesOf({ ...recorded('', pod), ...grant('default') }, grant('other'), OPENSHIFT)).toEqual([
      'grant.yaml: subjects:',
    ]);
    // With no grant in sight, it runs on one of its creator's.
    expect(faultsOf(await scanFiles(recorded('privileged', pod), OPENSHIFT))).toEqual(['warning allowHostPID pod']);
  });

  it('is judged under a PATH that holds its Namespace, and under no other', async () => {
    const files = {
      ...recorded('baseline', running(WAREHOUSE)),
      'other/app.yaml': stream(app(podTemplate(), { namespace: 'other' })),
    };
    expect(entries(await scanFiles(files, { paths: ['ns.yaml'] }))).toEqual(['Warehouse/north false']);
    expect(entries(await scanFiles(files, { paths: ['other'] }))).toEqual(['Deployment/app true']);
  });
});

describe("beside the repository's own template", () => {
  const agent = {
    name: 'agent',
    securityContext: { privileged: true },
    volumeMounts: [{ name: 'host', mountPath: '/host' }],
  };
  const volumes = ['host', 'unused'].map((name) => ({ name, hostPath: { path: '/' } }));
  const own = { 'app.yaml': stream(app(podTemplate())) };

  it('adds the containers that only the copy has, with their volumes', async () => {
    const report = await scanFiles({
      ...recorded('baseline', running(REPLICAS, beside(agent, { volumes, hostPID: true }))),
      ...own,
    });
    expect(faultsOf(report)).toEqual(['error hostPathVolumes pod', 'error privileged agent']);
    expect(report.findings[0]).toMatchObject({
      file: 'app.yaml',
      related: expect.arrayContaining([expect.objectContaining({ file: 'pods.yaml' })]),
    });
  });

  it('leaves out a container, an injector or a workload that the change removes', async () => {
    const tighter = { 'ns.yaml': namespace('team', 'baseline') };
    const base = {
      ...recorded('privileged', running(REPLICAS, beside(agent))),
      'app.yaml': stream(app(beside(agent))),
    };
    expect(await changing(base, { ...tighter, ...own })).toMatchObject({ findings: [] });
    expect(await changing(base, { ...tighter, 'app.yaml': null })).toMatchObject({ findings: [], workloads: [] });
    const meshed = {
      ...recorded('', running(REPLICAS, beside({ ...agent, name: 'istio-init' }))),
      ...own,
      'ns.yaml': namespace('team', 'privileged', { 'istio-injection': 'enabled' }),
    };
    expect(await changing(meshed, tighter)).toMatchObject({ findings: [] });
  });

  it("believes the copy over a guess at an injector's mode, and the scan over the copy", async () => {
    const files = (name) => ({
      ...recorded(
        '',
        running(
          REPLICAS,
          beside({ name, securityContext: { capabilities: { add: name === 'istio-init' ? ['NET_ADMIN'] : [] } } }),
        ),
      ),
      ...own,
      'ns.yaml': namespace('team', 'baseline', { 'istio-injection': 'enabled' }),
    });
    expect(faultsOf(await scanFiles(files('istio-validation')))).toEqual([]);
    expect(faultsOf(await scanFiles(files('istio-init')))).toEqual(['error capabilities_baseline istio-init']);
    expect(
      faultsOf(
        await scanFiles({
          ...files('istio-init'),
          'mesh.yaml': stream(resource('install.istio.io/IstioOperator', { profile: 'ambient' })),
        }),
      ),
    ).toEqual([]);
  });

  it("knows an operator's pods by their names", async () => {
    const pod = running(['apps/v1', 'StatefulSet', 'prometheus-x'], {
      spec: { hostNetwork: true, containers: [{ name: 'prometheus' }] },
    });
    const report = await scanFiles({
      ...recorded('baseline', pod),
      'a.yaml': stream(resource('monitoring.coreos.com/Prometheus', {})),
    });
    expect(entries(report)).toEqual(['Prometheus/x true']);
    const lookalike = running(['apps/v1', 'StatefulSet', 'prometheus-x-v2']);
    const both = await scanFiles({
      ...recorded('baseline', lookalike),
      'a.yaml': stream(resource('monitoring.coreos.com/Prometheus', {})),
    });
    expect(entries(both)).toEqual(['Prometheus/x true', 'StatefulSet/prometheus-x-v2 false']);
  });

  it('only warns where the change edits a resource that has no model', async () => {
    const warehouse = (hostPID) => ({
      'a.yaml': stream(resource('depot.example.com/Warehouse', { podTemplate: { hostPID } }, { name: 'north' })),
    });
    const report = await changing(
      { ...recorded('privileged', running(WAREHOUSE)), ...warehouse(true) },
      { 'ns.yaml': namespace('team', 'baseline'), ...warehouse(false) },
    );
    expect(newFaults(report)).toContain('warning hostNamespaces pod');
    expect(report.summary.errors).toBe(0);
  });
});

describe('what a policy filled in', () => {
  it('is not taken for a fixed id on OpenShift', async () => {
    const securityContext = {
      fsGroup: 1000620000,
      seLinuxOptions: { level: 's0:c25,c10' },
      seccompProfile: SAFE_POD.seccompProfile,
    };
    const template = (name) =>
      podTemplate(
        { ...CONFINED, runAsUser: 1000620000, runAsNonRoot: true },
        { securityContext },
        { annotations: { 'openshift.io/scc': name } },
      );
    for (const name of ['restricted-v2', 'not-in-the-scan'])
      expect(await scanFiles(recorded('restricted', running(REPLICAS, template(name))), OPENSHIFT)).toMatchObject({
        findings: [],
        workloads: [{ admitted: true }],
      });
  });

  const ranged = (min, more) =>
    psp('own', { runAsUser: { rule: 'MustRunAs', ranges: [{ min, max: min + 999 }] }, ...more });
  const policies = (policy) => ({
    'psp.yaml': stream(policy, useRole('own', 'own'), binding('own', 'team')).replace('- secret', '- "*"'),
  });
  const pod = (context) => running(REPLICAS, podTemplate(context, {}, { annotations: { 'kubernetes.io/psp': 'own' } }));
  const OLD = { clusters: ['kubernetes@1.24'] };

  it("follows a PSP's new range, which strands only a user that was asked for", async () => {
    const moved = (runAsUser) =>
      changing({ ...recorded('baseline', pod({ runAsUser })), ...policies(ranged(1000)) }, policies(ranged(5000)), OLD);
    expect(newFaults(await moved(1000)).filter((one) => !one.includes('loosened'))).toEqual([]);
    expect(newFaults(await moved(1500))).toContain('error runAsUser app');
  });

  it('is uncertain once no PSP fills it in', async () => {
    const policy = psp('own', { requiredDropCapabilities: ['ALL'] });
    const files = { ...recorded('restricted', pod({ ...CONFINED, runAsNonRoot: true })), ...policies(policy) };
    const { findings } = await scanFiles(files, { clusters: ['kubernetes@1.25'] });
    expect(findings.find(({ rule }) => rule === 'psa/capabilities_restricted')).toMatchObject({
      severity: 'warning',
      message: expect.stringContaining('PSP "own" filled that in'),
    });
  });
});

describe('a change that hides a refusal', () => {
  const loosenings = ({ findings }) =>
    findings.map(({ rule, message }) => (rule === 'policy/loosened' ? message.replace('this change ', '') : rule));

  it('is told from a record that is only refreshed', async () => {
    const base = recorded('privileged', running(WAREHOUSE));
    const refreshed = { 'pods.yaml': stream(running(WAREHOUSE, podTemplate({ runAsUser: 1000 }))) };
    expect(loosenings(await changing(base, refreshed))).toEqual([]);
    expect(loosenings(await changing(base, { ...refreshed, 'ns.yaml': namespace('team', 'baseline') }))).toEqual([
      'edits pods.yaml, which hides the refusal of Warehouse/team/north',
    ]);
  });

  const clusters = [{ name: 'a' }, { name: 'b' }];
  const workload = { group: 'keda.sh', kind: 'ScaledJob', template: 'spec.decoy' };
  it.each([
    [{ running: ['pods.yaml'] }, {}, 'stops judging the running pods in pods.yaml'],
    [
      { running: ['pods.yaml'], clusters },
      { running: ['pods.yaml'], clusters: [clusters[0], { name: 'b', running: [] }] },
      'stops judging the running pods',
    ],
    [{}, { addons: { istio: { cni: true } } }, 'edits addons.istio'],
    [{ features: 'error' }, {}, 'relaxes features to warning'],
    [{}, { workloads: [workload] }, "replaces podgate's model of ScaledJob.keda.sh"],
    [{}, { mirrors: ['https://user:secret@example.com/a'] }, 'takes https://'],
    [
      { argoClusters: [{ name: 'a', labels: { env: 'prod' } }] },
      { argoClusters: [{ name: 'a' }] },
      'edits or drops Argo CD\'s cluster "a"',
    ],
    [{}, { helmfile: { environments: ['dev'] } }, 'narrows the helmfile environments'],
    [{ dockerfiles: [{ image: 'app', path: 'pods.yaml' }] }, {}, 'alters which Dockerfile builds app'],
    [
      { clusters, charts: [{ path: 'c' }] },
      { clusters, charts: [{ path: 'c', clusters: ['a'] }] },
      'stops judging c on b',
    ],
    [
      { features: 'ignore', workloads: [workload] },
      {
        running: ['pods.yaml'],
        argoClusters: [{ name: 'a' }],
        workloads: [{ ...workload, template: ['spec.decoy', 'spec.more'] }],
      },
      undefined,
    ],
  ])('is reported for the configuration: %j to %j', async (before, after, what) => {
    const files = { 'pods.yaml': '', 'c/Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0\n' };
    const found = loosenings(
      await changing({ ...files, '.podgate.yaml': JSON.stringify(before) }, { '.podgate.yaml': JSON.stringify(after) }),
    );
    expect(found).toEqual(what ? [expect.stringContaining(what)] : []);
    expect(found.join()).not.toContain('secret');
  });
});

it("advises an audit from operators' pods, injected containers and what runs", async () => {
  const advice = async (files) =>
    (await audit({ cwd: folder({ 'ns.yaml': namespace('team', 'privileged'), ...files }), fixes: false })).audit
      .namespaces[0];
  const hardened = podTemplate(CONFINED, { securityContext: SAFE_POD });
  const argo = { 'a.yaml': stream(app(hardened), resource('argoproj.io/ArgoCD', {})) };
  const ofArgo = (template) => recorded('privileged', running(['argoproj.io/v1', 'ArgoCD', 'x'], template));
  expect(await advice({ 'a.yaml': stream(resource('monitoring.coreos.com/Prometheus', {})) })).toMatchObject({
    strictest: 'baseline',
    unseen: { count: 0 },
  });
  expect(
    await advice({
      'a.yaml': stream(app({ ...hardened, metadata: { annotations: { 'linkerd.io/inject': 'enabled' } } })),
    }),
  ).toMatchObject({ strictest: 'privileged' });
  expect(await advice(argo)).toMatchObject({ strictest: 'privileged', unseen: { count: 1 } });
  expect(await advice({ ...argo, ...ofArgo(podTemplate()) })).toMatchObject({
    strictest: 'baseline',
    blockedBy: { workloads: ['ArgoCD/team/x'] },
  });
});

it.each([
  [
    'a setting',
    { 'flags/a.yaml': stream(configMap('feature-flags', { 'set-security-context': 'false' }, 'tekton-pipelines')) },
  ],
  [
    'a pool',
    {
      'pool/a.yaml': stream(
        resource(
          'kafka.strimzi.io/KafkaNodePool',
          { template: { kafkaContainer: { securityContext: { privileged: true } } } },
          { labels: { 'strimzi.io/cluster': 'x' } },
        ),
      ),
    },
  ],
  ['a record', { 'pods.yaml': stream(running(REPLICAS, beside({ name: 'agent' }))) }],
  ['the configuration', { '.podgate.yaml': 'running: [pods.yaml]\naddons: { prometheus: { version: "0.50" } }\n' }],
])('finds with --changed-only what a change of %s does to another unit', async (_, change) => {
  const kafka = { template: { pod: { securityContext: SAFE_POD }, kafkaContainer: { securityContext: CONFINED } } };
  const objects = {
    flags: [configMap('feature-flags', { 'set-security-context': 'true' }, 'tekton-pipelines')],
    pool: [resource('kafka.strimzi.io/KafkaNodePool', {}, { labels: { 'strimzi.io/cluster': 'x' } })],
    apps: [
      resource('tekton.dev/Task', { steps: [{ securityContext: CONFINED }] }),
      resource('kafka.strimzi.io/Kafka', { kafka }),
      resource('monitoring.coreos.com/Prometheus', { securityContext: SAFE_POD }),
      app(podTemplate(CONFINED, { securityContext: SAFE_POD })),
    ],
  };
  const files = Object.entries(objects).flatMap(([name, own]) => [
    [`${name}/kustomization.yaml`, 'resources: [a.yaml]\n'],
    [`${name}/a.yaml`, stream(...own)],
  ]);
  const cwd = repository(
    { ...recorded('restricted', running(REPLICAS, podTemplate())), ...Object.fromEntries(files) },
    change,
  );
  const [whole, partial] = await Promise.all(
    [false, true].map((changedOnly) => scan({ cwd, base: 'HEAD~1', fixes: false, changedOnly })),
  );
  expect(whole.summary.errors).toBeGreaterThan(0);
  expect(newFaults(partial)).toEqual(newFaults(whole));
});
