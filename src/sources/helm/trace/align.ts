// Matches paths between helm's document and the engine's.

import { isDeepStrictEqual } from 'node:util';
import { at, isObject, type Json, type Path } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';

/** What tells list items apart. Maps with none of these go by their position. */
const IDENTIFYING = ['name', 'mountPath', 'containerPort'];

/** Flags that are as good absent as false. `allowPrivilegeEscalation` is not one. */
export const OFF_BY_DEFAULT = [
  'hostNetwork',
  'hostPID',
  'hostIPC',
  'hostProcess',
  'privileged',
  'shareProcessNamespace',
];

export function identityOf(item: Json | undefined): string {
  return JSON.stringify(isObject(item) ? IDENTIFYING.map((key) => at(item, key) ?? null) : item);
}

/** The index in `to` of the item that `from` has at `index`. */
function counterpart(from: Json[], to: Json[], index: number): number | undefined {
  const identity = identityOf(from[index]);
  const alike = (list: Json[]): number[] => [...list.keys()].filter((one) => identityOf(list[one]) === identity);
  const ours = alike(from);
  const theirs = alike(to);
  if (ours.length === theirs.length) return theirs[ours.indexOf(index)];
  const equal = theirs.filter((one) => isDeepStrictEqual(to[one], from[index]));
  return equal.length === 1 ? equal[0] : undefined;
}

/** The start of `path` that `value` has. */
export function existingPart(value: Json, path: Path): Path {
  const depth = path.findIndex((_, index) => at(value, ...path.slice(0, index + 1)) === undefined);
  return depth < 0 ? path : path.slice(0, depth);
}

/** As much of a path in `from` as `to` has too, with `to`'s own list indices. */
export function follow(from: Json, to: Json, path: Path): Path {
  const followed: (string | number)[] = [];
  let ours: Json | undefined = from;
  let theirs: Json | undefined = to;
  for (const name of path) {
    const other = Array.isArray(ours) && Array.isArray(theirs) ? counterpart(ours, theirs, Number(name)) : name;
    if (other === undefined) break;
    ours = at(ours, name);
    theirs = at(theirs, other);
    if (ours === undefined || theirs === undefined) break;
    followed.push(other);
  }
  return followed;
}

/** How much of the path leads to the innermost list item above its field. */
export function itemDepth(path: Path): number {
  return path.slice(0, -1).findLastIndex((name) => typeof name === 'number') + 1;
}

/** A path of `from` as `to` would spell it; undefined if a list item on the way is not there. */
export function translate(from: Json, to: Json, path: Path): Path | undefined {
  const followed = follow(from, to, path);
  return followed.length < itemDepth(existingPart(from, path).concat(''))
    ? undefined
    : [...followed, ...path.slice(followed.length)];
}

/** The path in `copy`, if `copy` has what `original` has there, or lacks it from the same ancestor down. */
export function agreedPath(original: Json, copy: Json, path: Path): Path | undefined {
  const existing = existingPart(original, path);
  const followed = follow(original, copy, path);
  if (followed.length < existing.length) return undefined;
  const own = [...followed, ...path.slice(followed.length)];
  const ours = at(original, ...existing);
  const theirs = at(copy, ...followed);
  const isCollection = (value: Json | undefined): boolean => typeof value === 'object' && value !== null;
  const same = isCollection(ours)
    ? isCollection(theirs) && Array.isArray(ours) === Array.isArray(theirs)
    : ours === theirs;
  return same && existingPart(copy, own).length === existing.length ? own : undefined;
}

/** Whether `after` shows a change to `before`. To Kubernetes, null is as good as absent, and so is false for a flag. */
export function isMade({ path, value }: Change, before: Json, after: Json): boolean {
  const parent = translate(before, after, path.slice(0, -1));
  const name = path.at(-1);
  if (!parent || name === undefined) return false;
  if (value !== undefined && !(value === false && OFF_BY_DEFAULT.includes(String(name)))) {
    const owner = at(after, ...parent);
    const candidates = Array.isArray(owner) ? owner : [at(owner, name)];
    return candidates.some((candidate) => isDeepStrictEqual(candidate, value));
  }
  const followed = follow(before, after, path);
  const left = followed.length < path.length ? null : at(after, ...followed);
  return left === null || (left === false && (value === false || at(before, ...path) === true));
}
