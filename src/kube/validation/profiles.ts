// Validates seccomp and AppArmor profiles.

import { containersOf, effective, type Holder, holdersOf, type Pod, type Profile } from '../pod.ts';
import {
  APPARMOR_PREFIX,
  annotationPath,
  isAdmissionAnnotation,
  isDescending,
  isProfileName,
  profileField,
  profileText,
  REQUIRED_SCC_KEY,
  seccompKey,
} from '../profiles.ts';
import type { FieldError } from '../shape.ts';
import { contextError } from './field-error.ts';

type Field = 'seccompProfile' | 'appArmorProfile';

const TYPES = ['RuntimeDefault', 'Localhost', 'Unconfined'];

function fieldProblem(
  field: Field,
  { type = '', localhostProfile: name }: Profile,
): [key: string, text: string] | undefined {
  if (!TYPES.includes(type)) return ['type', `sets ${field}.type to "${type}"; it must be one of ${TYPES.join(', ')}`];
  if ((type === 'Localhost') !== (name !== undefined))
    return ['type', `must set ${field}.localhostProfile exactly when the type is Localhost`];
  if (name === undefined || (field === 'seccompProfile' ? isDescending(name) : name !== '' && name === name.trim()))
    return undefined;
  const wanted = field === 'seccompProfile' ? 'a relative path without ".."' : 'a name, with no space around it';
  return ['localhostProfile', `sets ${field}.localhostProfile to "${name}"; it must be ${wanted}`];
}

function* fieldErrors(pod: Pod, holder: Holder, field: Field): Iterable<FieldError> {
  const own = holder.context[field];
  const problem = own && fieldProblem(field, own);
  if (problem) return yield contextError(holder, [field, problem[0]], problem[1]);
  // A container's AppArmor annotation is held against the pod's field too; its seccomp annotation is not.
  const [key, setter] =
    field === 'seccompProfile'
      ? [seccompKey(holder), holder]
      : [APPARMOR_PREFIX + holder.name, effective(pod, holder, field)];
  const profile = setter.context[field];
  const annotation = pod.metadata.annotations[key];
  if (profile && annotation !== undefined && profileText(profileField(annotation) ?? {}) !== profileText(profile)) {
    yield contextError(
      setter,
      [field, 'type'],
      `sets ${field} to something else than annotation ${key}`,
      annotationPath(key),
    );
  }
}

function* annotationErrors(pod: Pod): Iterable<FieldError> {
  const names = new Set(containersOf(pod).map(({ name }) => APPARMOR_PREFIX + name));
  for (const [key, value] of Object.entries(pod.metadata.annotations)) {
    const path = annotationPath(key);
    const isAppArmor = key.startsWith(APPARMOR_PREFIX);
    if (isAppArmor && !names.has(key))
      yield { path, message: `annotation ${key} names a container that the pod lacks` };
    else if (
      isAdmissionAnnotation(key) &&
      key !== REQUIRED_SCC_KEY &&
      !isProfileName(isAppArmor ? 'apparmor' : 'seccomp', value)
    ) {
      yield {
        path,
        message: `annotation ${key} is "${value}"; it must be runtime/default, unconfined or localhost/NAME`,
      };
    }
  }
}

/** Seccomp and AppArmor profiles that are malformed, or whose two spellings differ. */
export function* profileErrors(pod: Pod): Iterable<FieldError> {
  for (const holder of holdersOf(pod)) {
    for (const field of ['seccompProfile', 'appArmorProfile'] as const) yield* fieldErrors(pod, holder, field);
  }
  yield* annotationErrors(pod);
}
