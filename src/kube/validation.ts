import type { Path } from '../yaml/json.ts';
import type { Holder, Pod } from './pod.ts';
import { containersOf, describeHolder, effective, HOST_NAMESPACES, holdersOf, POD_CONTEXT, sourcesOf } from './pod.ts';
import {
  APPARMOR_PREFIX,
  annotationPath,
  profileField,
  profileText,
  REQUIRED_SCC_KEY,
  seccompKey,
} from './profiles.ts';
import type { Fault } from './shape.ts';
import { fieldOf } from './written.ts';

const MOST_ID = 2 ** 31 - 1;
const PROFILE_TYPES = ['RuntimeDefault', 'Localhost', 'Unconfined'];
const HOST_USERS: Path = ['spec', 'hostUsers'];
const OS_NAME: Path = ['spec', 'os', 'name'];
const LINUX_ONLY = [
  ...[
    'appArmorProfile',
    'seLinuxOptions',
    'seccompProfile',
    'runAsUser',
    'runAsGroup',
    'fsGroup',
    'fsGroupChangePolicy',
  ],
  ...['supplementalGroups', 'supplementalGroupsPolicy', 'seLinuxChangePolicy', 'sysctls', 'capabilities', 'privileged'],
  ...['readOnlyRootFilesystem', 'allowPrivilegeEscalation', 'procMount'],
];

function fault(holder: Holder, field: Path, text: string, ...others: Path[]): Fault {
  return {
    path: [...holder.contextPath, ...field],
    message: `${describeHolder(holder)} ${text}`,
    container: holder.name,
    others,
  };
}

function* structure(pod: Pod): Iterable<Fault> {
  const { containers, ephemeralContainers, volumes } = pod.spec;
  if (!containers?.length) yield { path: ['spec', 'containers'], message: 'the pod has no containers' };
  if (ephemeralContainers?.length) {
    yield { path: ['spec', 'ephemeralContainers'], message: 'ephemeralContainers cannot be set when a pod is created' };
  }
  for (const { name, path, container } of containersOf(pod)) {
    if (!name) yield { path, message: 'a container has no name' };
    for (const [index, port] of (container.ports ?? []).entries()) {
      if (!port.containerPort)
        yield { path: [...path, 'ports', index], message: `a port of container "${name}" has no containerPort` };
    }
  }
  for (const [index, volume] of (volumes ?? []).entries()) {
    const [path, sources] = [['spec', 'volumes', index], sourcesOf(volume)];
    if (volume.writtenAt !== undefined && !volume.name) yield { path, message: 'a volume has no name' };
    if (sources.length > 1)
      yield { path, message: `volume "${volume.name}" is both ${sources.join(' and ')}; it may have one type` };
  }
}

function* privileges(pod: Pod): Iterable<Fault> {
  for (const ref of containersOf(pod)) {
    const { privileged, allowPrivilegeEscalation, capabilities, procMount } = ref.context;
    const escalation = [...ref.contextPath, 'allowPrivilegeEscalation'];
    if (allowPrivilegeEscalation === false && privileged) {
      yield fault(ref, ['privileged'], 'sets privileged: true with allowPrivilegeEscalation: false', escalation);
    }
    const admin = capabilities?.add?.indexOf('CAP_SYS_ADMIN') ?? -1;
    if (allowPrivilegeEscalation === false && admin >= 0) {
      yield fault(
        ref,
        ['capabilities', 'add', admin],
        'adds CAP_SYS_ADMIN with allowPrivilegeEscalation: false',
        escalation,
      );
    }
    if (procMount === 'Unmasked' && pod.spec.hostUsers !== false) {
      yield fault(ref, ['procMount'], 'sets procMount: Unmasked, which needs hostUsers: false');
    } else if (procMount !== undefined && procMount !== 'Default' && procMount !== 'Unmasked') {
      yield fault(ref, ['procMount'], `sets procMount to "${procMount}"; it must be Default or Unmasked`);
    }
  }
  for (const holder of holdersOf(pod)) {
    for (const field of ['runAsUser', 'runAsGroup', 'fsGroup']) {
      const id = Number(fieldOf(pod, [...holder.contextPath, field]) ?? 0);
      if (id < 0 || id > MOST_ID)
        yield fault(holder, [field], `sets ${field} to ${id}; it must be from 0 to ${MOST_ID}`);
    }
  }
}

function* hostAccess(pod: Pod, minor: number): Iterable<Fault> {
  const { spec } = pod;
  for (const field of spec.hostUsers === false ? HOST_NAMESPACES : []) {
    if (spec[field])
      yield { path: ['spec', field], message: `the pod sets ${field} with hostUsers: false`, others: [HOST_USERS] };
  }
  if (spec.hostPID && spec.shareProcessNamespace) {
    yield {
      path: ['spec', 'hostPID'],
      message: 'the pod sets hostPID with shareProcessNamespace',
      others: [['spec', 'shareProcessNamespace']],
    };
  }
  for (const [index, { name = '' }] of (minor >= 29 ? (spec.securityContext?.sysctls ?? []) : []).entries()) {
    const isIpc = /^(?:kernel[./](?:shm|msg|sem$)|fs[./]mqueue[./])/.test(name);
    const field = /^net[./]/.test(name) ? 'hostNetwork' : isIpc ? 'hostIPC' : undefined;
    const path = [...POD_CONTEXT, 'sysctls', index, 'name'];
    if (field && spec[field])
      yield { path, message: `the pod sets sysctl ${name} with ${field}`, others: [['spec', field]] };
  }
  for (const { name, path, list, container } of spec.hostNetwork ? containersOf(pod) : []) {
    for (const [index, { hostPort, containerPort }] of (list === 'containers'
      ? (container.ports ?? [])
      : []
    ).entries()) {
      if (hostPort === containerPort) continue;
      const message = `container "${name}" maps hostPort ${hostPort} to containerPort ${containerPort}; with hostNetwork they must be equal`;
      yield {
        path: [...path, 'ports', index, 'hostPort'],
        message,
        container: name,
        others: [['spec', 'hostNetwork']],
      };
    }
  }
}

function* operatingSystem(pod: Pod): Iterable<Fault> {
  const os = pod.spec.os?.name;
  const foreign = os === 'windows' ? LINUX_ONLY : os === 'linux' ? ['windowsOptions'] : [];
  for (const holder of holdersOf(pod)) {
    for (const field of foreign) {
      const value = fieldOf(pod, [...holder.contextPath, field]);
      const isSet = value !== undefined && !(field === 'sysctls' && Array.isArray(value) && value.length === 0);
      if (isSet) yield fault(holder, [field], `sets ${field}, which a ${os} pod may not`, OS_NAME);
    }
  }
  for (const field of os === 'windows' ? (['hostPID', 'hostIPC', 'hostUsers', 'shareProcessNamespace'] as const) : []) {
    const isSet = field === 'hostPID' || field === 'hostIPC' ? pod.spec[field] : pod.spec[field] !== undefined;
    if (isSet)
      yield { path: ['spec', field], message: `the pod sets ${field}, which a windows pod may not`, others: [OS_NAME] };
  }
  const hostProcessOf = ({ context }: Holder): boolean | undefined => context.windowsOptions?.hostProcess;
  const [podHolder, ...containers] = holdersOf(pod);
  const inherited = podHolder && hostProcessOf(podHolder);
  const setter = holdersOf(pod).find(hostProcessOf);
  if (!setter) return;
  if (inherited === false || containers.some((holder) => !(hostProcessOf(holder) ?? inherited))) {
    yield fault(setter, ['windowsOptions', 'hostProcess'], 'sets hostProcess, so all containers must');
  } else if (!pod.spec.hostNetwork)
    yield fault(setter, ['windowsOptions', 'hostProcess'], 'sets hostProcess, which needs hostNetwork');
}

function* profiles(pod: Pod): Iterable<Fault> {
  const { annotations } = pod.metadata;
  for (const holder of holdersOf(pod)) {
    for (const [field, key] of [
      ['seccompProfile', seccompKey(holder)],
      ['appArmorProfile', APPARMOR_PREFIX + holder.name],
    ] as const) {
      const [own, annotation] = [holder.context[field], annotations[key]];
      const counted = field === 'appArmorProfile' ? effective(pod, holder, field).context[field] : own;
      if (own && !PROFILE_TYPES.includes(own.type ?? '')) {
        yield fault(
          holder,
          [field, 'type'],
          `sets ${field}.type to "${own.type ?? ''}"; it must be one of ${PROFILE_TYPES.join(', ')}`,
        );
      } else if (own && (own.type === 'Localhost') !== (own.localhostProfile !== undefined)) {
        yield fault(holder, [field, 'type'], `must set ${field}.localhostProfile exactly when the type is Localhost`);
      } else if (
        counted &&
        annotation !== undefined &&
        profileText(profileField(annotation) ?? {}) !== profileText(counted)
      ) {
        yield fault(holder, [field, 'type'], `has a ${field} that its annotation contradicts`, annotationPath(key));
      }
    }
  }
  const names = new Set(containersOf(pod).map(({ name }) => APPARMOR_PREFIX + name));
  for (const [key, value] of Object.entries(annotations)) {
    const [path, isAppArmor] = [annotationPath(key), key.startsWith(APPARMOR_PREFIX)];
    const known = isAppArmor
      ? value === '' || (value !== 'docker/default' && profileField(value))
      : profileField(value);
    if (isAppArmor && !names.has(key))
      yield { path, message: `annotation ${key} names a container that the pod lacks` };
    else if (!known && key !== REQUIRED_SCC_KEY) {
      yield {
        path,
        message: `annotation ${key} is "${value}"; it must be runtime/default, unconfined or localhost/NAME`,
      };
    }
  }
}

/** The security-related reasons for which API validation refuses a pod, after defaulting and before PSA. */
export function validatePod(pod: Pod, minor: number): Fault[] {
  return [...structure(pod), ...privileges(pod), ...hostAccess(pod, minor), ...operatingSystem(pod), ...profiles(pod)];
}
