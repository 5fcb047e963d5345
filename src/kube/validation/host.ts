// Validates what a pod asks of the host.

import { containersOf, HOST_NAMESPACES, hostPortsOf, type Pod } from '../pod.ts';
import type { FieldError } from '../shape.ts';
import { specError } from './field-error.ts';

const SYSCTL_NAME = /^(?:[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?$/;
const IPC_SYSCTL = /^(?:kernel[./](?:sem|shm(?:all|max|mni|_rmid_forced)?|msg(?:max|mnb|mni)?)$|fs[./]mqueue[./])/;

/** A kubelet allows only the sysctls of a pod's own network and IPC namespaces. Any other belongs to the node. */
export function isNamespacedSysctl(name: string): boolean {
  return /^net[./]/.test(name) || IPC_SYSCTL.test(name);
}

function* sysctlErrors({ spec }: Pod, minor: number): Iterable<FieldError> {
  const names = (spec.securityContext?.sysctls ?? []).map(({ name = '' }) => name);
  for (const [index, name] of names.entries()) {
    const field = ['securityContext', 'sysctls', index, 'name'];
    const shared = /^net[./]/.test(name) ? 'hostNetwork' : IPC_SYSCTL.test(name) ? 'hostIPC' : undefined;
    if (!SYSCTL_NAME.test(name) || (minor < 25 && name.includes('/')))
      yield specError(field, `sets "${name}", which is not a sysctl's name`);
    else if (names.indexOf(name) < index) yield specError(field, `sets sysctl ${name} twice`);
    else if (minor >= 29 && shared && spec[shared])
      yield specError(field, `sets sysctl ${name} with ${shared}`, [shared]);
  }
}

function* portErrors(pod: Pod): Iterable<FieldError> {
  for (const ref of containersOf(pod).filter(({ list }) => list === 'containers')) {
    for (const { port, path } of hostPortsOf(ref)) {
      const own = ref.container.ports?.[Number(path.at(-2))]?.containerPort;
      if (port === own) continue;
      const message = `container "${ref.name}" maps hostPort ${port} to containerPort ${own}; with hostNetwork they must be equal`;
      yield { path, message, container: ref.name, others: [['spec', 'hostNetwork']] };
    }
  }
}

/** What cannot go with the host's namespaces. */
export function* hostErrors(pod: Pod, minor: number): Iterable<FieldError> {
  const { spec } = pod;
  for (const field of spec.hostUsers === false ? HOST_NAMESPACES : []) {
    if (spec[field]) yield specError([field], `sets ${field} with hostUsers: false`, ['hostUsers']);
  }
  if (spec.hostPID && spec.shareProcessNamespace) {
    yield specError(['hostPID'], 'sets hostPID with shareProcessNamespace', ['shareProcessNamespace']);
  }
  yield* sysctlErrors(pod, minor);
  if (spec.hostNetwork) yield* portErrors(pod);
}
