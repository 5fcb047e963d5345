// Turns verdicts into findings.

import { INVALID } from '../admission/chain.ts';
import { describeTraced } from '../admission/verdict.ts';
import type { Violation } from '../admission/violation.ts';
import { addressOf } from '../cluster/definitions.ts';
import type { PendingFinding } from './pending.ts';
import { addressInPod, type PodReview } from './review.ts';

export function aboutWorkload(review: PodReview): Pick<PendingFinding, 'unit' | 'cluster' | 'review'> {
  return { review, unit: review.unit.id, cluster: review.verdict.context.cluster.name };
}

/** Why a refusal of this pod breaks nothing that runs, if it does not. */
function whyDormant({ workload, unit }: PodReview): string | undefined {
  if (workload.manifest.isTest) return 'only helm test creates this pod';
  return unit.unlistedBy && `not deployed: ${unit.unlistedBy} does not list its file`;
}

export function violationFinding(review: PodReview, violation: Violation): PendingFinding {
  const { rule, severity, value, container, path, causes = [] } = violation;
  const dormant = severity === 'error' ? whyDormant(review) : undefined;
  const own = violation.at ?? addressInPod(review, path);
  // Nobody edits the record of a running pod, so the finding sits on the edit that strands it.
  const edit = severity === 'error' ? review.strandedBy : undefined;
  const related = causes.map((cause) => ({
    note: cause.note,
    address: 'address' in cause ? cause.address : addressInPod(review, cause.path),
  }));
  const isEdit = ({ address }: (typeof related)[number]): boolean =>
    address.origin === edit?.origin && address.path.join() === edit.path.join();
  return {
    ...aboutWorkload(review),
    rule,
    severity: dormant ? 'warning' : severity,
    message: describeTraced(violation) + (dormant ? ` (${dormant})` : ''),
    value,
    container,
    violation,
    at: edit ?? own,
    related: edit
      ? [
          { note: 'the running pod, which could not start again', address: own },
          ...related.filter((one) => !isEdit(one)),
        ]
      : related,
  };
}

export function verdictFindings(review: PodReview): PendingFinding[] {
  const { violations, context } = review.verdict;
  const { definition, namespace } = context;
  if (violations.length === 0 && namespace.fieldErrors.length === 0) return [];
  const inherited = namespace.fieldErrors.flatMap(({ path, message }): PendingFinding[] => {
    const at = addressOf(definition, path);
    const text = `${message}; the API refuses the Namespace, so nothing is deployed into it`;
    return at
      ? [{ ...aboutWorkload(review), rule: INVALID, severity: 'error', message: text, value: message, at, related: [] }]
      : [];
  });
  return [...inherited, ...violations.map((violation) => violationFinding(review, violation))];
}

/** For a part of a pod that was found by its shape: its own faults alone, as it may be no pod at all. */
export function guessFindings(review: PodReview): PendingFinding[] {
  return review.verdict.violations.map((violation) => violationFinding(review, violation));
}
