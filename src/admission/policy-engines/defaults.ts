// The API server's defaults beyond the security fields, since a policy may read any field. Each function fills in its argument.

import { at, isObject, type Json, type JsonObject, listAt, objectAt, type Path, stringAt } from '../../base/json.ts';

const FILE_MODE = 0o644;
const TOKEN_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';
const TOKEN_SOURCES: Json = [
  { serviceAccountToken: { expirationSeconds: 3607, path: 'token' } },
  { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
  { downwardAPI: { items: [{ path: 'namespace', fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.namespace' } }] } },
];

function fill(target: Json | undefined, defaults: JsonObject): void {
  if (isObject(target)) for (const [key, value] of Object.entries(defaults)) target[key] ??= structuredClone(value);
}

function containersIn(spec: JsonObject): JsonObject[] {
  return [...listAt(spec, 'initContainers'), ...listAt(spec, 'containers')].filter(isObject);
}

function pullPolicyOf(image = ''): string {
  const [name = '', digest] = image.split('@');
  const tag = /:([^:/]+)$/.exec(name)?.[1];
  return tag === 'latest' || (image !== '' && !tag && !digest) ? 'Always' : 'IfNotPresent';
}

function defaultContainer(container: JsonObject): void {
  fill(container, {
    imagePullPolicy: pullPolicyOf(stringAt(container, 'image')),
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    resources: {},
  });
  for (const port of listAt(container, 'ports')) fill(port, { protocol: 'TCP' });
  for (const variable of listAt(container, 'env')) fill(at(variable, 'valueFrom', 'fieldRef'), { apiVersion: 'v1' });
  const probes = ['livenessProbe', 'readinessProbe', 'startupProbe'].map((name) => at(container, name));
  for (const probe of probes) {
    fill(probe, { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 });
    fill(at(probe, 'grpc'), { service: '' });
  }
  for (const handler of [...probes, ...Object.values(objectAt(container, 'lifecycle'))])
    fill(at(handler, 'httpGet'), { path: '/', scheme: 'HTTP' });
}

function defaultPodSpec(spec: JsonObject): void {
  fill(spec, {
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  });
  const account = spec.serviceAccountName ?? spec.serviceAccount;
  if (account) Object.assign(spec, { serviceAccountName: account, serviceAccount: account });
  for (const container of containersIn(spec)) defaultContainer(container);
  for (const volume of listAt(spec, 'volumes')) {
    if (Object.keys(objectAt(volume)).length === 1) fill(volume, { emptyDir: {} });
    for (const source of ['secret', 'configMap', 'downwardAPI', 'projected'])
      fill(at(volume, source), { defaultMode: FILE_MODE });
    fill(at(volume, 'hostPath'), { type: '' });
  }
}

function mountToken(spec: JsonObject): void {
  const volume = listAt(spec, 'volumes').find((one) => stringAt(one, 'name')?.startsWith('kube-api-access-'));
  if (!isObject(volume)) return;
  volume.projected = { defaultMode: FILE_MODE, sources: TOKEN_SOURCES };
  for (const container of containersIn(spec)) {
    const mounts = listAt(container, 'volumeMounts');
    if (!mounts.some((one) => at(one, 'mountPath') === TOKEN_PATH))
      container.volumeMounts = [...mounts, { name: volume.name ?? '', readOnly: true, mountPath: TOKEN_PATH }];
  }
}

function tolerateFailingNodes(spec: JsonObject): void {
  for (const key of ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable']) {
    const own = listAt(spec, 'tolerations');
    const covers = (one: Json): boolean =>
      (at(one, 'key') ?? key) === key && (at(one, 'effect') ?? 'NoExecute') === 'NoExecute';
    if (!own.some(covers))
      spec.tolerations = [...own, { key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 }];
  }
}

/** What a Pod gets and a template does not, from defaulting and from the plugins that every cluster runs. */
export function defaultPod(spec: JsonObject): void {
  defaultPodSpec(spec);
  fill(spec, { enableServiceLinks: true, serviceAccountName: 'default', serviceAccount: 'default' });
  if (!spec.priorityClassName) fill(spec, { priority: 0, preemptionPolicy: 'PreemptLowerPriority' });
  for (const { resources } of containersIn(spec))
    if (isObject(resources) && isObject(resources.limits))
      resources.requests = { ...resources.limits, ...objectAt(resources, 'requests') };
  mountToken(spec);
  tolerateFailingNodes(spec);
}

function defaultStrategy(spec: JsonObject, key: string, rollingUpdate: JsonObject): void {
  fill(spec, { [key]: {}, revisionHistoryLimit: 10 });
  fill(spec[key], { type: 'RollingUpdate' });
  if (at(spec, key, 'type') !== 'RollingUpdate') return;
  fill(spec[key], { rollingUpdate: {} });
  fill(at(spec, key, 'rollingUpdate'), rollingUpdate);
}

const WORKLOAD_DEFAULTS: Record<string, (spec: JsonObject) => void> = {
  Deployment(spec) {
    fill(spec, { replicas: 1, progressDeadlineSeconds: 600 });
    defaultStrategy(spec, 'strategy', { maxUnavailable: '25%', maxSurge: '25%' });
  },
  StatefulSet(spec) {
    fill(spec, { replicas: 1, podManagementPolicy: 'OrderedReady', persistentVolumeClaimRetentionPolicy: {} });
    fill(spec.persistentVolumeClaimRetentionPolicy, { whenDeleted: 'Retain', whenScaled: 'Retain' });
    defaultStrategy(spec, 'updateStrategy', { partition: 0 });
    for (const claim of listAt(spec, 'volumeClaimTemplates')) fill(at(claim, 'spec'), { volumeMode: 'Filesystem' });
  },
  DaemonSet: (spec) => defaultStrategy(spec, 'updateStrategy', { maxUnavailable: 1, maxSurge: 0 }),
  ReplicaSet: (spec) => fill(spec, { replicas: 1 }),
  ReplicationController: (spec) =>
    fill(spec, { replicas: 1, selector: objectAt(spec, 'template', 'metadata', 'labels') }),
  Job(spec) {
    if (spec.parallelism === undefined) fill(spec, { completions: 1 });
    fill(spec, {
      parallelism: 1,
      backoffLimit: 6,
      completionMode: 'NonIndexed',
      suspend: false,
      manualSelector: false,
    });
  },
  CronJob(spec) {
    fill(spec, {
      concurrencyPolicy: 'Allow',
      suspend: false,
      successfulJobsHistoryLimit: 3,
      failedJobsHistoryLimit: 1,
    });
    fill(spec.jobTemplate, { metadata: {} });
  },
};

export function defaultWorkload(object: JsonObject, kind: string, template: Path): void {
  WORKLOAD_DEFAULTS[kind]?.(objectAt(object, 'spec'));
  fill(at(object, ...template), { metadata: {} });
  defaultPodSpec(objectAt(object, ...template, 'spec'));
  const labels = at(object, ...template, 'metadata', 'labels');
  if (labels && (kind === 'Job' || kind === 'ReplicationController')) fill(object.metadata, { labels });
}
