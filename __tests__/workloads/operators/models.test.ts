import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { namespace, scanFiles, stream } from '../../support/objects.ts';
import {
  CONFINED,
  configMap,
  faults,
  faultsOf,
  filesOf,
  finalPods,
  installed,
  namesIn,
  OPENSHIFT,
  podTemplate,
  resource,
  SAFE_POD,
} from './support.ts';

const PRIVILEGED = podTemplate({ privileged: true });
const nest = (path, value) =>
  path.split('.').reduceRight((inner, key) => (key === '0' ? [inner] : { [key]: inner }), value);

it.each([
  ['keda.sh/ScaledJob', 'jobTargetRef.template'],
  ['apps.kruise.io/CloneSet', 'template'],
  ['apps.kruise.io/StatefulSet', 'template'],
  ['apps.kruise.io/AdvancedCronJob', 'template.broadcastJobTemplate.spec.template'],
  ['apps.kruise.io/UnitedDeployment', 'template.advancedStatefulSetTemplate.spec.template'],
  ['ray.io/RayService', 'rayClusterConfig.headGroupSpec.template'],
  ['ray.io/RayCronJob', 'jobTemplate.submitterPodTemplate'],
  ['kubeflow.org/TFJob', 'tfReplicaSpecs.Worker.template'],
  ['trainer.kubeflow.org/TrainingRuntime', 'template.spec.replicatedJobs.0.template.spec.template'],
  ['jobset.x-k8s.io/JobSet', 'replicatedJobs.0.template.spec.template'],
  ['leaderworkerset.x-k8s.io/LeaderWorkerSet', 'leaderWorkerTemplate.workerTemplate'],
  ['batch.volcano.sh/CronJob', 'jobTemplate.spec.tasks.0.template'],
  ['sparkoperator.k8s.io/ScheduledSparkApplication', 'template.executor.template'],
  ['agones.dev/Fleet', 'template.spec.template'],
  ['flink.apache.org/FlinkDeployment', 'taskManager.podTemplate'],
  ['argoproj.io/AnalysisTemplate', 'metrics.0.provider.job.spec.template'],
  ['argoproj.io/Experiment', 'templates.0.template'],
  ['actions.summerwind.dev/RunnerSet', 'template'],
  ['actions.github.com/AutoscalingRunnerSet', 'template'],
  ['temporal.io/WorkerDeployment', 'template'],
  ['sources.knative.dev/ContainerSource', 'template'],
  ['logstash.k8s.elastic.co/Logstash', 'podTemplate'],
  ['grafana.integreatly.org/Grafana', 'deployment.spec.template'],
])('judges the template of %s', async (type, path) => {
  const files = filesOf('baseline', [resource(type, nest(path, PRIVILEGED))]);
  const { workloads, findings } = await scanFiles(files);
  expect(workloads).toMatchObject([{ kind: type.split('/')[1], namespace: 'team', name: 'x', admitted: false }]);
  expect(findings.map(({ severity, line }) => `${severity} ${files['a.yaml'].split('\n')[line - 1].trim()}`)).toEqual([
    'error privileged: true',
  ]);
});

it('counts only what is written in a template that the operator completes', async () => {
  const report = await scanFiles(
    filesOf('restricted', [
      resource('grafana.integreatly.org/Grafana', { deployment: { spec: { template: podTemplate() } } }),
    ]),
  );
  expect(report).toMatchObject({ findings: [], ledger: { objects: [{ kind: 'Grafana', code: 'operator-pods' }] } });
});

it('only warns of a cluster-wide template, whose namespace is not known', async () => {
  const template = resource(
    'argoproj.io/ClusterAnalysisTemplate',
    nest('metrics.0.provider.job.spec.template', PRIVILEGED),
  );
  expect(await faults('privileged', [template])).toEqual(['warning privileged app']);
});

describe('the containers of each operator', () => {
  const step = { name: 'a', image: 'a', script: 'true', workingDir: 'src' };
  it.each([
    [
      'monitoring.coreos.com/Prometheus',
      { thanos: {}, containers: [{ name: 'own' }] },
      ['init-config-reloader | prometheus config-reloader thanos-sidecar own'],
    ],
    ['monitoring.coreos.com/ThanosRuler', { ruleSelector: {} }, [' | thanos-ruler config-reloader']],
    ['postgresql.cnpg.io/Cluster', {}, ['bootstrap-controller | postgres', 'bootstrap-controller | initdb']],
    [
      'argoproj.io/Workflow',
      { templates: [{ script: {}, sidecars: [{ name: 's' }] }, { resource: {} }, { dag: {} }] },
      ['init | wait main s', 'init | main'],
    ],
    [
      'tekton.dev/Task',
      { steps: [step, {}], sidecars: [{ name: 's' }] },
      ['prepare place-scripts working-dir-initializer | step-a step-unnamed-1 sidecar-s'],
    ],
    [
      'kafka.strimzi.io/Kafka',
      { kafka: { rack: { topologyKey: 'zone' } }, entityOperator: { userOperator: {} } },
      ['kafka-init | kafka', ' | user-operator'],
    ],
    [
      'kibana.k8s.elastic.co/Kibana',
      { secureSettings: [{}] },
      ['elastic-internal-init elastic-internal-init-keystore | kibana'],
    ],
    [
      'opentelemetry.io/OpenTelemetryCollector',
      { targetAllocator: { enabled: true } },
      [' | otc-container', ' | ta-container'],
    ],
    ['opentelemetry.io/OpenTelemetryCollector', { mode: 'sidecar' }, []],
    [
      'serving.knative.dev/Service',
      { template: { spec: { containers: [{}, {}] } } },
      [' | user-container-0 user-container-1 queue-proxy'],
    ],
    [
      'rabbitmq.com/RabbitmqCluster',
      { secretBackend: { vault: { defaultUserPath: 'p' } } },
      ['setup-container | rabbitmq default-user-credential-updater'],
    ],
    ['volsync.backube/ReplicationSource', { rsyncTLS: {} }, [' | rsync-tls']],
    ['cert-manager.io/Issuer', { acme: { solvers: [{ http01: { ingress: {} } }, { dns01: {} }] } }, [' | acmesolver']],
    [
      'ray.io/RayCluster',
      {
        enableInTreeAutoscaling: true,
        headGroupSpec: { template: podTemplate() },
        workerGroupSpecs: [{ template: podTemplate() }],
      },
      [' | app autoscaler', 'wait-gcs-ready | app'],
    ],
    ['gateway.networking.k8s.io/Gateway', { gatewayClassName: 'istio' }, [' | istio-proxy']],
    ['gateway.networking.k8s.io/Gateway', { gatewayClassName: 'cilium' }, []],
  ])('%s', async (type, spec, names) => {
    expect((await finalPods(filesOf('privileged', [resource(type, spec)]))).map(namesIn)).toEqual(names);
  });
});

describe('Prometheus', () => {
  const prometheus = (spec) => resource('monitoring.coreos.com/Prometheus', { securityContext: SAFE_POD, ...spec });

  it('makes host ports of its own ports, unless it listens locally', async () => {
    const ports = ['config-reloader', 'init-config-reloader', 'prometheus'].map((name) => `error hostPorts ${name}`);
    expect(await faults('baseline', [prometheus({ hostNetwork: true })])).toEqual([
      'error hostNamespaces pod',
      ...ports,
    ]);
    expect(await faults('baseline', [prometheus({ hostNetwork: true, listenLocal: true })])).toEqual([
      'error hostNamespaces pod',
    ]);
  });

  it("takes the version from the operator's Deployment before the configuration", async () => {
    const config = { addons: { prometheus: { version: '0.54.1' } } };
    const recent = installed('quay.io/prometheus-operator/prometheus-operator:v0.80.0@sha256:00');
    expect(await faults('restricted', [prometheus()], { config })).toContain(
      'error capabilities_restricted prometheus',
    );
    expect(await faults('restricted', [prometheus(), recent], { config })).toEqual([]);
  });

  it('tells of a field that its pod context cannot hold', async () => {
    const misplaced = prometheus({ securityContext: { readOnlyRootFilesystem: true } });
    expect(await faults('baseline', [misplaced])).toEqual(['warning misplaced-field pod']);
  });
});

describe('CloudNativePG', () => {
  const cluster = (spec, metadata) => resource('postgresql.cnpg.io/Cluster', spec, metadata);

  it('loses its dropped capabilities to a written list, and sets no user on OpenShift', async () => {
    const found = await faults('restricted', [
      cluster({ securityContext: { capabilities: { add: ['NET_BIND_SERVICE'] } } }),
    ]);
    expect(found).toEqual(
      ['bootstrap-controller', 'initdb', 'postgres'].map((name) => `error capabilities_restricted ${name}`),
    );
    expect(await faults(undefined, [cluster({ podSecurityContext: { runAsUser: 26 } })], OPENSHIFT)).toEqual([]);
  });

  it('follows a pod patch', async () => {
    const patch = JSON.stringify([
      { op: 'add', path: '/spec/hostPID', value: true },
      { op: 'move', path: '/metadata/x' },
    ]);
    expect(await faults('baseline', [cluster({}, { annotations: { 'cnpg.io/podPatch': patch } })])).toEqual([
      'error hostNamespaces pod',
    ]);
  });
});

describe('Argo Workflows', () => {
  const main = { name: 'main', container: { image: 'a', securityContext: CONFINED } };
  const workflow = (spec) =>
    resource('argoproj.io/Workflow', { entrypoint: 'main', securityContext: SAFE_POD, templates: [main], ...spec });
  const executor = { executor: { securityContext: CONFINED } };
  const configured = configMap('argo-workflow-controller-configmap', { config: stringify(executor) });

  it('warns while the executor is unknown, and is quiet once it is configured', async () => {
    const { findings, workloads } = await scanFiles(filesOf('restricted', [workflow()]));
    expect(new Set(findings.map(({ severity }) => severity))).toEqual(new Set(['warning']));
    expect(findings[0].message).toContain('addons.argo-workflows.executor');
    expect(workloads).toMatchObject([{ admitted: true, psa: { allowed: true } }]);
    expect(await faults('restricted', [workflow(), configured])).toEqual([]);
  });

  it("lets a template's context replace the workflow's, and a patch reach wait", async () => {
    const replaced = workflow({ templates: [{ ...main, securityContext: { runAsNonRoot: true } }] });
    expect(await faults('restricted', [replaced, configured])).toContain('error seccompProfile_restricted main');
    const patch = {
      containers: [
        {
          name: 'wait',
          securityContext: { runAsUser: 0 },
          resources: { limits: { cpu: '{{inputs.parameters.cpu}}' } },
        },
      ],
    };
    expect(await faults('restricted', [workflow({ podSpecPatch: JSON.stringify(patch) }), configured])).toContain(
      'error runAsUser wait',
    );
    expect(
      await faults('baseline', [workflow({ hostNetwork: true, podSpecPatch: '{{inputs.parameters.patch}}' })]),
    ).toEqual(['warning hostNamespaces pod']);
  });

  it('gives a pod only the volumes that it mounts, and only to templates that can be reached', async () => {
    const volumes = [{ name: 'host', hostPath: { path: '/' } }];
    const mounting = { name: 'other', container: { volumeMounts: [{ name: 'host', mountPath: '/host' }] } };
    expect(await faults('baseline', [workflow({ volumes, templates: [main, mounting] })])).toEqual([]);
    expect(await faults('baseline', [workflow({ volumes, templates: [main, mounting], onExit: 'other' })])).toEqual([
      'error hostPathVolumes pod',
    ]);
  });

  it("runs a referenced template under its caller's spec, and tells a shared fault once", async () => {
    const library = resource('argoproj.io/ClusterWorkflowTemplate', { templates: [main] }, { name: 'library' });
    const steps = [[{ templateRef: { name: 'library', template: 'main', clusterScope: true } }, { template: 'own' }]];
    const caller = workflow({
      hostNetwork: true,
      templates: [
        { name: 'main', steps },
        { ...main, name: 'own' },
      ],
    });
    expect(await finalPods(filesOf('privileged', [caller, library]))).toMatchObject([
      { hostNetwork: true },
      { hostNetwork: true },
      {},
    ]);
    expect(await faults('baseline', [caller, library])).toEqual(['error hostNamespaces pod']);
  });

  it("mounts the node's Docker socket up to 3.2", async () => {
    const under = (version) =>
      faults('baseline', [workflow()], { config: { addons: { 'argo-workflows': { version } } } });
    expect([await under('3.2.11'), await under('3.3.0')]).toEqual([['error hostPathVolumes pod'], []]);
  });

  it("counts the controller's own grants, and only warns while its account is unknown", async () => {
    const root = workflow({ securityContext: { runAsUser: 0 } });
    const controller = installed('quay.io/argoproj/workflow-controller:v3.7.0');
    const grant = {
      ...resource('rbac.authorization.k8s.io/RoleBinding'),
      roleRef: { kind: 'ClusterRole', name: 'system:openshift:scc:anyuid' },
      subjects: [{ kind: 'ServiceAccount', name: 'operator', namespace: 'system' }],
    };
    const onWorkflow = async (objects) =>
      new Set((await faults(undefined, objects, { ...OPENSHIFT, engines: ['scc'] })).map((one) => one.split(' ')[0]));
    expect(await onWorkflow([root])).toEqual(new Set(['warning']));
    expect(await onWorkflow([root, controller])).toEqual(new Set(['error']));
    expect(await onWorkflow([root, controller, configured, grant])).toEqual(new Set());
  });
});

describe('Tekton', () => {
  const flags = configMap('feature-flags', { 'set-security-context': 'true' }, 'tekton-pipelines');
  const task = resource('tekton.dev/Task', { stepTemplate: { securityContext: CONFINED }, steps: [{ name: 'a' }] });

  it('asks nothing of a Task that only a run can give, and sidecars inherit nothing', async () => {
    expect(await faults('restricted', [task, flags])).toEqual([]);
    const withSidecar = { ...task, spec: { ...task.spec, sidecars: [{ name: 's' }] } };
    expect(await faults('restricted', [withSidecar, flags])).toEqual([
      'error allowPrivilegeEscalation sidecar-s',
      'error capabilities_restricted sidecar-s',
    ]);
  });

  it("gives each task of a run the nearest pod context whole, else the cluster's default", async () => {
    const defaults = configMap(
      'config-defaults',
      { 'default-pod-template': stringify({ securityContext: SAFE_POD }) },
      'tekton-pipelines',
    );
    const run = (more) =>
      resource('tekton.dev/PipelineRun', { pipelineSpec: { tasks: [{ name: 't', taskRef: { name: 'x' } }] }, ...more });
    expect(await faults('restricted', [task, flags, defaults, run()])).toEqual([]);
    const taskRunSpecs = [{ pipelineTaskName: 't', podTemplate: { securityContext: { runAsNonRoot: true } } }];
    expect(await faults('restricted', [task, flags, defaults, run({ taskRunSpecs })])).toEqual([
      'error seccompProfile_restricted step-a',
    ]);
  });

  it("does not take another program's feature-flags for Tekton's", async () => {
    expect(await faults('restricted', [task, configMap('feature-flags', { beta: 'on' })])).toEqual([
      'warning allowPrivilegeEscalation prepare',
      'warning capabilities_restricted prepare',
    ]);
  });

  it('says that a task which is fetched at run time was not seen', async () => {
    const run = resource('tekton.dev/TaskRun', { taskRef: { resolver: 'git' }, podTemplate: { hostNetwork: true } });
    const report = await scanFiles(filesOf('baseline', [run]));
    expect(faultsOf(report)).toEqual(['error hostNamespaces pod']);
    expect(report.ledger.objects).toMatchObject([{ kind: 'TaskRun', code: 'operator-pods' }]);
  });
});

it("reads Strimzi's provider from its Deployment, and lets a written context replace it", async () => {
  const operator = (env) => installed('quay.io/strimzi/operator:0.48.0', { env });
  const restricted = operator([{ name: 'STRIMZI_POD_SECURITY_PROVIDER_CLASS', value: 'Restricted' }]);
  const connect = (template) => resource('kafka.strimzi.io/KafkaConnect', { template });
  expect(await faults('restricted', [connect(), restricted])).toEqual([]);
  expect(await faults('restricted', [connect(), operator()])).toContain('error runAsNonRoot x-connect');
  expect(await faults('restricted', [connect({ connectContainer: { securityContext: SAFE_POD } })])).toEqual([
    'error allowPrivilegeEscalation x-connect',
    'error capabilities_restricted x-connect',
  ]);
});

it("warns where ECK's unknown version matters, and names it", async () => {
  const search = resource('elasticsearch.k8s.elastic.co/Elasticsearch', {
    version: '8.15.0',
    nodeSets: [{ name: 'n' }],
  });
  const { findings } = await scanFiles(filesOf('restricted', [search]));
  expect(findings.map(({ severity, message }) => [severity, message.includes('addons.eck.version')])).toEqual(
    Array(3).fill(['warning', true]),
  );
  expect(await faults('restricted', [search], { config: { addons: { eck: { version: '3.4.0' } } } })).toEqual([]);
  expect(await faults('restricted', [search, installed('docker.elastic.co/eck/eck-operator:3.0.0')])).toContain(
    'error seccompProfile_restricted elasticsearch',
  );
});

it('lets Knative drop capabilities only where none are written', async () => {
  const features = configMap('config-features', { 'secure-pod-defaults': 'enabled' }, 'knative-serving');
  const service = resource('serving.knative.dev/Service', { template: podTemplate({ capabilities: {} }) });
  expect(await faults('restricted', [service, features])).toEqual(['error capabilities_restricted app']);
});

it("refuses RabbitMQ's fixed user on OpenShift, until an empty context removes it", async () => {
  const rabbit = (spec) =>
    resource('rabbitmq.com/RabbitmqCluster', { override: { statefulSet: { spec: { template: { spec } } } } });
  expect(await faults(undefined, [rabbit()], OPENSHIFT)).toEqual(['error fsGroup pod', 'error runAsUser pod']);
  expect(await faults(undefined, [rabbit({ securityContext: {} })], OPENSHIFT)).toEqual([]);
  expect(await faults('baseline', [rabbit({ hostPID: true })])).toEqual(['warning hostNamespaces pod']);
  expect(
    await faults('baseline', [rabbit({ hostPID: true })], { config: { addons: { rabbitmq: { version: '2.22.3' } } } }),
  ).toEqual([]);
});

it("makes VolSync's movers root where the Namespace says so", async () => {
  const source = resource('volsync.backube/ReplicationSource', { restic: { moverSecurityContext: SAFE_POD } });
  const home = (level) => `${namespace('team', level)}  annotations: { volsync.backube/privileged-movers: "True" }\n`;
  expect(await faults('restricted', [source])).toEqual([]);
  const report = await scanFiles({ 'a.yaml': stream(home('restricted'), source) });
  expect(report.findings.find(({ rule }) => rule === 'psa/runAsUser').related).toContainEqual(
    expect.objectContaining({ line: 7 }),
  );
  expect(
    (await scanFiles({ 'a.yaml': stream(home(), source) }, { ...OPENSHIFT, engines: ['scc'] })).workloads,
  ).toMatchObject([{ admitted: true }]);
});

it("judges a ClusterIssuer's solver beside each Certificate", async () => {
  const solver = { http01: { ingress: { podTemplate: { spec: { securityContext: { runAsUser: 1000 } } } } } };
  const issuer = resource('cert-manager.io/ClusterIssuer', { acme: { solvers: [solver] } }, { namespace: undefined });
  const certificate = resource('cert-manager.io/Certificate', { issuerRef: { kind: 'ClusterIssuer', name: 'x' } });
  expect(await faults('restricted', [issuer])).toEqual([]);
  expect(await faults('restricted', [issuer, certificate])).toEqual([
    'error runAsNonRoot acmesolver',
    'error seccompProfile_restricted acmesolver',
  ]);
});

it("judges an Envoy proxy in its controller's namespace, from the class's EnvoyProxy", async () => {
  const parametersRef = { name: 'x', namespace: 'team' };
  const objects = [
    resource('gateway.networking.k8s.io/Gateway', { gatewayClassName: 'x' }),
    resource('gateway.networking.k8s.io/GatewayClass', {
      controllerName: 'gateway.envoyproxy.io/gatewayclass-controller',
      parametersRef,
    }),
    resource(
      'gateway.envoyproxy.io/EnvoyProxy',
      nest('provider.kubernetes.envoyDeployment.patch.value.spec.template.spec.hostPID', true),
    ),
  ];
  expect(await faults('privileged', objects)).toEqual(['warning hostNamespaces pod']);
  expect(await faults('privileged', [...objects, namespace('envoy-gateway-system', 'baseline')])).toEqual([
    'error hostNamespaces pod',
  ]);
  expect(await faults('baseline', [...objects, installed('docker.io/envoyproxy/gateway:v1.5.0')])).toEqual([]);
});

it("lets an overlay give Istio's gateway the seccomp profile that it lacks", async () => {
  const mesh = resource('install.istio.io/IstioOperator', {});
  const gateway = (infrastructure) =>
    resource('gateway.networking.k8s.io/Gateway', { gatewayClassName: 'istio', infrastructure });
  const overlay = configMap(
    'options',
    { deployment: stringify(nest('spec.template.spec.securityContext', SAFE_POD)) },
    'team',
  );
  expect(await faults('restricted', [mesh, gateway()])).toEqual(['error seccompProfile_restricted istio-proxy']);
  expect(
    await faults('restricted', [mesh, gateway({ parametersRef: { kind: 'ConfigMap', name: 'options' } }), overlay]),
  ).toEqual([]);
});

it("makes host ports of a game server's ports, unless their policy is None", async () => {
  const server = (portPolicy) =>
    resource('agones.dev/GameServer', { ports: [{ containerPort: 7654, portPolicy }], template: podTemplate() });
  expect(await faults('baseline', [server()])).toEqual(['error hostPorts app']);
  expect(await faults('baseline', [server('None')])).toEqual([]);
});

it('judges every declared template, with wildcards, in place of a model', async () => {
  const workloads = [
    {
      group: 'monitoring.coreos.com',
      kind: 'Prometheus',
      template: ['spec.roles.*.pod', 'spec.jobs.*', 'spec.absent'],
    },
  ];
  const spec = {
    hostNetwork: true,
    roles: { a: { pod: PRIVILEGED }, b: {} },
    jobs: [podTemplate(undefined, { hostPID: true })],
  };
  const report = await scanFiles(
    filesOf('baseline', [resource('monitoring.coreos.com/Prometheus', spec)], { workloads }),
  );
  expect(report.findings.map(({ field }) => field.join('.'))).toEqual([
    'spec.roles.a.pod.spec.containers.0.securityContext.privileged',
    'spec.jobs.0.spec.hostPID',
  ]);
  expect(report.workloads).toHaveLength(1);
});
