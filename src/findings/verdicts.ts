import { INVALID } from '../admission/chain.ts';
import { describeViolation, type Violation } from '../admission/violation.ts';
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
  return {
    ...aboutWorkload(review),
    rule,
    severity: dormant ? 'warning' : severity,
    message: describeViolation(violation) + (dormant ? ` (${dormant})` : ''),
    value,
    container,
    violation,
    at: addressInPod(review, path),
    related: causes.map((cause) => ({
      note: cause.note,
      address: 'address' in cause ? cause.address : addressInPod(review, cause.path),
    })),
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
