// Decides where a change admits less than the base did, by looking for loosenings with the two swapped.

import { gainedOptIns } from '../cluster/namespace.ts';
import { counterpartOf, loosenedState, weakening } from './loosened/state.ts';
import type { ClusterReview } from './review.ts';

export interface Tightening {
  everywhere: boolean;
  namespaces: ReadonlySet<string>;
  /** Those of them that the base defined, and that something was therefore meant to run in. */
  established: ReadonlySet<string>;
}

export function tighteningOf(base: ClusterReview, head: ClusterReview): Tightening {
  const reversed = loosenedState(head, { ...base, reviews: [], hidden: [] });
  // Read in reverse, a Namespace that the head adds is one that is removed.
  const added = head.admission.state
    .all('namespace')
    .filter(
      (definition) =>
        !definition.owner?.variant &&
        !counterpartOf(definition, base) &&
        weakening(definition.manifest.name, head, definition),
    )
    .map(({ manifest }) => manifest.name);
  const injected = head.admission.state.all('namespace').filter((definition) => {
    const before = counterpartOf(definition, base);
    return before && gainedOptIns(before.content, definition.content).length > 0;
  });
  const established = new Set([
    ...reversed.flatMap(({ namespace }) => namespace ?? []),
    ...injected.map(({ manifest }) => manifest.name),
  ]);
  return {
    everywhere: reversed.some(({ namespace }) => namespace === undefined),
    namespaces: new Set([...established, ...added]),
    established,
  };
}
