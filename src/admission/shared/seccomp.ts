// The checks of seccomp profiles that PSP and SCC share.

import type { Path } from '../../base/json.ts';
import { describeHolder, type Holder, type Pod, podHolder } from '../../kube/pod.ts';
import { annotationPath, isRuntimeDefault, profileText, seccompKey } from '../../kube/profiles.ts';
import { removing } from '../violation.ts';
import type { PolicyViolation } from './policy-violation.ts';

/** A seccomp profile in its annotation's spelling, and who sets it where. */
export interface SeccompSetting {
  text: string;
  holder: Holder;
  path: Path;
}

export function fromField(holder: Holder): SeccompSetting | undefined {
  const field = holder.context.seccompProfile;
  return field && { text: profileText(field), holder, path: [...holder.contextPath, 'seccompProfile', 'type'] };
}

export function fromAnnotation(pod: Pod, holder: Holder): SeccompSetting | undefined {
  const text = pod.metadata.annotations[seccompKey(holder)];
  return text === undefined ? undefined : { text, holder, path: annotationPath(seccompKey(holder)) };
}

export function unset(pod: Pod): SeccompSetting {
  const holder = podHolder(pod);
  return { text: '', holder, path: [...holder.contextPath, 'seccompProfile', 'type'] };
}

/** `docker/default` is the old name of `runtime/default`. */
export function listsProfile(allowed: readonly string[], text: string): boolean {
  return allowed.includes('*') || allowed.includes(text) || (isRuntimeDefault(text) && allowed.some(isRuntimeDefault));
}

/** The parts of a seccomp violation that PSP and SCC share. */
export function seccompViolation(
  { text, holder, path }: SeccompSetting,
  allowed: readonly string[],
): Omit<PolicyViolation, 'field' | 'error'> {
  return {
    path,
    container: holder.name,
    value: text,
    found: `${describeHolder(holder)} has ${text ? `seccomp profile ${text}` : 'no seccomp profile'}`,
    allowed: allowed.length > 0 ? `allows only ${allowed.join(', ')}` : 'allows no seccomp profile at all',
    remedy: removing([...holder.contextPath, 'seccompProfile'], annotationPath(seccompKey(holder))),
  };
}
