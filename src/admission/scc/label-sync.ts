// Decides the PSA level that OpenShift gives a namespace for the SCCs that its accounts may use.

import { minBy } from '../../base/collections.ts';
import { type Level, strictness } from '../../cluster/levels.ts';
import type { Namespace } from '../../cluster/namespace.ts';
import { baseVolumes } from '../../cluster/openshift.ts';
import type { Scc } from '../../cluster/scc.ts';
import type { View } from '../../cluster/view.ts';
import { isRuntimeDefault } from '../../kube/profiles.ts';
import { serviceAccountIdentity } from '../../kube/rbac.ts';
import { BASELINE_CAPABILITIES } from '../psa/checks/capabilities.ts';
import { CONTAINER_TYPES } from '../psa/checks/se-linux.ts';
import { safeSccSysctls } from './check.ts';

/** The syncer's own list. It leaves these alone even if a label asks for it. */
const PLATFORM_NAMESPACES = new Set([
  ...['default', 'kube-system', 'kube-public', 'kube-node-lease', 'openshift'],
  ...[
    'apiserver apiserver-operator authentication authentication-operator cloud-controller-manager',
    'cloud-controller-manager-operator cloud-credential-operator cloud-network-config-controller cluster-csi-drivers',
    'cluster-machine-approver cluster-node-tuning-operator cluster-samples-operator cluster-storage-operator',
    'cluster-version config config-managed config-operator console console-operator console-user-settings',
    'controller-manager controller-manager-operator dns dns-operator etcd etcd-operator host-network image-registry',
    'infra ingress ingress-canary ingress-operator insights kni-infra kube-apiserver kube-apiserver-operator',
    'kube-controller-manager kube-controller-manager-operator kube-scheduler kube-scheduler-operator',
    'kube-storage-version-migrator kube-storage-version-migrator-operator machine-api machine-config-operator',
    'marketplace monitoring multus network-diagnostics network-operator node nutanix-infra oauth-apiserver',
    'openstack-infra operator-lifecycle-manager ovirt-infra sdn service-ca service-ca-operator',
    'user-workload-monitoring vsphere-infra',
  ].flatMap((names) => names.split(' ').map((name) => `openshift-${name}`)),
]);
const RESTRICTED_VOLUMES = [...baseVolumes(20), 'none', 'serviceAccountToken'];

/**
 * The PSA level that the syncer takes an SCC for. It does not read `defaultAddCapabilities`, so PSA may refuse those.
 * @param uids the namespace's range, for an SCC that has none of its own.
 */
export function sccLevel(scc: Scc, uids?: string): Level {
  const capabilities = scc.allowedCapabilities;
  const { rule, ranges } = scc.runAsUser;
  const { user, role, type } = scc.seLinux ?? {};
  const isPrivileged =
    [scc.privileged, scc.hostNetwork, scc.hostPorts, scc.hostPID, scc.hostIPC, !scc.seLinux, user, role].some(
      Boolean,
    ) ||
    scc.volumes.some((volume) => volume === '*' || volume === 'hostPath') ||
    capabilities.some((name) => !BASELINE_CAPABILITIES.includes(name)) ||
    scc.allowedUnsafeSysctls.some((name) => !safeSccSysctls(9).includes(name)) ||
    (type && !CONTAINER_TYPES.includes(type)) ||
    scc.seccompProfiles.some((name) => !isRuntimeDefault(name) && !name.startsWith('localhost/'));
  if (isPrivileged) return 'privileged';
  const isBaseline =
    scc.allowPrivilegeEscalation ||
    capabilities.some((name) => name !== 'NET_BIND_SERVICE') ||
    !scc.requiredDropCapabilities.includes('ALL') ||
    rule === 'RunAsAny' ||
    ranges.some(({ min }) => min === 0) ||
    (rule === 'MustRunAsRange' && ranges.length === 0 && /^0+[-/]/.test(uids ?? '')) ||
    scc.seccompProfiles.length === 0 ||
    scc.volumes.some((volume) => !RESTRICTED_VOLUMES.includes(volume));
  return isBaseline ? 'baseline' : 'restricted';
}

/** What OpenShift's label syncer makes of a namespace: the loosest level of any SCC that an account there may use. */
export function syncedLevel(
  view: View,
  name: string,
  { labelSync, allocation }: Namespace,
  release: number,
): Level | undefined {
  const isSkipped = labelSync === 'false' || (name.startsWith('openshift-') && labelSync !== 'true');
  if (release < 11 || PLATFORM_NAMESPACES.has(name) || isSkipped) return undefined;
  const identities = ['default', ...view.state.grantedAccounts(name)].map((account) =>
    serviceAccountIdentity(name, account),
  );
  const usable = view.usable('scc', identities, name);
  const levels = view
    .policies('scc')
    .flatMap(({ content }) => (usable.has(content.name) ? [sccLevel(content, allocation.uids)] : []));
  return minBy(levels, strictness);
}
