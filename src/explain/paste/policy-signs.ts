// Ties the words of a PSP or SCC error to rules.

import type { PolicyEngine } from '../../kube/rbac.ts';
import { tightPattern } from './text.ts';

/** How one kind of PSP or SCC error reads: `PATH: Invalid value: VALUE: TEXT`, or `PATH: Forbidden: TEXT`. */
export interface Sign {
  /** The rule's name under each engine that has it. */
  names: Partial<Record<PolicyEngine, string>>;
  says: string;
  /** The end of the error's path. */
  path: RegExp;
  /**
   * Its groups may name the `value`, the `container`, and what is `allowed`.
   * Words that other errors share start with `^`, and count only after their own path.
   */
  text: RegExp;
  /** The path of the pod's field. */
  field: RegExp;
}

function sign(names: string, says: string, path: string, text: string, field = path): Sign {
  const [psp, scc = psp] = names.split('|');
  return {
    names: { ...(psp && { psp }), ...(scc && { scc }) },
    says,
    path: tightPattern(`(?:${path})$`),
    text: tightPattern(text, 'd'),
    field: tightPattern(`(?:${field})$`),
  };
}

const INDEX = '\\[\\d{1,4}\\]';
const RANGES = 'must be in the ranges: (?<allowed>\\[[^\\]]{1,120}\\])';
const GROUP = `group (?<value>\\d{1,10}) ${RANGES}|is not an allowed group|unable to validate empty groups`;
const PROFILE = '[\\w./-]{1,200}';
const SYSCTL = `sysctls${INDEX}`;
const KEY_END = '/[a-z0-9-]{1,63}\\]?';

/** `psp|scc` names the rule under each engine; one name serves both, and an empty one means that the engine lacks it. */
export const POLICY_SIGNS: readonly Sign[] = [
  sign('privileged|allowPrivilegedContainer', 'is privileged', 'privileged', 'Privileged containers are not allowed'),
  sign('hostNetwork|allowHostNetwork', 'sets hostNetwork', 'hostNetwork', 'Host network is not allowed'),
  sign('hostPID|allowHostPID', 'sets hostPID', 'hostPID', 'Host PID is not allowed'),
  sign('hostIPC|allowHostIPC', 'sets hostIPC', 'hostIPC', 'Host IPC is not allowed'),
  sign(
    'hostPorts|allowHostPorts',
    'uses host port %',
    'hostPort',
    'Host ports are not allowed|Host port (?<value>\\d{1,5}) is not allowed(?:to be used\\. Allowed ports: (?<allowed>\\[[^\\]]{0,200}\\]))?',
  ),
  sign(
    'volumes',
    'has a volume of type %',
    `volumes${INDEX}`,
    '(?:volumes|Volumes) are not allowed to be used',
    `volumes${INDEX}\\.\\w{1,30}`,
  ),
  sign('allowedHostPaths|', 'mounts host path %', 'pathPrefix', '^is not allowed to be used', 'hostPath\\.path'),
  sign('allowedHostPaths|', 'mounts a host path writable', 'readOnly', '^must be read-only'),
  sign('allowedCSIDrivers|', 'uses CSI driver %', 'csi\\.driver', 'Inline CSI driver is not allowed'),
  sign('allowedFlexVolumes', 'uses flex driver %', 'driver', 'Flexvolume driver is not allowed', 'flexVolume\\.driver'),
  sign(
    'allowedCapabilities',
    'adds capability %',
    'capabilities\\.add',
    'capability may not be added',
    `capabilities\\.add${INDEX}`,
  ),
  sign('fsGroup', 'sets fsGroup to %', 'fsGroup', GROUP),
  sign('supplementalGroups', 'has supplemental group %', 'supplementalGroups', GROUP, `supplementalGroups${INDEX}`),
  sign(
    'runAsGroup|',
    'runs as group %',
    'securityContext|runAsGroup',
    `^group (?<value>\\d{1,10}) ${RANGES}`,
    'runAsGroup',
  ),
  sign(
    'runAsUser',
    'runs as user %',
    'runAsUser',
    `${RANGES}|must be: (?=\\d)|running with the root UID is forbidden|UID on container (?<container>[a-z0-9-]{1,63}?) does not match`,
  ),
  sign('runAsUser', 'sets runAsNonRoot to false', 'runAsNonRoot', '^must be true'),
  sign(
    'seLinux|seLinuxContext',
    "has SELinux options other than the policy's",
    'seLinuxOptions\\.(?:level|role|type|user)',
    '^(?:must be|seLinuxOptions)',
  ),
  sign(
    'seccomp|seccompProfiles',
    'sets a seccomp profile, where the policy allows none',
    '(?!)',
    'seccomp may not be set',
    `seccompProfile\\.type|seccomp[a-z.]{1,40}${KEY_END}`,
  ),
  sign(
    'seccomp|seccompProfiles',
    'has seccomp profile %, which the policy does not list',
    `seccomp[a-z.]{1,40}${KEY_END}`,
    `(?:^(?<value>${PROFILE}))? is not (?:an allowed|a valid) seccomp profile`,
    `seccompProfile\\.type|seccomp[a-z.]{1,40}${KEY_END}`,
  ),
  sign(
    'apparmor|',
    'lacks an AppArmor profile that the policy lists',
    `apparmor[a-z.]{1,40}${KEY_END}`,
    'AppArmor profile must be set|is not an allowed profile\\. Allowed values',
  ),
  sign(
    'readOnlyRootFilesystem',
    'sets readOnlyRootFilesystem to false',
    'readOnlyRootFilesystem',
    'ReadOnlyRootFilesystem (?:must be set to true|may not be nil)',
  ),
  sign(
    'allowPrivilegeEscalation',
    'sets allowPrivilegeEscalation to true',
    'allowPrivilegeEscalation',
    'Allowing privilege escalation for containers is not allowed',
  ),
  sign('allowedProcMountTypes|', 'sets procMount to %', 'procMount', 'ProcMountType is not allowed'),
  sign(
    'allowedUnsafeSysctls',
    'sets unsafe sysctl %',
    SYSCTL,
    `unsafe sysctl "(?<value>${PROFILE})" is not allowed`,
    `${SYSCTL}\\.name`,
  ),
  sign(
    'forbiddenSysctls',
    'sets sysctl %',
    SYSCTL,
    `^sysctl "(?<value>${PROFILE})" is not allowed`,
    `${SYSCTL}\\.name`,
  ),
  sign('runtimeClass|', 'uses runtime class %', 'runtimeClassName', '(?!)'),
  sign('|userNamespaceLevel', 'does not set hostUsers to false', 'hostUsers', 'Host Users must be set to false'),
];
