import { groupBy } from '../base/collections.ts';
import { idOf } from '../workloads/pod-source.ts';
import { identityInUnit, identityOf, type PendingFinding } from './pending.ts';

export interface Pairing {
  /** Of the head. */
  existing: Set<PendingFinding>;
  /** Of the base. */
  gone: PendingFinding[];
}

/** Pairs findings by occurrence: a moved file adds nothing, and a second overlay with the same fault adds one. */
export function compareFindings(base: readonly PendingFinding[], head: readonly PendingFinding[]): Pairing {
  const existing = new Set<PendingFinding>();
  const matched = new Set<PendingFinding>();
  // A unit's own findings are paired first, so that the new one is the one in the new unit.
  for (const keyOf of [identityInUnit, identityOf]) {
    const open: Map<string, PendingFinding[]> = groupBy(
      base.filter((finding) => !matched.has(finding)),
      keyOf,
    );
    for (const finding of head) {
      const twin = existing.has(finding) ? undefined : open.get(keyOf(finding))?.pop();
      if (!twin) continue;
      existing.add(finding);
      matched.add(twin);
    }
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
