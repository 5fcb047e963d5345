// Decides which API versions and kinds a Kubernetes release serves by default, which charts see as their Capabilities.

const WEBHOOKS = 'MutatingWebhookConfiguration ValidatingWebhookConfiguration';
const REVIEWS = 'LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview';
const ROLES = 'ClusterRole ClusterRoleBinding Role RoleBinding';
const STORAGE = 'CSIDriver CSINode StorageClass VolumeAttachment';
const FLOW = 'FlowSchema PriorityLevelConfiguration';
const SCALER = 'HorizontalPodAutoscaler';
const CORE = [
  'Binding ComponentStatus ConfigMap Endpoints Event Eviction LimitRange Namespace Node NodeProxyOptions',
  'PersistentVolume PersistentVolumeClaim Pod PodAttachOptions PodExecOptions PodPortForwardOptions PodProxyOptions',
  'PodTemplate ReplicationController ResourceQuota Scale Secret Service ServiceAccount ServiceProxyOptions TokenRequest',
].join(' ');

/** With the first and last minor version that serves them. 0 is before any that podgate supports. */
const SERVED: [api: string, kinds: string, first?: number, last?: number][] = [
  ['v1', CORE],
  ['admissionregistration.k8s.io/v1', WEBHOOKS],
  ['admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding', 30],
  ['admissionregistration.k8s.io/v1', 'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding', 36],
  ['admissionregistration.k8s.io/v1beta1', WEBHOOKS, 0, 21],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 0, 21],
  ['apiregistration.k8s.io/v1', 'APIService'],
  ['apiregistration.k8s.io/v1beta1', 'APIService', 0, 21],
  ['apps/v1', 'ControllerRevision DaemonSet Deployment ReplicaSet Scale StatefulSet'],
  ['authentication.k8s.io/v1', 'TokenReview'],
  ['authentication.k8s.io/v1', 'SelfSubjectReview', 28],
  ['authentication.k8s.io/v1beta1', 'TokenReview', 0, 21],
  ['authorization.k8s.io/v1', REVIEWS],
  ['authorization.k8s.io/v1beta1', REVIEWS, 0, 21],
  ['autoscaling/v1', SCALER],
  ['autoscaling/v2', SCALER, 23],
  ['autoscaling/v2beta1', SCALER, 0, 24],
  ['autoscaling/v2beta2', SCALER, 0, 25],
  ['batch/v1', 'Job'],
  ['batch/v1', 'CronJob', 21],
  ['batch/v1beta1', 'CronJob', 0, 24],
  ['certificates.k8s.io/v1', 'CertificateSigningRequest'],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', 0, 21],
  ['coordination.k8s.io/v1', 'Lease'],
  ['coordination.k8s.io/v1beta1', 'Lease', 0, 21],
  ['discovery.k8s.io/v1', 'EndpointSlice', 21],
  ['discovery.k8s.io/v1beta1', 'EndpointSlice', 0, 24],
  ['events.k8s.io/v1', 'Event'],
  ['events.k8s.io/v1beta1', 'Event', 0, 24],
  ['extensions/v1beta1', 'Ingress', 0, 21],
  ['flowcontrol.apiserver.k8s.io/v1', FLOW, 29],
  ['flowcontrol.apiserver.k8s.io/v1beta1', FLOW, 20, 25],
  ['flowcontrol.apiserver.k8s.io/v1beta2', FLOW, 23, 28],
  ['flowcontrol.apiserver.k8s.io/v1beta3', FLOW, 26, 31],
  ['networking.k8s.io/v1', 'Ingress IngressClass NetworkPolicy'],
  ['networking.k8s.io/v1', 'IPAddress ServiceCIDR', 33],
  ['networking.k8s.io/v1beta1', 'Ingress IngressClass', 0, 21],
  ['node.k8s.io/v1', 'RuntimeClass', 20],
  ['node.k8s.io/v1beta1', 'RuntimeClass', 0, 24],
  ['policy/v1', 'PodDisruptionBudget', 21],
  ['policy/v1beta1', 'PodDisruptionBudget PodSecurityPolicy', 0, 24],
  ['rbac.authorization.k8s.io/v1', ROLES],
  ['rbac.authorization.k8s.io/v1beta1', ROLES, 0, 21],
  ['resource.k8s.io/v1', 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice', 34],
  ['scheduling.k8s.io/v1', 'PriorityClass'],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', 0, 21],
  ['storage.k8s.io/v1', STORAGE],
  ['storage.k8s.io/v1', 'CSIStorageCapacity', 24],
  ['storage.k8s.io/v1', 'VolumeAttributesClass', 34],
  ['storage.k8s.io/v1beta1', STORAGE, 0, 21],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 21, 26],
];

/** Each version alone, and with each of its kinds. `more` are a distribution's own. */
export function servedApis(minor: number, more: Record<string, string> = {}): string[] {
  const served = SERVED.filter(([, , first = 0, last = Infinity]) => minor >= first && minor <= last);
  const names = [...served, ...Object.entries(more)].flatMap(([api, kinds]) => [
    api,
    ...kinds.split(' ').map((kind) => `${api}/${kind}`),
  ]);
  return [...new Set(names)];
}
