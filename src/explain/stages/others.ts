// Explains what the plugins that have no account of their own did to a pod.

import type { Stages } from '../../admission/chain.ts';
import { describeChanges } from '../../admission/filled.ts';
import type { Violation } from '../../admission/violation.ts';
import { unique } from '../../base/collections.ts';
import type { PodReview } from '../../findings/review.ts';
import type { Entry } from '../../report/explain/decision.ts';
import { entry, violationEntry } from './entries.ts';

const TOLD_APART = ['psa', 'psp', 'scc'];

export function otherEngines(violations: readonly Violation[]): string[] {
  return unique(violations.flatMap(({ engine }) => (engine && !TOLD_APART.includes(engine) ? engine : [])));
}

/** A plugin that neither changes the pod nor objects to it is left out. */
export function otherStages(review: PodReview, { responses }: Stages): Entry[] {
  const { violations, results } = review.verdict;
  const changes = responses.flatMap(({ plugin, incoming, pod, mutator, decision }) =>
    mutator && !decision
      ? entry(
          `${plugin.id} admission`,
          undefined,
          describeChanges(incoming, pod).map((change) => entry(`${mutator.label} sets ${change}`)),
        )
      : [],
  );
  const objections = otherEngines(violations).map((engine) => {
    const message = results[engine]?.message;
    return entry(`The ${engine} engine`, undefined, [
      ...violations.filter((one) => one.engine === engine).map((one) => violationEntry(review, one)),
      ...(message ? [entry(`the server would say: ${message}`)] : []),
    ]);
  });
  return [...changes.filter(({ details }) => details?.length), ...objections];
}
