import { kindsOf, type RegisteredKind } from '../kube/kinds.ts';

function unpredictable(group: string, ...names: string[]): RegisteredKind[] {
  return kindsOf('counted', group, ...names);
}

/** Custom resources whose operators build pods that cannot be predicted from the object alone. */
export const COUNTED_KINDS: readonly RegisteredKind[] = [
  ...unpredictable('monitoring.coreos.com', 'Prometheus', 'PrometheusAgent', 'Alertmanager', 'ThanosRuler'),
  ...unpredictable('argoproj.io', 'Workflow', 'CronWorkflow', 'ArgoCD', 'EventSource', 'Sensor'),
  ...unpredictable('apps.kruise.io', 'CloneSet', 'StatefulSet', 'DaemonSet', 'BroadcastJob'),
  ...unpredictable('tekton.dev', 'TaskRun', 'PipelineRun'),
  ...unpredictable('kafka.strimzi.io', 'Kafka', 'KafkaConnect'),
  ...unpredictable('serving.knative.dev', 'Service'),
  ...unpredictable('keda.sh', 'ScaledJob'),
  ...unpredictable('jobset.x-k8s.io', 'JobSet'),
  ...unpredictable('leaderworkerset.x-k8s.io', 'LeaderWorkerSet'),
  ...unpredictable('operators.coreos.com', 'Subscription'),
  ...unpredictable('postgresql.cnpg.io', 'Cluster'),
  ...unpredictable('elasticsearch.k8s.elastic.co', 'Elasticsearch'),
  ...unpredictable('grafana.integreatly.org', 'Grafana'),
  ...unpredictable('opentelemetry.io', 'OpenTelemetryCollector'),
  ...unpredictable('rabbitmq.com', 'RabbitmqCluster'),
  ...unpredictable('ceph.rook.io', 'CephCluster'),
  ...unpredictable('kubevirt.io', 'VirtualMachine'),
  ...unpredictable('ray.io', 'RayCluster'),
  ...unpredictable('sparkoperator.k8s.io', 'SparkApplication'),
  ...unpredictable('build.openshift.io', 'BuildConfig'),
  ...unpredictable('helm.cattle.io', 'HelmChart'),
];
