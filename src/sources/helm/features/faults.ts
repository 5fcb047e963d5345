// Decides which of a trial's violations are news: not those that the defaults have, nor those that the user asked for by name.

import { INVALID } from '../../../admission/chain.ts';
import type { Violation } from '../../../admission/violation.ts';
import { at, type Json, type Path, startsWith } from '../../../base/json.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import { UNWRITTEN } from '../../../gotemplate/tag.ts';
import { switchesIn } from './assignments.ts';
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
export type Judge = (object: Json) => Fault[];

/** Words of a field's path that say nothing about which switch it belongs to. */
const GENERIC =
  /^(?:spec|metadata|annotations|\w*[cC]ontainers|volumes|ports|add|drop|type|path|name|value|user|role|level|host)$/;

/** The kind is left out: a switch between Deployment and DaemonSet brings no new fault. */
export function idOfFault({ workload, violation: { rule, container, value } }: Fault): string {
  return [workload, rule, container, value].join('\0');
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

/** A placeholder of the wrong type is the search's own mistake. */
export function isOfPlaceholder({ violation }: Fault, { assignments }: Pick<Trial, 'assignments'>): boolean {
  return violation.rule === INVALID && assignments.some(({ role }) => role !== 'exact');
}

/** Whether a switch of the trial is the refused field itself: it is named after the field, or printed as its value. */
export function isAskedFor({ violation, path, document }: PrintedFault, trial: Trial): boolean {
  const given = [...switchesIn(trial.assignments), ...readsInPlaceholders(trial)];
  const fields = violation.path.filter((name) => typeof name === 'string' && !GENERIC.test(name));
  const isNamed = (name: string | number, field: string | number): boolean =>
    String(name).toLowerCase().includes(String(field).toLowerCase().replace(/s$/, ''));
  if (given.some((one) => one.path.some((name) => fields.some((field) => isNamed(name, field))))) return true;
  const { key, computed } = at(document.value, ...path) === undefined ? UNWRITTEN : document.tagAt(path);
  return key !== undefined && !computed && trial.assignments.some((one) => startsWith(key.path, one.path));
}
