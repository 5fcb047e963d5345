// Decides what the verdicts rest on without the scan showing it.

import { namespaceBypass } from '../admission/scc/admit.ts';
import { sortedUnique } from '../base/collections.ts';
import { listed, plural } from '../base/words.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { PodReview } from '../findings/review.ts';
import type { Rendering } from './render.ts';

function namespacesWhere(reviews: readonly PodReview[], test: (one: PodReview) => boolean): string | undefined {
  const names = sortedUnique(reviews.filter(test).map(({ workload }) => workload.namespace));
  return names.length > 0 ? `${plural(names.length, 'namespace')} ${listed(names)}` : undefined;
}

export function assumptionsOf(
  { units, all, context }: Rendering,
  cluster: Cluster,
  reviews: readonly PodReview[],
): string[] {
  const { psa, platform } = cluster;
  const level = psa.defaults.enforce ?? 'privileged';
  const unlabelled = namespacesWhere(
    reviews,
    ({ verdict: { results, context } }) =>
      Boolean(results.psa && !results.psa.exempt) && context.psa.enforce.setBy === 'default',
  );
  const rangeless = namespacesWhere(
    reviews,
    ({ verdict: { results, context } }) =>
      Boolean(results.scc && !results.scc.reason) && !context.namespace.allocation.uids,
  );
  const bypassed = namespacesWhere(reviews, ({ verdict: { results, context } }) =>
    Boolean(results.scc && namespaceBypass(context.request.namespace, context.namespace)),
  );
  const isPlaced = reviews.some(
    ({ workload }) => !workload.manifest.namespace && workload.namespace === context.namespace,
  );
  const inScope = new Set(units);
  const unseen = all.filter((one) => !inScope.has(one) && one.output.problems.length > 0).map(({ id }) => id);
  const advice = psa.forced ? '' : ' Use --level or a state file to say otherwise.';
  return [
    unlabelled &&
      (level !== 'privileged' || !platform.openshift) &&
      `With no enforce label in the scan, ${unlabelled} got level ${level}, ${psa.source}.${advice}`,
    isPlaced && `Objects that name no namespace are judged in "${context.namespace}"; --namespace changes that.`,
    rangeless &&
      `The id range of ${rangeless} is not known, so no fixed id is taken to lie in it; podgate snapshot records it.`,
    bypassed && `SCC admission skips ${bypassed}.`,
    unseen.length > 0 &&
      `Outside the paths given, ${listed(unseen)} could not be read, and may hold Namespaces or policies.`,
    ...units.flatMap(({ output }) => output.assumptions),
  ].filter((text) => typeof text === 'string');
}
