// Puts the server's answer in the place of the predicted verdict, or says why the prediction stands.

import { INVALID } from '../admission/chain.ts';
import type { EngineResult } from '../admission/results.ts';
import { isError, withViolations } from '../admission/uncertainty.ts';
import type { TracedViolation, Verdict } from '../admission/verdict.ts';
import type { Violation } from '../admission/violation.ts';
import { approximately, pinned } from '../base/origin.ts';
import type { PodReview } from '../findings/review.ts';
import { namedField } from './field.ts';

export interface ServerResult extends EngineResult {
  /** The server gave this verdict. Otherwise `allowed` is the prediction, and `reason` says why. */
  confirmed: boolean;
  /** The prediction was the opposite. */
  disagrees?: boolean;
}

declare module '../admission/results.ts' {
  interface Results {
    server?: ServerResult;
  }
}

export const SERVER_REFUSED = 'server/refused';

export function notConfirmed(review: PodReview, reason: string): PodReview {
  const { verdict } = review;
  const server = { allowed: verdict.admitted, confirmed: false, reason };
  return { ...review, verdict: { ...verdict, results: { ...verdict.results, server } } };
}

/** A workload's own validation and its totals are not tried by a dry run of one pod. */
function isTriedByDryRun({ rule, isOfOwner }: Violation, { request }: PodReview): boolean {
  return !isOfOwner && (rule !== INVALID || request.bare);
}

export function admittedByServer(review: PodReview): PodReview {
  const { violations, results } = review.verdict;
  const isOverruled = (one: TracedViolation): boolean =>
    (isError(one) || !!one.mayRefuse) && isTriedByDryRun(one, review);
  const disagrees = violations.some((one) => isError(one) && isOverruled(one)) || undefined;
  const server = { allowed: true, confirmed: true, disagrees };
  const verdict = withViolations(
    review.verdict,
    violations.filter((one) => !isOverruled(one)),
  );
  // The engines keep their own answers, so that the report shows what was predicted.
  return { ...review, verdict: { ...verdict, results: { ...results, server } } };
}

function isPredicted({ violations, results }: Verdict, message: string): boolean {
  const said = [
    ...Object.values(results).map((result) => result?.message),
    ...violations.filter(isError).map(({ found }) => found),
  ];
  const isInvalid = /: (?:Invalid|Required|Unsupported|Duplicate) value|: Forbidden: |cannot be handled as a Pod/.test(
    message,
  );
  return (
    said.some((words) => words && message.includes(words.replace(/\s+/g, ' '))) ||
    (isInvalid && violations.some((one) => isError(one) && one.rule === INVALID))
  );
}

/** @param isExisting the server refuses the base's pod too. */
export function refusedByServer(review: PodReview, message: string, isExisting = false): PodReview {
  const { verdict, request, workload } = review;
  const path = namedField(message, request.pod);
  const refusal: Violation = {
    rule: SERVER_REFUSED,
    engine: 'server',
    severity: 'error',
    path: path ?? [],
    at: path ? undefined : { origin: pinned(() => approximately(workload.manifest.origin.locate([]))), path: [] },
    // The words may hold an image tag or a quota's usage, which change while the refusal stays.
    value: '',
    found: `the cluster refused a dry run of the pod: ${message}`,
    isExisting,
  };
  const violations = isPredicted(verdict, message) ? verdict.violations : [...verdict.violations, refusal];
  const server = { allowed: false, confirmed: true, message, disagrees: verdict.admitted || undefined };
  return { ...review, verdict: { ...verdict, admitted: false, violations, results: { ...verdict.results, server } } };
}
