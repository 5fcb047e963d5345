// Decides where one policy's errors end and the next one's start, since the server lists them in one row.

import { groupBy, minBy } from '../../base/collections.ts';
import { type Complaint, mergeComplaints } from './message.ts';

export interface PolicyError {
  complaint: Complaint;
  /** Which container it is under: init containers come first, and the pod's own fields before all. Some do not tell. */
  position: number | undefined;
}

/** The order in which PSP admission checks the pod, and then each container. */
const PSP_ORDER = {
  pod: ['fsGroup', 'supplementalGroups', 'seLinux', 'hostNetwork', 'hostPID', 'hostIPC', 'volumes'],
  container: [
    ...['runAsUser', 'runAsGroup', 'seLinux', 'privileged', 'allowedProcMountTypes', 'allowedCapabilities'],
    ...['hostPorts', 'readOnlyRootFilesystem', 'allowPrivilegeEscalation'],
  ],
};
/** A container may have the same error several times over, for several items of a list. */
const LISTS = /\/(?:hostPorts|allowedCapabilities|volumes|supplementalGroups|seLinux)$/;
export const POD_POSITION = -1;

function rankOf({ complaint, position }: PolicyError): number {
  return PSP_ORDER[position === POD_POSITION ? 'pod' : 'container'].indexOf(complaint.rule.slice('psp/'.length));
}

function startsAnew(next: PolicyError, earlier: readonly PolicyError[]): boolean {
  const last = earlier.findLast(({ position }) => position !== undefined);
  if (!last || next.position === undefined || last.position === undefined) return false;
  const { rule, says, allowed } = next.complaint;
  const like = earlier.findLast(({ complaint }) => complaint.rule === rule && complaint.says === says);
  if (like && allowed.length > 0 && like.complaint.allowed.length > 0 && `${like.complaint.allowed}` !== `${allowed}`)
    return true;
  if (next.position !== last.position) return next.position < last.position;
  const rank = rankOf(next);
  return rank >= 0 && (rank < rankOf(last) || (rank === rankOf(last) && !LISTS.test(rule)));
}

/** The server's PSP message names no policy, but each goes through the pod in one order. */
function pspLists(errors: readonly PolicyError[]): Complaint[][] {
  const lists: PolicyError[][] = [];
  for (const error of errors) {
    const current = lists.at(-1);
    if (current && !startsAnew(error, current.slice(-50))) current.push(error);
    else lists.push([error]);
  }
  return lists.map((list) => list.map(({ complaint }) => complaint));
}

/** An error that names no SCC is listed once for all that raise it, and so counts for each. */
function sccLists(errors: readonly PolicyError[]): Complaint[][] {
  const all = errors.map(({ complaint }) => complaint);
  const names = [
    ...groupBy(
      all.flatMap(({ policies }) => policies),
      (name) => name,
    ).keys(),
  ].slice(0, 20);
  return names.length > 1 ? names.map((name) => all.filter(({ policies: [own = name] }) => own === name)) : [all];
}

function sizeOf(list: readonly Complaint[]): number {
  return mergeComplaints([...list]).reduce((sum, { values }) => sum + Math.max(1, values.length), 0);
}

/**
 * The errors of the policy that comes closest to admitting the pod, and what each other one objects to besides.
 * @param isCut the last policy's errors may be incomplete, so it is not taken for the closest.
 */
export function byPolicy(
  errors: readonly PolicyError[],
  engine: 'psp' | 'scc',
  isCut: boolean,
): { closest: Complaint[]; others: Complaint[][] } {
  const lists = engine === 'psp' ? pspLists(errors) : sccLists(errors);
  const whole = isCut && lists.length > 1 ? lists.slice(0, -1) : lists;
  // A controller's retries list the policies in any order.
  const ordered = whole.map((list) => ({ list, key: JSON.stringify(list) })).sort((a, b) => (a.key < b.key ? -1 : 1));
  const closest = minBy(ordered, ({ list }) => sizeOf(list))?.list ?? [];
  const keyOf = ({ rule, values, containers }: Complaint): string => `${rule} ${values} ${containers}`;
  const known = new Set(closest.map(keyOf));
  const others = lists
    .filter((list) => list !== closest)
    .map((list) => mergeComplaints(list.filter((one) => !known.has(keyOf(one)))));
  return { closest, others: others.filter((list) => list.length > 0) };
}
