import type { Judge, Ruling } from '../admission/judge.ts';
import type { Graded, Severity } from '../admission/verdict.ts';
import type { Address } from '../base/origin.ts';
import type { Workload } from '../kube/workload.ts';
import type { Deployed } from '../sources/deployed.ts';

/** One workload of one unit, with one cluster's verdict on it. */
export interface Judged {
  workload: Workload;
  deployed: Deployed;
  ruling: Ruling;
}

/** One cluster's view of one tree. */
export interface Assessment {
  judge: Judge;
  /** The units that are judged. Others only lend their Namespaces and policies. */
  units: Deployed[];
  judged: Judged[];
}

/** A finding before its lines are looked up, which is the costly part and is not done for the base. */
export interface Draft {
  rule: string;
  severity: Severity;
  unit: string;
  cluster: string;
  message: string;
  /** What was found, in a form that survives moving and reordering. */
  value: string;
  at: Address;
  related: { address: Address; note: string }[];
  container?: string;
  judged?: Judged;
  violation?: Graded;
}

export function idOf({ manifest, namespace }: Workload): string {
  return `${manifest.kind}/${namespace}/${manifest.name}`;
}

/** What makes two findings the same one, wherever their lines are. */
export function identityOf({ cluster, judged, rule, container, value, severity }: Draft): string {
  return [cluster, judged ? idOf(judged.workload) : '', rule, container, value, severity].join('\0');
}

/** Tells the same finding in two units apart. */
export function identityInUnit(draft: Draft): string {
  return `${identityOf(draft)}\0${draft.unit}`;
}
