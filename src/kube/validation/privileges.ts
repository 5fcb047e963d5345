// Validates privileges and ids.

import type { Path } from '../../base/json.ts';
import { type ContainerRef, containersOf, type Holder, holdersOf, type Pod, podHolder } from '../pod.ts';
import type { FieldError } from '../shape.ts';
import { contextError } from './field-error.ts';

const MAX_ID = 2 ** 31 - 1;

function* containerErrors(pod: Pod, ref: ContainerRef): Iterable<FieldError> {
  const { privileged, allowPrivilegeEscalation, capabilities, procMount } = ref.context;
  const escalation = [...ref.contextPath, 'allowPrivilegeEscalation'];
  if (allowPrivilegeEscalation === false && privileged) {
    yield contextError(ref, ['privileged'], 'sets privileged: true with allowPrivilegeEscalation: false', escalation);
  }
  const admin = capabilities?.add?.indexOf('CAP_SYS_ADMIN') ?? -1;
  if (allowPrivilegeEscalation === false && admin >= 0) {
    yield contextError(
      ref,
      ['capabilities', 'add', admin],
      'adds CAP_SYS_ADMIN with allowPrivilegeEscalation: false',
      escalation,
    );
  }
  if (procMount === 'Unmasked' && pod.spec.hostUsers !== false) {
    yield contextError(ref, ['procMount'], 'sets procMount: Unmasked, which needs hostUsers: false');
  } else if (procMount !== undefined && procMount !== 'Default' && procMount !== 'Unmasked') {
    yield contextError(ref, ['procMount'], `sets procMount to "${procMount}"; it must be Default or Unmasked`);
  }
  for (const [index, { mountPropagation }] of (privileged ? [] : (ref.container.volumeMounts ?? [])).entries()) {
    if (mountPropagation !== 'Bidirectional') continue;
    const message = `container "${ref.name}" has a Bidirectional mount, which needs privileged: true`;
    yield { path: [...ref.path, 'volumeMounts', index, 'mountPropagation'], message, container: ref.name };
  }
}

function idError(holder: Holder, field: Path, id = 0): FieldError[] {
  const isValid = id >= 0 && id <= MAX_ID;
  return isValid ? [] : [contextError(holder, field, `sets ${field[0]} to ${id}; it must be from 0 to ${MAX_ID}`)];
}

function* podErrors(pod: Pod, minor: number): Iterable<FieldError> {
  const holder = podHolder(pod);
  const { fsGroup, supplementalGroups = [] } = holder.context;
  yield* idError(holder, ['fsGroup'], fsGroup);
  yield* supplementalGroups.flatMap((id, index) => idError(holder, ['supplementalGroups', index], id));
  const choices = [
    ['fsGroupChangePolicy', 'OnRootMismatch', 'Always'],
    ['supplementalGroupsPolicy', 'Merge', 'Strict'],
    // MountOption needs a feature gate, which is off in every version that could be tried.
    ['seLinuxChangePolicy', 'Recursive', ...(minor > 34 ? ['MountOption'] : [])],
  ] as const;
  for (const [field, ...allowed] of choices) {
    const value = holder.context[field];
    if (value === undefined || allowed.some((one) => one === value)) continue;
    yield contextError(holder, [field], `sets ${field} to "${value}"; it must be ${allowed.join(' or ')}`);
  }
}

/** Privileges that contradict each other, and ids or policies that do not exist. */
export function* privilegeErrors(pod: Pod, minor: number): Iterable<FieldError> {
  for (const ref of containersOf(pod)) yield* containerErrors(pod, ref);
  for (const holder of holdersOf(pod)) {
    for (const field of ['runAsUser', 'runAsGroup'] as const) yield* idError(holder, [field], holder.context[field]);
  }
  yield* podErrors(pod, minor);
}
