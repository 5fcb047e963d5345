// A finding before it has a line, and what makes two the same.

import type { Severity, Violation } from '../admission/violation.ts';
import type { Path } from '../base/json.ts';
import type { Address } from '../base/origin.ts';
import type { RuleId } from '../base/rule-id.ts';
import type { PodReview } from './review.ts';

/** A finding before its lines are looked up, which is the costly part and is not done for the base. */
export interface PendingFinding {
  rule: RuleId;
  severity: Severity;
  unit: string;
  cluster: string;
  message: string;
  /** What was found, in a form that survives moving and reordering. */
  value: string;
  at: Address;
  related: { address: Address; note: string }[];
  container?: string;
  review?: PodReview;
  violation?: Violation;
  /** For a chart's feature: how its message starts, and the keys of each least set of values that brings it. */
  condition?: string;
  switches?: string[][];
  /** The change takes its waiver away. */
  isUnwaived?: boolean;
}

/** What makes two findings the same one, wherever their lines are. */
export function identityOf(
  { cluster, review, rule, container, value, severity }: PendingFinding,
  name?: string,
): string {
  const { manifest, namespace } = review?.workload ?? {};
  const workload = manifest ? `${manifest.kind}/${namespace}/${name ?? manifest.name}` : '';
  return [cluster, workload, rule, container, value, severity].join('\0');
}

/** Tells the same finding in two units apart. */
export function identityInUnit(finding: PendingFinding): string {
  return `${identityOf(finding)}\0${finding.unit}`;
}

/** A finding on a field of a Namespace, policy or grant. */
export interface PolicyNote {
  rule: RuleId;
  severity: Severity;
  path: Path;
  message: string;
}
