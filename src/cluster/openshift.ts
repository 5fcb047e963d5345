// The SCCs and grants of each OpenShift release.

import type { JsonObject } from '../base/json.ts';
import type { PsaConfig } from './levels.ts';
import { groupBinding, useRole } from './objects.ts';

// A release is the minor version of OpenShift 4; 5.0 has the same defaults as 4.23.

export const OLDEST_OPENSHIFT = 6;
export const NEWEST_OPENSHIFT = 22;
/** From here, PSA enforces by default. Read from development branches, and so provisional. */
export const ENFORCING_OPENSHIFT = 23;
/** OpenShift 4.N runs Kubernetes 1.(N + 13). */
export const KUBERNETES_OFFSET = 13;

const BUILD_CONTROLLER = 'system:serviceaccount:openshift-infra:build-controller';
/** The APIs beyond Kubernetes' own that charts tell OpenShift by, each with its kinds. */
export const OPENSHIFT_API_GROUPS: Record<string, string> = {
  'security.openshift.io/v1': 'SecurityContextConstraints RangeAllocation PodSecurityPolicyReview',
  'route.openshift.io/v1': 'Route',
  'apps.openshift.io/v1': 'DeploymentConfig',
  'authorization.openshift.io/v1': 'ClusterRole ClusterRoleBinding Role RoleBinding',
  'build.openshift.io/v1': 'Build BuildConfig',
  'console.openshift.io/v1': 'ConsoleCLIDownload ConsoleLink ConsoleNotification',
  'image.openshift.io/v1': 'Image ImageStream ImageStreamTag',
  'project.openshift.io/v1': 'Project ProjectRequest',
  'config.openshift.io/v1': 'ClusterOperator ClusterVersion Infrastructure Ingress Network Proxy',
  'machineconfiguration.openshift.io/v1': 'MachineConfig MachineConfigPool',
  'oauth.openshift.io/v1': 'OAuthClient',
  'operator.openshift.io/v1': 'DNS IngressController Network',
  'quota.openshift.io/v1': 'ClusterResourceQuota',
  'template.openshift.io/v1': 'Template TemplateInstance',
  'user.openshift.io/v1': 'Group User',
  'k8s.cni.cncf.io/v1': 'NetworkAttachmentDefinition',
  'operators.coreos.com/v1': 'OperatorGroup',
  'operators.coreos.com/v1alpha1': 'CatalogSource ClusterServiceVersion InstallPlan Subscription',
  'monitoring.coreos.com/v1': 'Alertmanager PodMonitor Prometheus PrometheusRule ServiceMonitor',
};

export function openShiftPsa(release: number): PsaConfig {
  const warn = release >= 11 ? 'restricted' : release === 10 ? 'baseline' : 'privileged';
  return {
    defaults: { enforce: release >= ENFORCING_OPENSHIFT ? 'restricted' : 'privileged', warn, audit: warn },
    exemptions: { namespaces: [], runtimeClasses: [], usernames: release >= 11 ? [BUILD_CONTROLLER] : [] },
    source: 'the default on OpenShift',
  };
}

export function baseVolumes(release: number): string[] {
  const added = [release >= 12 && 'ephemeral', release >= 13 && 'csi', release >= 20 && 'image'];
  return [
    'configMap',
    'downwardAPI',
    'emptyDir',
    'persistentVolumeClaim',
    'projected',
    'secret',
    ...added.filter((type) => type !== false),
  ];
}

const ANY = { type: 'RunAsAny' };
const FROM_NAMESPACE = { type: 'MustRunAs' };
const V2 = {
  requiredDropCapabilities: ['ALL'],
  allowedCapabilities: ['NET_BIND_SERVICE'],
  allowPrivilegeEscalation: false,
  seccompProfiles: ['runtime/default'],
};
const NON_ROOT = { runAsUser: { type: 'MustRunAsNonRoot' }, fsGroup: ANY };
const ANY_UID = { runAsUser: ANY, fsGroup: ANY, requiredDropCapabilities: ['MKNOD'] };
const HOST_NETWORK = { allowHostNetwork: true, allowHostPorts: true };
const HOST_ACCESS = { ...HOST_NETWORK, allowHostPID: true, allowHostIPC: true, allowHostDirVolumePlugin: true };

function inUserNamespace(min: number): JsonObject {
  const groups = { type: 'MustRunAs', ranges: [{ min, max: 65534 }] };
  const runAsUser = { type: 'MustRunAsRange', uidRangeMin: min, uidRangeMax: 65534 };
  return { runAsUser, fsGroup: groups, supplementalGroups: groups, userNamespaceLevel: 'RequirePodLevel' };
}

/** Each default SCC: the release that brought it, and how it differs from `restricted`. */
function differences(release: number): Record<string, [since: number, settings: JsonObject]> {
  const hostMount = { ...ANY_UID, allowHostDirVolumePlugin: true, volumes: [...baseVolumes(release), 'nfs'] };
  const nested = { allowedCapabilities: ['SETUID', 'SETGID'], requiredDropCapabilities: [], seccompProfiles: ['*'] };
  const engine = { type: 'MustRunAs', seLinuxOptions: { type: 'container_engine_t' } };
  return {
    anyuid: [0, { ...ANY_UID, priority: 10, groups: ['system:cluster-admins'] }],
    restricted: [0, { groups: release <= 10 ? ['system:authenticated'] : [] }],
    'restricted-v2': [11, V2],
    'restricted-v3': [20, { ...V2, ...inUserNamespace(1000) }],
    'nested-container': [20, { ...inUserNamespace(0), ...nested, seLinuxContext: engine }],
    nonroot: [0, NON_ROOT],
    'nonroot-v2': [11, { ...NON_ROOT, ...V2 }],
    'hostmount-anyuid': [0, { ...hostMount, users: ['system:serviceaccount:openshift-infra:pv-recycler-controller'] }],
    'hostmount-anyuid-v2': [17, { ...hostMount, seLinuxContext: ANY }],
    hostnetwork: [0, { ...HOST_NETWORK, supplementalGroups: FROM_NAMESPACE }],
    'hostnetwork-v2': [11, { ...HOST_NETWORK, supplementalGroups: FROM_NAMESPACE, ...V2 }],
    hostaccess: [0, HOST_ACCESS],
    privileged: [
      0,
      {
        ...OPEN_SCC,
        users: ['system:admin', BUILD_CONTROLLER],
        groups: ['system:cluster-admins', 'system:nodes', 'system:masters'],
      },
    ],
  };
}

export const OPEN_SCC: JsonObject = {
  ...ANY_UID,
  ...HOST_ACCESS,
  allowPrivilegedContainer: true,
  seLinuxContext: ANY,
  volumes: ['*'],
  allowedCapabilities: ['*'],
  requiredDropCapabilities: [],
  seccompProfiles: ['*'],
  allowedUnsafeSysctls: ['*'],
};

export function sccRoleName(name: string): string {
  return `system:openshift:scc:${name}`;
}

/** The SCCs, roles and bindings of a fresh cluster. */
export function openShiftObjects(release: number): JsonObject[] {
  const restricted = {
    apiVersion: 'security.openshift.io/v1',
    kind: 'SecurityContextConstraints',
    runAsUser: { type: 'MustRunAsRange' },
    seLinuxContext: FROM_NAMESPACE,
    fsGroup: FROM_NAMESPACE,
    supplementalGroups: ANY,
    requiredDropCapabilities: ['KILL', 'MKNOD', 'SETUID', 'SETGID'],
    volumes: baseVolumes(release),
  };
  const shipped = Object.entries(differences(release)).filter(([, [since]]) => since <= release);
  return shipped.flatMap(([name, [, settings]]) => {
    // Before 4.15 this SCC's role was shipped for a policy named "hostmount", which does not exist.
    const granted = name === 'hostmount-anyuid' && release < 15 ? 'hostmount' : name;
    return [
      { ...restricted, metadata: { name }, ...settings },
      ...(release >= 8 ? [useRole('scc', granted, sccRoleName(granted))] : []),
      ...(name.startsWith('restricted-v') ? [groupBinding(sccRoleName(name), ['system:authenticated'])] : []),
    ];
  });
}
