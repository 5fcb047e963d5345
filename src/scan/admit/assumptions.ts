// Decides what the verdicts rest on without the scan showing it.

import { namespaceBypass } from '../../admission/scc/admit.ts';
import { groupBy, sortedUnique, unique } from '../../base/collections.ts';
import { listed, plural } from '../../base/words.ts';
import { surroundingsOf } from '../../cluster/addons/surroundings.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import type { PodReview } from '../../findings/review.ts';
import { idOf } from '../../workloads/pod-source.ts';
import type { Rendering } from '../render/render.ts';
import { policyNotes } from './own-policies.ts';

function namespacesWhere(reviews: readonly PodReview[], test: (one: PodReview) => boolean): string | undefined {
  const names = sortedUnique(reviews.filter(test).map(({ verdict }) => verdict.context.request.namespace));
  return names.length > 0 ? `${plural(names.length, 'namespace')} ${listed(names)}` : undefined;
}

/** The operators and injectors that pods were predicted for, without their version being shown. */
function unversionedAddons(reviews: readonly PodReview[]): string[] {
  const titles = new Set<string>();
  for (const { request, verdict } of reviews) {
    if (!request.model && !verdict.injectors) continue;
    const { settings } = surroundingsOf(verdict.context.view, verdict.context.cluster.platform);
    for (const { name, title, version } of [
      ...(request.model ? [request.model.addon] : []),
      ...(verdict.injectors ?? []).map(({ addon }) => addon),
    ])
      if (version && settings(name, 'version').length === 0) titles.add(`${title} ${version}`);
  }
  return [...titles].sort();
}

function unseenInjections(reviews: readonly PodReview[]): string[] {
  const unseen = reviews.flatMap(({ workload, verdict: { injectors = [] } }) =>
    injectors.flatMap(({ uncertainty }) => (uncertainty ? { uncertainty, id: idOf(workload) } : [])),
  );
  return [...groupBy(unseen, ({ uncertainty }) => uncertainty)].map(
    ([uncertainty, own]) =>
      `What is injected into ${listed(unique(own.map(({ id }) => id)))} depends on ${uncertainty}.`,
  );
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
    ({ workload, request }) =>
      !workload.manifest.namespace && !request.namespace && workload.namespace === context.namespace,
  );
  const inScope = new Set(units);
  const unseen = all.filter((one) => !inScope.has(one) && one.output.problems.length > 0).map(({ id }) => id);
  const addons = unversionedAddons(reviews);
  const common = groupBy(
    units.flatMap(({ output }) => output.commonAssumptions ?? []),
    ({ sentence }) => sentence,
  );
  const definitions = reviews[0]?.verdict.context.view.state.all('object');
  const advice = psa.forced ? '' : ' Use --level or a state file to say otherwise.';
  return [
    unlabelled &&
      (level !== 'privileged' || !platform.openshift) &&
      `No pod-security.kubernetes.io/enforce label was found for ${unlabelled}, so the level is ${level}, ${psa.source}.${advice}`,
    isPlaced && `Objects that name no namespace are judged in "${context.namespace}"; --namespace changes that.`,
    rangeless &&
      `The id range of ${rangeless} is not known, so every fixed id counts as outside it. To check such ids, record the range with podgate snapshot.`,
    bypassed && `SCC admission skips ${bypassed}.`,
    addons.length > 0 &&
      `With no version in the scan, pods are predicted for ${listed(addons, 5)}, and for default settings where it shows none; addons in .podgate.yaml says otherwise.`,
    unseen.length > 0 &&
      `${listed(unseen)}, which this scan does not judge, could not be read, and may hold Namespaces or policies.`,
    ...unseenInjections(reviews),
    ...(definitions ? policyNotes(all, context.tree, cluster, definitions) : []),
    ...units.flatMap(({ output }) => output.assumptions),
    ...[...common].map(([sentence, same]) =>
      sentence.replace('%s', () => listed(sortedUnique(same.map(({ subject }) => subject)), 5)),
    ),
  ].filter((text) => typeof text === 'string');
}
