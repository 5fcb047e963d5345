import { at, listAt, type Path, stringAt } from '../base/json.ts';
import { type Manifest, typeOf } from './manifest.ts';
import { type PodTemplate, readTemplate } from './template.ts';

/** A kind whose objects make pods. */
export interface WorkloadType {
  group: string;
  kind: string;
  /** Where the pod template is: the map that holds the pod's `metadata` and `spec`. */
  template: Path;
  /** The kube-system service account that creates the pods. Absent when a person or an unknown operator does. */
  controller?: string;
}

const TEMPLATE = ['spec', 'template'];

function types(groups: string[], kind: string, controller: string, template: Path = TEMPLATE): WorkloadType[] {
  return groups.map((group) => ({ group, kind, template, controller }));
}

export const BUILT_IN_WORKLOADS: readonly WorkloadType[] = [
  { group: '', kind: 'Pod', template: [] },
  { group: '', kind: 'PodTemplate', template: ['template'] },
  ...types([''], 'ReplicationController', 'replication-controller'),
  ...types(['apps', 'extensions'], 'ReplicaSet', 'replicaset-controller'),
  ...types(['apps', 'extensions'], 'Deployment', 'replicaset-controller'),
  ...types(['apps'], 'StatefulSet', 'statefulset-controller'),
  ...types(['apps', 'extensions'], 'DaemonSet', 'daemon-set-controller'),
  ...types(['batch'], 'Job', 'job-controller'),
  ...types(['batch'], 'CronJob', 'job-controller', ['spec', 'jobTemplate', ...TEMPLATE]),
  // oc still turns the groupless spelling into the real one.
  ...types(['apps.openshift.io', ''], 'DeploymentConfig', 'replication-controller'),
  ...types(['argoproj.io'], 'Rollout', 'replicaset-controller'),
];

/** Custom resources whose operators build pods that cannot be predicted from the object alone. */
export const POD_MAKING_TYPES: ReadonlySet<string> = new Set([
  ...['Prometheus', 'PrometheusAgent', 'Alertmanager', 'ThanosRuler'].map((kind) => `monitoring.coreos.com/${kind}`),
  ...['Workflow', 'CronWorkflow', 'ArgoCD', 'EventSource', 'Sensor'].map((kind) => `argoproj.io/${kind}`),
  ...['CloneSet', 'StatefulSet', 'DaemonSet', 'BroadcastJob'].map((kind) => `apps.kruise.io/${kind}`),
  ...['TaskRun', 'PipelineRun'].map((kind) => `tekton.dev/${kind}`),
  ...['Kafka', 'KafkaConnect'].map((kind) => `kafka.strimzi.io/${kind}`),
  'serving.knative.dev/Service',
  'keda.sh/ScaledJob',
  'jobset.x-k8s.io/JobSet',
  'leaderworkerset.x-k8s.io/LeaderWorkerSet',
  'operators.coreos.com/Subscription',
  'postgresql.cnpg.io/Cluster',
  'elasticsearch.k8s.elastic.co/Elasticsearch',
  'grafana.integreatly.org/Grafana',
  'opentelemetry.io/OpenTelemetryCollector',
  'rabbitmq.com/RabbitmqCluster',
  'ceph.rook.io/CephCluster',
  'kubevirt.io/VirtualMachine',
  'ray.io/RayCluster',
  'sparkoperator.k8s.io/SparkApplication',
  'build.openshift.io/BuildConfig',
  'helm.cattle.io/HelmChart',
]);

export interface Workload {
  manifest: Manifest;
  type: WorkloadType;
  namespace: string;
}

export class WorkloadTypes {
  private readonly byType: Map<string, WorkloadType>;

  constructor(custom: readonly WorkloadType[] = []) {
    // A declared kind cannot redirect a built-in one to a decoy template.
    this.byType = new Map([...custom, ...BUILT_IN_WORKLOADS].map((type) => [typeOf(type), type]));
  }

  get kinds(): string[] {
    return [...this.byType.values()].map(({ kind }) => kind);
  }

  get groups(): string[] {
    return [...this.byType.values()].map(({ group }) => group);
  }

  of(manifest: Manifest): WorkloadType | undefined {
    // Such a Rollout borrows the template of a Deployment, which is judged itself.
    const borrows = manifest.kind === 'Rollout' && at(manifest.value, 'spec', 'workloadRef');
    return borrows ? undefined : this.byType.get(typeOf(manifest));
  }
}

export function templateOf({ manifest, type }: Pick<Workload, 'manifest' | 'type'>): PodTemplate {
  const claimTemplates = type.kind === 'StatefulSet' ? listAt(manifest.value, 'spec', 'volumeClaimTemplates') : [];
  const claims = claimTemplates.map((claim) => stringAt(claim, 'metadata', 'name') ?? '');
  return readTemplate(at(manifest.value, ...type.template), claims, typeOf(type) === '/Pod');
}

/** A pod that only `helm test` creates. */
export function isHelmTest({ value }: Manifest): boolean {
  const hooks = stringAt(value, 'metadata', 'annotations', 'helm.sh/hook')?.split(',') ?? [];
  return hooks.length > 0 && hooks.every((hook) => /^\s*test(?:-success|-failure)?\s*$/.test(hook));
}
