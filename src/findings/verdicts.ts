import { INVALID } from '../admission/chain.ts';
import { describeViolation } from '../admission/violation.ts';
import { addressOf } from '../cluster/definitions.ts';
import { isTest } from '../sources/helm/hooks.ts';
import type { PendingFinding } from './pending.ts';
import { addressInPod, type PodReview } from './review.ts';

export function aboutWorkload(review: PodReview): Pick<PendingFinding, 'unit' | 'cluster' | 'review'> {
  return { review, unit: review.unit.id, cluster: review.verdict.context.cluster.name };
}

export function verdictFindings(review: PodReview): PendingFinding[] {
  const { violations, context } = review.verdict;
  const { definition, namespace } = context;
  if (violations.length === 0 && namespace.fieldErrors.length === 0) return [];
  const about = aboutWorkload(review);
  const onlyInTests = isTest(review.workload.manifest.value);
  const own = violations.map((violation): PendingFinding => {
    const { rule, severity, value, container, path, causes = [] } = violation;
    const message = describeViolation(violation);
    const related = causes.map((cause) => ({
      note: cause.note,
      address: 'address' in cause ? cause.address : addressInPod(review, cause.path),
    }));
    // A refused test pod breaks `helm test`, and nothing that runs.
    const softened =
      onlyInTests && severity === 'error'
        ? ({ severity: 'warning', message: `${message} (only helm test creates this pod)` } as const)
        : { severity, message };
    return { ...about, rule, ...softened, value, container, violation, at: addressInPod(review, path), related };
  });
  const inherited = namespace.fieldErrors.flatMap(({ path, message }): PendingFinding[] => {
    const at = addressOf(definition, path);
    const text = `${message}; the API refuses the Namespace, so nothing is deployed into it`;
    return at ? [{ ...about, rule: INVALID, severity: 'error', message: text, value: message, at, related: [] }] : [];
  });
  return [...inherited, ...own];
}
