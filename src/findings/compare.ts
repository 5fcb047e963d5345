import { groupBy } from '../base/collections.ts';
import { type Draft, identityInUnit, identityOf, idOf } from './draft.ts';

export interface Comparison {
  /** Of the head. */
  existing: Set<Draft>;
  /** Of the base. */
  gone: Draft[];
}

/** Pairs findings by occurrence: a moved file adds nothing, and a second overlay with the same fault adds one. */
export function compareDrafts(base: readonly Draft[], head: readonly Draft[]): Comparison {
  const existing = new Set<Draft>();
  const matched = new Set<Draft>();
  // A unit's own findings are paired first, so that the new one is the one in the new unit.
  for (const keyOf of [identityInUnit, identityOf]) {
    const open: Map<string, Draft[]> = groupBy(
      base.filter((draft) => !matched.has(draft)),
      keyOf,
    );
    for (const draft of head) {
      const twin = existing.has(draft) ? undefined : open.get(keyOf(draft))?.pop();
      if (!twin) continue;
      existing.add(draft);
      matched.add(twin);
    }
  }
  return { existing, gone: base.filter((draft) => !matched.has(draft)) };
}

/** Those of `drafts` that are left once each of `others` has cancelled one with its key. */
export function unmatched(
  drafts: readonly Draft[],
  others: readonly Draft[],
  keyOf: (draft: Draft) => string,
): Draft[] {
  const open: Map<string, Draft[]> = groupBy(others, keyOf);
  return drafts.filter((draft) => !open.get(keyOf(draft))?.pop());
}

function fieldOf({ cluster, judged, at }: Draft): string {
  return [cluster, judged ? idOf(judged.workload) : '', ...at.path].join('\0');
}

/** The errors that are gone for good: not hidden, nor back on the same field under another rule or value. */
export function fixedErrors({ existing, gone }: Comparison, head: readonly Draft[], hidden: readonly Draft[]): Draft[] {
  const isError = ({ severity }: Draft): boolean => severity === 'error';
  const added = head.filter((draft) => isError(draft) && !existing.has(draft));
  return unmatched(unmatched(gone.filter(isError), hidden, identityOf), added, fieldOf);
}
