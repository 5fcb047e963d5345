import type { Path } from '../../base/json.ts';
import { type ContainerRef, containersOf, type Holder, holdersOf, type Pod, podHolder } from '../pod.ts';
import type { Fault } from '../shape.ts';
import { contextFault } from './fault.ts';

const MOST_ID = 2 ** 31 - 1;

function* containerFaults(pod: Pod, ref: ContainerRef): Iterable<Fault> {
  const { privileged, allowPrivilegeEscalation, capabilities, procMount } = ref.context;
  const escalation = [...ref.contextPath, 'allowPrivilegeEscalation'];
  if (allowPrivilegeEscalation === false && privileged) {
    yield contextFault(ref, ['privileged'], 'sets privileged: true with allowPrivilegeEscalation: false', escalation);
  }
  const admin = capabilities?.add?.indexOf('CAP_SYS_ADMIN') ?? -1;
  if (allowPrivilegeEscalation === false && admin >= 0) {
    yield contextFault(
      ref,
      ['capabilities', 'add', admin],
      'adds CAP_SYS_ADMIN with allowPrivilegeEscalation: false',
      escalation,
    );
  }
  if (procMount === 'Unmasked' && pod.spec.hostUsers !== false) {
    yield contextFault(ref, ['procMount'], 'sets procMount: Unmasked, which needs hostUsers: false');
  } else if (procMount !== undefined && procMount !== 'Default' && procMount !== 'Unmasked') {
    yield contextFault(ref, ['procMount'], `sets procMount to "${procMount}"; it must be Default or Unmasked`);
  }
  for (const [index, { mountPropagation }] of (privileged ? [] : (ref.container.volumeMounts ?? [])).entries()) {
    if (mountPropagation !== 'Bidirectional') continue;
    const message = `container "${ref.name}" has a Bidirectional mount, which needs privileged: true`;
    yield { path: [...ref.path, 'volumeMounts', index, 'mountPropagation'], message, container: ref.name };
  }
}

function idFault(holder: Holder, field: Path, id = 0): Fault[] {
  const isValid = id >= 0 && id <= MOST_ID;
  return isValid ? [] : [contextFault(holder, field, `sets ${field[0]} to ${id}; it must be from 0 to ${MOST_ID}`)];
}

function* podFaults(pod: Pod, minor: number): Iterable<Fault> {
  const holder = podHolder(pod);
  const { fsGroup, supplementalGroups = [] } = holder.context;
  yield* idFault(holder, ['fsGroup'], fsGroup);
  yield* supplementalGroups.flatMap((id, index) => idFault(holder, ['supplementalGroups', index], id));
  const choices = [
    ['fsGroupChangePolicy', 'OnRootMismatch', 'Always'],
    ['supplementalGroupsPolicy', 'Merge', 'Strict'],
    // MountOption needs a feature gate, which is off in every version that could be tried.
    ['seLinuxChangePolicy', 'Recursive', ...(minor > 34 ? ['MountOption'] : [])],
  ] as const;
  for (const [field, ...allowed] of choices) {
    const value = holder.context[field];
    if (value === undefined || allowed.some((one) => one === value)) continue;
    yield contextFault(holder, [field], `sets ${field} to "${value}"; it must be ${allowed.join(' or ')}`);
  }
}

/** Privileges that contradict each other, and ids or policies that do not exist. */
export function* privilegeFaults(pod: Pod, minor: number): Iterable<Fault> {
  for (const ref of containersOf(pod)) yield* containerFaults(pod, ref);
  for (const holder of holdersOf(pod)) {
    for (const field of ['runAsUser', 'runAsGroup'] as const) yield* idFault(holder, [field], holder.context[field]);
  }
  yield* podFaults(pod, minor);
}
