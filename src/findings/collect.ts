import type { Assessment, Draft } from './draft.ts';
import { valueHints, workloadHints } from './hints/hints.ts';
import { policyDrafts } from './policies.ts';
import { verdictDrafts } from './verdicts.ts';

/** Everything that one cluster's view of one tree has to say. */
export function draftsOf(assessment: Assessment): Draft[] {
  const { judged, units, judge } = assessment;
  return [
    ...judged.flatMap((one) => [...verdictDrafts(one), ...workloadHints(one)]),
    ...units.flatMap((unit) => valueHints(unit, judge.cluster.name)),
    ...policyDrafts(assessment),
  ];
}
