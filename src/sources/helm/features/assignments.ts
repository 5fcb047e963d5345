// The values that the search gives a chart, and how they are shown and handed to helm.

import {
  assign,
  at,
  formatPath,
  isObject,
  type Json,
  nest,
  objectAt,
  type Path,
  startsWith,
} from '../../../base/json.ts';
import type { Sourced } from '../../../yaml/source.ts';
import { unitOf } from '../trace/value-edits.ts';
import type { ValuesSource } from '../values.ts';

export interface Assignment {
  path: Path;
  value: Json;
  /**
   * `exact`: this very value switches something on. `any`: so would any other that is not empty.
   * `filler`: it switches nothing, and only lets the chart render.
   */
  role: 'exact' | 'any' | 'filler';
  /** The value is made up, and stands for any but this one. */
  unlike?: string;
}

export const PLACEHOLDER = 'example';
const PLACEHOLDER_NUMBER = 4242;

const NUMBER_NAME = /(?:port|replicas|count|uid|gid|runAs(?:User|Group)|fsGroup|seconds|limit)$/i;
const FLAG_NAME = /^(?:enabled?|create|install)$|Enabled$|^(?:enable|use|is|allow|disable)[A-Z]/;

/** A value that is not empty, of the type that the key has now, or that its name suggests. */
export function placeholderAt(path: Path, current: Json | undefined): Assignment {
  const name = String(path.at(-1));
  const isUnset = current === undefined || current === null;
  if (typeof current === 'boolean' || (isUnset && FLAG_NAME.test(name))) return { path, value: true, role: 'exact' };
  if (Array.isArray(current)) return { path, value: [PLACEHOLDER], role: 'any' };
  if (isObject(current)) return { path, value: { [PLACEHOLDER]: PLACEHOLDER }, role: 'any' };
  const isNumber = typeof current === 'number' || NUMBER_NAME.test(name);
  return { path, value: isNumber ? PLACEHOLDER_NUMBER : PLACEHOLDER, role: 'any' };
}

export function fillerAt(path: Path, current?: Json): Assignment {
  return { ...placeholderAt(path, current), role: 'filler' };
}

export function idOfValues(assignments: readonly Assignment[]): string {
  return assignments
    .map(({ path, value }) => JSON.stringify([path, value]))
    .sort()
    .join();
}

/** Whether one undoes the other. What lies within a placeholder only gives it a shape. */
export function contradicts(a: Assignment, b: Assignment): boolean {
  const [outer, inner] = a.path.length <= b.path.length ? [a, b] : [b, a];
  if (!startsWith(inner.path, outer.path)) return false;
  return outer.path.length === inner.path.length ? idOfValues([a]) !== idOfValues([b]) : outer.role === 'exact';
}

/** Each assignment once, outer keys first. */
export function combined(...lists: (readonly Assignment[])[]): Assignment[] {
  const byPath = new Map(lists.flat().map((one) => [JSON.stringify(one.path), one]));
  const all = [...byPath.values()];
  const depthAmong = ({ path }: Assignment): number => all.filter((other) => startsWith(path, other.path)).length;
  return all.sort((a, b) => depthAmong(a) - depthAmong(b));
}

export function switchesIn(assignments: readonly Assignment[]): Assignment[] {
  return assignments.filter(({ role }) => role !== 'filler');
}

/** Such as `backup.enabled=true` or `backup.bucket set`. */
export function describeAssignment({ path, value, role, unlike }: Assignment): string {
  if (unlike !== undefined) return `${formatPath(path)} other than ${unlike}`;
  const written = typeof value === 'string' && value !== '' ? value : JSON.stringify(value);
  return role === 'exact' ? `${formatPath(path)}=${written}` : `${formatPath(path)} set`;
}

/** Helm replaces a list whole, so one that an assignment reaches into is first given as the defaults have it. */
export function asValues(assignments: readonly Assignment[], defaults: Sourced): ValuesSource[] {
  const lists = assignments.flatMap(({ path }): ValuesSource[] => {
    const list = unitOf(path);
    const items = list.length < path.length ? at(defaults.value, ...list) : undefined;
    return Array.isArray(items) ? [{ value: objectAt(nest(list, items)), origin: defaults.origin }] : [];
  });
  // Each is traced to the line of values.yaml that offers it.
  return [
    ...lists,
    ...assignments.map(({ path, value }) => ({
      value: objectAt(assign({}, path, value)),
      set: { path },
      origin: defaults.origin,
      isTrial: true,
    })),
  ];
}
