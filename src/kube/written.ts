// Finds the field of the template that a field of the judged pod came from.

import { at, type Json, type Path } from '../base/json.ts';
import { CONTAINER_LISTS, containersOf, holdersOf, POD_CONTEXT, type Pod } from './pod.ts';
import { APPARMOR_PREFIX, annotationPath, seccompKey } from './profiles.ts';

export function fieldOf(pod: Pod, path: Path): Json | undefined {
  // A pod is plain JSON; its interfaces only lack the index signature that says so.
  return at(pod as unknown as Json, ...path);
}

/** Where a field of the pod under judgement came from in the template. */
export interface Written {
  path: Path;
  /** `hostNetwork` made it a host port; a `policy` filled it in; the `cluster` added it. */
  by?: 'hostNetwork' | 'policy' | 'cluster';
}

/** The other spellings of a seccomp or AppArmor profile, any of which may be the one that was written. */
function otherSpellings(pod: Pod, path: Path): Path[] {
  const key = path[2];
  const field = path.at(-2);
  return holdersOf(pod).flatMap((holder): Path[] => {
    const seccomp = seccompKey(holder);
    const appArmor = APPARMOR_PREFIX + holder.name;
    const typeOf = (profile: string, contextPath = holder.contextPath): Path => [...contextPath, profile, 'type'];
    if (key === seccomp) return [typeOf('seccompProfile')];
    if (key === appArmor) return [typeOf('appArmorProfile'), typeOf('appArmorProfile', POD_CONTEXT)];
    if (holder.contextPath.join() !== path.slice(0, -2).join()) return [];
    return field === 'seccompProfile'
      ? [annotationPath(seccomp)]
      : field === 'appArmorProfile'
        ? [annotationPath(appArmor)]
        : [];
  });
}

/** An injector moves containers, so they are told by name. Undefined for a path in one that the template lacks. */
export function inTemplate(template: Pod, pod: Pod, path: Path): Path | undefined {
  const [, list, index, ...rest] = path;
  if (typeof index !== 'number' || !CONTAINER_LISTS.some((one) => one === list)) return path;
  const namePath = [...path.slice(0, 3), 'name'];
  const name = fieldOf(pod, namePath);
  if (name === fieldOf(template, namePath)) return path;
  const own = containersOf(template).find((ref) => ref.name === name);
  return own && [...own.path, ...rest];
}

/** Follows a path of `pod` back through defaulting, mutation and syncing to the `template` that it was made from. */
export function writtenPath(template: Pod, pod: Pod, judged: Path): Written {
  const path = inTemplate(template, pod, judged);
  if (!path) return { path: ['spec'], by: 'cluster' };
  const [, list, index, ...rest] = path;
  if (list === 'volumes' && typeof index === 'number') {
    const writtenAt = pod.spec.volumes?.[index]?.writtenAt;
    return writtenAt === undefined
      ? { path: ['spec'], by: 'cluster' }
      : { path: ['spec', 'volumes', writtenAt, ...rest] };
  }
  const value = fieldOf(pod, judged);
  if (path.at(-2) === 'add') {
    // Filling in capabilities sorts them.
    const added = containersOf(template).find((ref) => ref.list === list && ref.index === index)?.context.capabilities
      ?.add;
    const position = typeof value === 'string' ? (added?.indexOf(value) ?? -1) : -1;
    return position < 0 ? { path: path.slice(0, -3), by: 'policy' } : { path: [...path.slice(0, -1), position] };
  }
  const written = fieldOf(template, path);
  if (path.at(-1) === 'hostPort' && value && !written)
    return { path: [...path.slice(0, -1), 'containerPort'], by: 'hostNetwork' };
  if (value === undefined || written !== undefined) return { path };
  const counterpart = otherSpellings(template, path).find((other) => fieldOf(template, other) !== undefined);
  return counterpart ? { path: counterpart } : { path, by: 'policy' };
}
