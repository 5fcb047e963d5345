import { groupBy } from '../yaml/collections.ts';
import { type Draft, identityOf } from './draft.ts';

export interface Comparison {
  /** Of the head. */
  existing: Set<Draft>;
  /** Of the base. */
  gone: Draft[];
}

/** Pairs findings by occurrence: a moved file adds nothing, and a second overlay with the same fault adds one. */
export function compareDrafts(base: readonly Draft[], head: readonly Draft[]): Comparison {
  const [existing, matched] = [new Set<Draft>(), new Set<Draft>()];
  // A unit's own findings are paired first, so that the new one is the one in the new unit.
  for (const keyOf of [(draft: Draft): string => `${identityOf(draft)}\0${draft.unit}`, identityOf]) {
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
