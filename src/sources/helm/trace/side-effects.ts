// Decides what else some values do to a document, beside the changes that were asked for.

import { changed } from '../../../base/changes.ts';
import { at, isObject, type Json, listAt, type Path } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import { follow, identityOf, isMade, OFF_BY_DEFAULT } from './align.ts';

export interface SideEffects {
  /** How many other fields differ. */
  count: number;
  /** A container or persistent storage is gone. */
  destroys: boolean;
  /** A container's port is gone or has another number. */
  movesPort: boolean;
  /** Another field of a securityContext is gone or different. */
  weakens: boolean;
  /** A securityContext has gained more than restricted asks of every pod. */
  goesFurther: boolean;
}

const HARDENING = /\/(?:allowPrivilegeEscalation|runAsNonRoot|seccompProfile\/type|capabilities\/drop\/"ALL")$/;
const VITAL = /\/(?:initC|c)ontainers\/[^/]*\/name$|\/(?:persistentVolumeClaim|volumeClaimTemplates)\//;

/** Each scalar by a path in which list items go by what tells them apart. */
function leavesOf(value: Json | undefined, path: string, leaves = new Map<string, Json>()): Map<string, Json> {
  if (Array.isArray(value))
    for (const item of value) leavesOf(item, `${path}/${identityOf(item).replaceAll('/', ' ')}`, leaves);
  else if (isObject(value)) {
    for (const [name, item] of Object.entries(value))
      if (item !== false || !OFF_BY_DEFAULT.includes(name)) leavesOf(item, `${path}/${name}`, leaves);
  } else if (value !== undefined && value !== null) leaves.set(path, value);
  return leaves;
}

/** Whether the volume that a path names, or mounts, is still there with a source of another type. */
function isReplacedVolume(path: Path, before: Json, after: Json): boolean {
  const list = path.at(-2);
  if (list !== 'volumes' && list !== 'volumeMounts') return false;
  const volumes = [...path.slice(0, list === 'volumes' ? -2 : -4), 'volumes'];
  const name = at(before, ...path, 'name');
  const index = listAt(before, ...volumes).findIndex((one) => at(one, 'name') === name);
  const followed = follow(before, after, [...volumes, index]);
  const [old, next] = [at(before, ...volumes, index), at(after, ...followed)];
  // A StatefulSet's claim template takes the volume's place, and its mounts stay.
  if (followed.length <= volumes.length)
    return listAt(after, 'spec', 'volumeClaimTemplates').some((claim) => at(claim, 'metadata', 'name') === name);
  return isObject(old) && Object.keys(old).some((source) => old[source] && !at(next, source));
}

/** Whether a change is made, or is no longer needed. */
export function isCured(change: Change, before: Json, after: Json): boolean {
  return isMade(change, before, after) || (change.value === undefined && isReplacedVolume(change.path, before, after));
}

export function sideEffectsOf(before: Json, after: Json, asked: readonly Change[]): SideEffects {
  const made = asked.filter((change) => isMade(change, before, after));
  const expected = leavesOf(at(changed(before, made), 'spec'), '');
  const found = leavesOf(at(after, 'spec'), '');
  const lost = [...expected.keys()].filter((key) => found.get(key) !== expected.get(key));
  const gained = [...found.keys()].filter((key) => !expected.has(key));
  const isSecurity = (key: string): boolean => key.includes('/securityContext/');
  return {
    count: lost.length + gained.length,
    destroys: lost.some((key) => VITAL.test(key) && !found.has(key)),
    movesPort: lost.some((key) => key.endsWith('/containerPort')),
    weakens: lost.some(isSecurity),
    goesFurther: [...lost, ...gained.filter((key) => !HARDENING.test(key))].some(isSecurity),
  };
}
