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

const PLATFORM_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease', 'openshift'];

/** The PSA level that every pod admitted by this SCC meets. */
export function sccLevel(scc: Scc): Level {
  const capabilities = [...scc.allowedCapabilities, ...scc.defaultAddCapabilities];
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
    scc.runAsUser.rule === 'RunAsAny' ||
    scc.runAsUser.ranges.some(({ min }) => min === 0) ||
    scc.seccompProfiles.length === 0 ||
    scc.volumes.some((volume) => volume !== 'none' && !baseVolumes(20).includes(volume));
  return isBaseline ? 'baseline' : 'restricted';
}

/** What OpenShift's label syncer makes of a namespace: the loosest level of any SCC that an account there may use. */
export function syncedLevel(view: View, name: string, { labelSync }: Namespace, release: number): Level | undefined {
  const isSkipped = labelSync === 'false' || (name.startsWith('openshift-') && labelSync !== 'true');
  if (release < 11 || PLATFORM_NAMESPACES.includes(name) || isSkipped) return undefined;
  const identities = ['default', ...view.state.grantedAccounts(name)].map((account) =>
    serviceAccountIdentity(name, account),
  );
  const usable = view.usable('scc', identities, name);
  const levels = view.policies('scc').flatMap(({ content }) => (usable.has(content.name) ? [sccLevel(content)] : []));
  return minBy(levels, strictness);
}
