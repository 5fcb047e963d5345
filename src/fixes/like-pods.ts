// Spares asking the engines again about a pod that they have seen the like of.

import { remember } from '../base/collections.ts';
import type { View } from '../cluster/view.ts';
import type { PodReview } from '../findings/review.ts';

/** Remembers an answer for all pods that are alike, in namespaces and with grants that are alike. */
export function perLikePod<T>(): (review: PodReview, answer: () => T) => T {
  const known = new WeakMap<View, Map<string, T>>();
  return ({ verdict: { template, context, violations } }, answer) => {
    const { view, cluster, namespace, psa, usable } = context;
    const key = JSON.stringify([
      cluster.name,
      template,
      violations.length,
      namespace,
      psa.enforce.level,
      psa.enforce.version,
      [...usable.keys()],
    ]);
    return remember(
      remember(known, view, () => new Map()),
      key,
      answer,
    );
  };
}
