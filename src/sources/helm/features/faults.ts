// Decides which of a trial's violations are reported: not those that the defaults have, nor those that the user asked for by name.

import { INVALID } from '../../../admission/chain.ts';
import type { Violation } from '../../../admission/violation.ts';
import { type Json, type Path, startsWith } from '../../../base/json.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import { actionsOf, type Key, switchesOf } from '../../../gotemplate/tag.ts';
import { existingPart } from '../trace/align.ts';
import { type Assignment, switchesIn } from './assignments.ts';
import { readsInPlaceholders } from './fillers.ts';
import type { Trial } from './trial.ts';

/** A reason to refuse a workload, wherever it was rendered. */
export interface Fault {
  workload: string;
  violation: Violation;
  /** The violation's path in the workload. */
  path: Path;
}

export interface PrintedFault extends Fault {
  document: Printed;
}

/** Gives the faults of one object. */
export type Judge = (object: Json) => Promise<Fault[]>;

/** Words of a field's path that say nothing about which switch it belongs to. */
const GENERIC =
  /^(?:spec|metadata|annotations|\w*[cC]ontainers|volumes|ports|add|drop|type|path|name|value|user|role|level|host)$/;

/** The kind is left out: a switch between Deployment and DaemonSet brings no new fault. */
export function idOfFault({ workload, violation: { rule, container, value } }: Fault): string {
  return [workload, rule, container, value].join('\0');
}

/** A fault by the lines that print it, which stay the same when a value renames its workload or container. */
export function sourceOfFault({ path, document, violation: { rule, value } }: PrintedFault): string {
  const labels = [['kind'], existingPart(document.value, path)].map((one) => document.labelAt(one));
  const lines = labels.flatMap((label) => [label, ...actionsOf(label)]).map(({ template, line }) => [template, line]);
  return JSON.stringify([rule, value, lines, labels[1]?.key?.path]);
}

export class KnownFaults {
  private readonly ids: ReadonlySet<string>;
  /** One setting on the pod would end these for every container, those that a switch adds too. */
  private readonly ofPods: ReadonlySet<string>;

  /** @param others those of the chart's variants, which are reported already. */
  constructor(
    private readonly defaults: readonly Fault[],
    others: readonly Fault[],
  ) {
    this.ids = new Set([...defaults, ...others].map(idOfFault));
    this.ofPods = new Set(defaults.flatMap((fault) => KnownFaults.idOfPod(fault) ?? []));
  }

  private static idOfPod({ workload, violation: { rule, value, remedy } }: Fault): string | undefined {
    return remedy?.podLevel && [workload, rule, value].join('\0');
  }

  newAmong<T extends Fault>(faults: readonly T[]): T[] {
    const present = new Set(faults.map(({ workload }) => workload));
    const withoutName = (fault: Fault): string => idOfFault({ ...fault, workload: '' });
    // A workload that is gone, while another has its very faults, was renamed.
    const renamed = new Set(this.defaults.filter(({ workload }) => !present.has(workload)).map(withoutName));
    return faults.filter(
      (fault) =>
        !this.ids.has(idOfFault(fault)) &&
        !this.ofPods.has(KnownFaults.idOfPod(fault) ?? '') &&
        !renamed.has(withoutName(fault)),
    );
  }
}

/** The assignment whose value is printed as the refused field, or as the block that lacks it. */
function assignmentPrinted({ path, document }: PrintedFault, { assignments }: Trial): Assignment | undefined {
  const { key, computed } = document.tagAt(existingPart(document.value, path));
  return key && !computed ? assignments.find((one) => startsWith(key.path, one.path)) : undefined;
}

/** The keys that switched on the text where a fault lies, or that are printed there. */
export function keysBehind({ path, document }: PrintedFault): Key[] {
  const existing = existingPart(document.value, path);
  return [document.labelAt(existing), document.tagAt(existing)].flatMap((tag) => [
    ...(tag.key ? [tag.key] : []),
    ...switchesOf(tag),
  ]);
}

/** A placeholder of the wrong type, or a value that cannot be empty, is the search's own mistake. */
export function isOfWrongType({ violation }: Fault, assignments: readonly Assignment[]): boolean {
  return (
    violation.rule === INVALID &&
    assignments.some(({ role, value }) => role !== 'exact' || value === null || value === '')
  );
}

/** It lies in what the search made up, as in a container that the user would write whole. */
export function isOfPlaceholder(fault: PrintedFault, trial: Trial): boolean {
  if (trial.assignments.every(({ role }) => role === 'exact')) return isOfWrongType(fault, trial.assignments);
  const isTheirs = isNamedAfterField(readsInPlaceholders(trial), fault);
  return (
    isOfWrongType(fault, trial.assignments) ||
    isTheirs ||
    (assignmentPrinted(fault, trial)?.role ?? 'exact') !== 'exact'
  );
}

/** The refused field, and those that would have to change with it. */
function fieldsOf({ path, remedy }: Violation): Path[] {
  return [path, ...(remedy?.changes ?? []).map((change) => change.path)];
}

function isNamedAfterField(keys: readonly { path: Path }[], { violation }: Fault): boolean {
  const fields = fieldsOf(violation)
    .flat()
    .flatMap((name) => (typeof name === 'string' && !GENERIC.test(name) ? name.toLowerCase().replace(/s$/, '') : []));
  return keys.some(({ path }) =>
    path.some((name) => fields.some((field) => String(name).toLowerCase().includes(field))),
  );
}

/**
 * Whether a switch is the refused field itself: it is named after one of the fields, or it is printed as each of them.
 * What follows from such a switch is asked for too, as host ports follow from hostNetwork.
 */
export function isAskedFor(faults: readonly PrintedFault[], trial: Trial): boolean {
  const printed = faults.filter((fault) => assignmentPrinted(fault, trial));
  const follows = ({ violation }: Fault): boolean =>
    fieldsOf(violation).some((field) => printed.some((other) => startsWith(other.violation.path, field)));
  return faults.some((fault) => isNamedAfterField(switchesIn(trial.assignments), fault)) || faults.every(follows);
}
