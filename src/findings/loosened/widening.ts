// Decides which fields of a PSP or SCC allow more than they did.

import type { Path } from '../../base/json.ts';
import type { Constraints, IdRule, Range } from '../../cluster/constraints.ts';
import { type Psp, profileRulePath } from '../../cluster/psp.ts';
import type { Scc } from '../../cluster/scc.ts';

type Policy = Psp | Scc;

function gains(before: readonly string[], after: readonly string[]): boolean {
  return !before.includes('*') && after.some((item) => !before.includes(item));
}

/** For lists where an empty one allows everything. */
function gainsOrOpens(before: readonly string[], after: readonly string[]): boolean {
  return before.length > 0 && (after.length === 0 || gains(before, after));
}

function reachesFurther(before: readonly Range[], after: readonly Range[]): boolean {
  return after.some(({ min, max }) => !before.some((old) => old.min <= min && max <= old.max));
}

function allowsMoreIds(before: IdRule, after: IdRule): boolean {
  if (before.rule === 'RunAsAny' || JSON.stringify(before) === JSON.stringify(after)) return false;
  if (before.rule === 'MustRunAsNonRoot') return after.rule === 'RunAsAny' || after.ranges.some(({ min }) => min === 0);
  return after.ranges.length === 0 || reachesFurther(before.ranges, after.ranges);
}

function common(before: Constraints, after: Constraints): Record<string, boolean> {
  const isScc = after.engine === 'scc';
  return {
    [isScc ? 'allowPrivilegedContainer' : 'privileged']: after.privileged && !before.privileged,
    [isScc ? 'allowHostNetwork' : 'hostNetwork']: after.hostNetwork && !before.hostNetwork,
    [isScc ? 'allowHostPID' : 'hostPID']: after.hostPID && !before.hostPID,
    [isScc ? 'allowHostIPC' : 'hostIPC']: after.hostIPC && !before.hostIPC,
    [isScc ? 'seLinuxContext' : 'seLinux']:
      before.seLinux !== undefined && JSON.stringify(before.seLinux) !== JSON.stringify(after.seLinux),
    allowPrivilegeEscalation: after.allowPrivilegeEscalation && !before.allowPrivilegeEscalation,
    readOnlyRootFilesystem: before.readOnlyRootFilesystem && !after.readOnlyRootFilesystem,
    allowedCapabilities: gains(before.allowedCapabilities, after.allowedCapabilities),
    defaultAddCapabilities: gains(before.defaultAddCapabilities, after.defaultAddCapabilities),
    requiredDropCapabilities:
      !after.requiredDropCapabilities.includes('ALL') &&
      gains(after.requiredDropCapabilities, before.requiredDropCapabilities),
    volumes: gains(before.volumes, after.volumes),
    allowedFlexVolumes: gainsOrOpens(before.allowedFlexVolumes, after.allowedFlexVolumes),
    allowedUnsafeSysctls: gains(before.allowedUnsafeSysctls, after.allowedUnsafeSysctls),
    forbiddenSysctls: gains(after.forbiddenSysctls, before.forbiddenSysctls),
    runAsUser: allowsMoreIds(before.runAsUser, after.runAsUser),
    fsGroup: allowsMoreIds(before.fsGroup, after.fsGroup),
    supplementalGroups: allowsMoreIds(before.supplementalGroups, after.supplementalGroups),
  };
}

function ofPsp(before: Psp, after: Psp): Record<string, boolean> {
  const paths = ({ allowedHostPaths }: Psp): string[] =>
    allowedHostPaths.flatMap(({ prefix, readOnly }) => (readOnly ? [prefix] : [prefix, `writable ${prefix}`]));
  const profiles = (text: string | undefined): string[] => text?.split(',') ?? [];
  return {
    hostPorts: reachesFurther(before.hostPorts, after.hostPorts),
    runAsGroup: allowsMoreIds(before.runAsGroup, after.runAsGroup),
    allowedHostPaths: gainsOrOpens(paths(before), paths(after)),
    allowedCSIDrivers: gainsOrOpens(before.allowedCSIDrivers, after.allowedCSIDrivers),
    runtimeClass: gains(before.runtimeClass?.allowed ?? ['*'], after.runtimeClass?.allowed ?? ['*']),
    seccomp: gains(profiles(before.seccomp.allowed), profiles(after.seccomp.allowed)),
    apparmor: gainsOrOpens(profiles(before.apparmor.allowed), profiles(after.apparmor.allowed)),
  };
}

function ofScc(before: Scc, after: Scc): Record<string, boolean> {
  return {
    allowHostPorts: after.hostPorts && !before.hostPorts,
    seccompProfiles: gains(before.seccompProfiles, after.seccompProfiles),
    userNamespaceLevel: before.requiresUserNamespace && !after.requiresUserNamespace,
  };
}

/** The fields through which a policy now admits something that it did not, each with its path. */
export function widenedFields(before: Policy, after: Policy): [field: string, path: Path][] {
  const own =
    before.engine === 'psp' && after.engine === 'psp'
      ? ofPsp(before, after)
      : before.engine === 'scc' && after.engine === 'scc'
        ? ofScc(before, after)
        : {};
  return Object.entries({ ...common(before, after), ...own }).flatMap(([field, isWider]): [string, Path][] => {
    const path =
      field === 'seccomp' || field === 'apparmor'
        ? profileRulePath(field)
        : after.engine === 'psp'
          ? ['spec', field]
          : [field];
    return isWider ? [[field, path]] : [];
  });
}
