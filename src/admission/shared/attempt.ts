// One try of one policy on a pod, and the decision among them.

import { uniqueBy } from '../../base/collections.ts';
import type { Pod } from '../../kube/pod.ts';
import type { PolicyViolation } from './policy-violation.ts';

/** One policy's try at a pod. */
export interface Attempt {
  policy: string;
  /** The pod with the policy's defaults filled in. */
  pod: Pod;
  violations: PolicyViolation[];
}

/** The outcome of PSP or SCC admission: a winner, or the server's refusal. */
export interface Decision {
  /** Of the usable policies, in the order tried. */
  attempts: Attempt[];
  winner?: Attempt;
  message?: string;
  /** What is at fault when it is not the usable policies. */
  obstacle?: PolicyViolation & { policy?: string };
}

/** The server repeats a pod-level fault for every container; a person wants it once. */
export function distinctViolations({ violations }: Attempt): PolicyViolation[] {
  return uniqueBy(violations, ({ field, container, value, found }) => JSON.stringify([field, container, value, found]));
}

export function isSamePod(a: Pod, b: Pod): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
