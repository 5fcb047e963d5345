// Builds the lines of an explanation.

import { describeTraced } from '../../admission/verdict.ts';
import type { Violation } from '../../admission/violation.ts';
import { type Address, locate } from '../../base/origin.ts';
import { addressInPod, type PodReview } from '../../findings/review.ts';
import type { Entry } from '../../report/explain/decision.ts';

export function entry(text: string, address?: Address, details?: Entry[]): Entry {
  const trace = address && locate(address);
  return { text, place: trace && { file: trace.file, line: trace.line }, details };
}

/** @param violation with its path in the template. */
export function violationEntry(review: PodReview, violation: Violation, details?: Entry[]): Entry {
  return entry(
    `${describeTraced(violation)} [${violation.rule}]`,
    violation.at ?? addressInPod(review, violation.path),
    details,
  );
}
