// Validates fields against the pod's operating system.

import { containersOf, type Holder, holdersOf, type Pod, podHolder } from '../pod.ts';
import type { FieldError } from '../shape.ts';
import { fieldOf } from '../written.ts';
import { contextError, specError } from './field-error.ts';

const OS_NAME = ['os', 'name'];
const LINUX_ONLY = [
  ...['appArmorProfile', 'seLinuxOptions', 'seLinuxChangePolicy', 'seccompProfile', 'runAsUser', 'runAsGroup'],
  ...['fsGroup', 'fsGroupChangePolicy', 'supplementalGroups', 'supplementalGroupsPolicy', 'sysctls', 'capabilities'],
  ...['privileged', 'readOnlyRootFilesystem', 'allowPrivilegeEscalation', 'procMount'],
];

function* foreignFields(pod: Pod, os: 'linux' | 'windows'): Iterable<FieldError> {
  for (const holder of holdersOf(pod)) {
    for (const field of os === 'windows' ? LINUX_ONLY : ['windowsOptions']) {
      const value = fieldOf(pod, [...holder.contextPath, field]);
      const isSet = value !== undefined && !(field === 'sysctls' && Array.isArray(value) && value.length === 0);
      if (isSet) yield contextError(holder, [field], `sets ${field}, which a ${os} pod may not`, ['spec', ...OS_NAME]);
    }
  }
  for (const field of os === 'windows' ? (['hostPID', 'hostIPC', 'hostUsers', 'shareProcessNamespace'] as const) : []) {
    const isSet = field === 'hostPID' || field === 'hostIPC' ? pod.spec[field] : pod.spec[field] !== undefined;
    if (isSet) yield specError([field], `sets ${field}, which a windows pod may not`, OS_NAME);
  }
}

function* hostProcessErrors(pod: Pod, minor: number): Iterable<FieldError> {
  const hostProcessOf = ({ context }: Holder): boolean | undefined => context.windowsOptions?.hostProcess;
  const field = ['windowsOptions', 'hostProcess'];
  const early = minor < 23 && holdersOf(pod).find((holder) => hostProcessOf(holder) !== undefined);
  if (early) return yield contextError(early, field, 'sets hostProcess, which needs Kubernetes 1.23');
  const inherited = hostProcessOf(podHolder(pod));
  const setter = holdersOf(pod).find(hostProcessOf);
  if (!setter) return;
  if (inherited === false || containersOf(pod).some((holder) => !(hostProcessOf(holder) ?? inherited))) {
    yield contextError(setter, field, 'sets hostProcess, so all containers must');
  } else if (!pod.spec.hostNetwork) yield contextError(setter, field, 'sets hostProcess, which needs hostNetwork');
}

/** Fields that the pod's operating system lacks, and Windows host processes. */
export function* osErrors(pod: Pod, minor: number): Iterable<FieldError> {
  const os = pod.spec.os && (pod.spec.os.name ?? '');
  if (os === 'linux' || os === 'windows') yield* foreignFields(pod, os);
  else if (os !== undefined) yield specError(OS_NAME, `sets os.name to "${os}"; it must be linux or windows`);
  yield* hostProcessErrors(pod, minor);
}
