// Gathers every kind of finding for one cluster.

import { valueHints, workloadHints } from './hints/hints.ts';
import { labelledByScript } from './hints/labelled-by-script.ts';
import { unlistedGrants } from './hints/unlisted-grant.ts';
import type { PendingFinding } from './pending.ts';
import { policyFindings } from './policies.ts';
import type { ClusterReview } from './review.ts';
import { guessFindings, verdictFindings } from './verdicts.ts';

/** Everything that one cluster's view of one tree has to say. */
export async function collectFindings(reviewed: ClusterReview): Promise<PendingFinding[]> {
  const { reviews, units, admission } = reviewed;
  return [
    ...reviews.flatMap((one) => [...verdictFindings(one), ...workloadHints(one)]),
    ...(reviewed.guesses ?? []).flatMap(guessFindings),
    ...units.flatMap((unit) => valueHints(unit, admission.cluster.name)),
    ...policyFindings(reviewed),
    ...(await unlistedGrants(reviewed)),
    ...(await labelledByScript(reviewed)),
  ];
}
