// Decides whether one SCC allows a pod.

import { type Json, listAt, stringAt } from '../../base/json.ts';
import { type Scc, sccVolumeName } from '../../cluster/scc.ts';
import type { ContainerRef, Holder, Pod } from '../../kube/pod.ts';
import { containersOf, effective, HOST_NAMESPACES, hostPortsOf, podHolder, volumeType } from '../../kube/pod.ts';
import { seccompKey } from '../../kube/profiles.ts';
import { safeSysctls } from '../psa/checks/sysctls.ts';
import { checkCapabilities } from '../shared/capabilities.ts';
import { allowing, appending, forbidden, invalid, type PolicyViolation, Raw } from '../shared/policy-violation.ts';
import { checkFlag, checkHostNamespaces } from '../shared/privileges.ts';
import { checkSeLinux } from '../shared/se-linux.ts';
import { fromAnnotation, fromField, listsProfile, seccompViolation } from '../shared/seccomp.ts';
import { checkSysctls } from '../shared/sysctls.ts';
import { checkFlexDriver, checkVolumeType, isTokenLike } from '../shared/volumes.ts';
import { removingHostPort, setting } from '../violation.ts';
import { checkPodGroups, checkUser } from './ids.ts';

const ROOT_CA_FILES = new Map([
  ['kube-root-ca.crt', 'ca.crt'],
  ['openshift-service-ca.crt', 'service-ca.crt'],
]);

export function safeSccSysctls(release: number): string[] {
  if (release >= 21) return safeSysctls(32);
  if (release >= 16) return safeSysctls(29).filter((name) => !name.endsWith('ip_local_reserved_ports'));
  return safeSysctls(0).filter((name) => release >= 9 || !name.endsWith('ip_unprivileged_port_start'));
}

function isRootCa(configMap: Json): boolean {
  const file = ROOT_CA_FILES.get(stringAt(configMap, 'name') ?? '');
  const items = listAt(configMap, 'items');
  return (
    file !== undefined &&
    items.length === 1 &&
    stringAt(items[0], 'key') === file &&
    stringAt(items[0], 'path') === file
  );
}

function checkVolumes(pod: Pod, scc: Scc, prefix: string, release: number): PolicyViolation[] {
  const volumes = pod.spec.volumes ?? [];
  const allowsFlex = scc.volumes.includes('*') || scc.volumes.includes('flexVolume');
  return [
    ...volumes.flatMap((volume, index) => {
      // Before 4.8 the automatic token was a secret volume, and nothing stood in for it.
      const tokenLike = release >= 8 ? isTokenLike(volume, isRootCa) : volume.writtenAt === undefined;
      return checkVolumeType(pod, index, scc, sccVolumeName(volumeType(volume)), tokenLike);
    }),
    ...volumes.flatMap((_, index) => (allowsFlex ? checkFlexDriver(pod, index, scc, prefix) : [])),
  ];
}

function checkSeccomp(pod: Pod, holder: Holder, scc: Scc, release: number): PolicyViolation[] {
  const allowed = scc.seccompProfiles;
  const isModern = release >= 11;
  const field = isModern && holder.name !== undefined ? fromField(holder) : undefined;
  const profile = field ?? fromAnnotation(pod, holder) ?? fromAnnotation(pod, podHolder(pod));
  if (
    !profile?.text ||
    (isModern ? listsProfile(allowed, profile.text) : allowed.includes('*') || allowed.includes(profile.text))
  )
    return [];
  const path = `pod.metadata.annotations${isModern ? `[${seccompKey(holder)}]` : `.${seccompKey(holder)}`}`;
  const unlisted = `${profile.text} is not ${isModern ? 'an allowed' : 'a valid'} seccomp profile. Valid values are [${allowed.join(' ')}]`;
  const error = forbidden(path, allowed.length > 0 ? unlisted : 'seccomp may not be set');
  return [
    {
      ...seccompViolation(profile, allowed),
      field: 'seccompProfiles',
      error,
      widen: appending(scc, ['seccompProfiles'], profile.text),
    },
  ];
}

function checkUserNamespace({ spec }: Pod, scc: Scc, prefix: string, release: number): PolicyViolation[] {
  if (!scc.requiresUserNamespace || release < 20 || spec.hostUsers === false) return [];
  const path = ['spec', 'hostUsers'];
  const error = invalid(
    `${prefix}.hostUsers`,
    spec.hostUsers ?? (release >= 21 ? new Raw('null') : 'null'),
    'Host Users must be set to false',
  );
  const found = "the pod runs in the host's user namespace";
  return [
    {
      field: 'userNamespaceLevel',
      path,
      value: '',
      error,
      found,
      allowed: 'requires hostUsers: false',
      remedy: setting(path, false),
    },
  ];
}

/** The server checks every container's ports under each container in turn. */
function checkHostPorts(pod: Pod, scc: Scc, prefix: string): PolicyViolation[] {
  return (scc.hostPorts ? [] : containersOf(pod)).flatMap((ref) =>
    hostPortsOf(ref).map(({ port, path }) => ({
      field: 'allowHostPorts',
      path,
      container: ref.name,
      value: `${port}`,
      error: invalid(`${prefix}.${ref.list}[${ref.index}].hostPort`, port, 'Host ports are not allowed to be used'),
      found: `container "${ref.name}" uses host port ${port}`,
      allowed: 'allows none',
      remedy: removingHostPort(pod, path),
      widen: allowing(scc, 'allowHostPorts', true),
    })),
  );
}

function checkContainer(pod: Pod, ref: ContainerRef, scc: Scc, release: number): PolicyViolation[] {
  const place = `${ref.list}[${ref.index}]`;
  const prefix = release >= 10 ? `provider ${scc.name}: .${place}` : `spec.${place}.securityContext`;
  return [
    ...checkUser(pod, ref, scc, prefix),
    ...checkSeLinux(effective(pod, ref, 'seLinuxOptions'), scc, prefix),
    ...checkSeccomp(pod, ref, scc, release),
    ...checkFlag(ref, scc, prefix, 'privileged'),
    ...checkCapabilities(ref, scc, prefix),
    ...checkHostNamespaces(pod, scc, prefix, ['hostNetwork']),
    ...checkHostPorts(pod, scc, prefix),
    ...checkHostNamespaces(pod, scc, prefix, ['hostPID', 'hostIPC']),
    ...checkFlag(ref, scc, prefix, 'readOnlyRootFilesystem'),
    ...checkFlag(ref, scc, prefix, 'allowPrivilegeEscalation'),
  ];
}

/** Every violation of a pod that the SCC has filled, in the order of the server's message. */
export function checkAgainstScc(pod: Pod, scc: Scc, release: number): PolicyViolation[] {
  const prefix = `provider ${scc.name}: .spec.securityContext`;
  return [
    ...checkPodGroups(pod, scc, prefix, release),
    ...checkSeccomp(pod, podHolder(pod), scc, release),
    ...checkSeLinux(podHolder(pod), scc, prefix),
    ...checkHostNamespaces(pod, scc, prefix, HOST_NAMESPACES),
    ...checkUserNamespace(pod, scc, prefix, release),
    ...checkSysctls(pod, scc, safeSccSysctls(release)),
    ...checkVolumes(pod, scc, prefix, release),
    ...containersOf(pod).flatMap((ref) => checkContainer(pod, ref, scc, release)),
  ];
}
