// Pairs the head's findings with the base's.

import { groupBy } from '../base/collections.ts';
import { idOf } from '../workloads/pod-source.ts';
import { identityInUnit, identityOf, type PendingFinding } from './pending.ts';
import type { PodReview } from './review.ts';

export interface Pairing {
  /** Of the head. */
  existing: Set<PendingFinding>;
  /** Of the base. */
  gone: PendingFinding[];
}

/** The pods that each revision deploys. A workload that a unit has on both sides did not move. */
export interface Deployments {
  base: readonly PodReview[];
  head: readonly PodReview[];
}

/** Kinds that are named anew for each run, since they cannot be updated. */
const RUN_ONCE = ['Job', 'Pod'];

function deploymentKey({ workload, unit, verdict }: PodReview): string {
  return [verdict.context.cluster.name, unit.id, idOf(workload)].join('\0');
}

/** A name without the parts that are a version, a date or a hash. */
function stemOf(name: string): string {
  return name
    .split(/[-.]/)
    .filter((part) => !/\d|^[a-f]{6,}$|^[b-df-hj-np-tv-xz]{5,}$/.test(part))
    .join('-');
}

function identityOfRun(finding: PendingFinding): string {
  const { kind = '', name = '' } = finding.review?.workload.manifest ?? {};
  if (!RUN_ONCE.includes(kind) || stemOf(name) === '') return identityInUnit(finding);
  const container = finding.container && stemOf(finding.container);
  return `${identityOf({ ...finding, container }, stemOf(name))}\0${finding.unit}`;
}

/** Pairs findings by occurrence: a moved file adds nothing, and a second overlay with the same fault adds one. */
export function compareFindings(
  base: readonly PendingFinding[],
  head: readonly PendingFinding[],
  deployments: Deployments,
): Pairing {
  const existing = new Set<PendingFinding>();
  const matched = new Set<PendingFinding>();
  const pair = (
    olds: readonly PendingFinding[],
    news: readonly PendingFinding[],
    keyOf: (finding: PendingFinding) => string,
  ): void => {
    const open: Map<string, PendingFinding[]> = groupBy(
      olds.filter((finding) => !matched.has(finding)),
      keyOf,
    );
    for (const finding of open.size > 0 ? news : []) {
      const counterpart = existing.has(finding) ? undefined : open.get(keyOf(finding))?.pop();
      if (!counterpart) continue;
      existing.add(finding);
      matched.add(counterpart);
    }
  };
  pair(base, head, identityInUnit);
  if (matched.size < base.length && existing.size < head.length) {
    // Only what is gone from one place and new in another can have moved, or been renamed.
    const absentFrom = (reviews: readonly PodReview[]): ((finding: PendingFinding) => boolean) => {
      const keys = new Set(reviews.map(deploymentKey));
      return ({ review }) => !review || !keys.has(deploymentKey(review));
    };
    const left = base.filter(absentFrom(deployments.head));
    const arrived = head.filter(absentFrom(deployments.base));
    pair(left, arrived, (finding) => identityOf(finding));
    pair(left, arrived, identityOfRun);
  }
  return { existing, gone: base.filter((finding) => !matched.has(finding)) };
}

/** Those of `findings` that are left once each of `others` has cancelled one with its key. */
export function unmatched(
  findings: readonly PendingFinding[],
  others: readonly PendingFinding[],
  keyOf: (finding: PendingFinding) => string,
): PendingFinding[] {
  const open: Map<string, PendingFinding[]> = groupBy(others, keyOf);
  return findings.filter((finding) => !open.get(keyOf(finding))?.pop());
}

function fieldOf({ cluster, review, at }: PendingFinding): string {
  return [cluster, review ? idOf(review.workload) : '', ...at.path].join('\0');
}

/** The errors that are gone for good: not hidden, nor back on the same field under another rule or value. */
export function fixedErrors(
  { existing, gone }: Pairing,
  head: readonly PendingFinding[],
  hidden: readonly PendingFinding[],
): PendingFinding[] {
  const isError = ({ severity }: PendingFinding): boolean => severity === 'error';
  const added = head.filter((finding) => isError(finding) && !existing.has(finding));
  return unmatched(unmatched(gone.filter(isError), hidden, identityOf), added, fieldOf);
}
