// Decides each pod's verdict on one cluster.

import { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { lazy, unique } from '../../base/collections.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import type { Definition } from '../../cluster/definitions.ts';
import { ClusterState } from '../../cluster/state.ts';
import type { ClusterReview, PodReview } from '../../findings/review.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { guessedReviews, podsOf, type RequestedPod, requestsOf, reviewRequests } from '../pods.ts';
import type { Rendering } from '../render/render.ts';
import { assumptionsOf } from './assumptions.ts';
import { clusterOf, gatherDefinitions } from './cluster.ts';
import { copiesOf, withCopies } from './copies.ts';
import {
  hiddenRefusals,
  inScopeOf,
  RunningReviewer,
  runningDefinitions,
  runningFiles,
  withoutRecordings,
} from './running.ts';

/** Most changes leave policy alone, and then both revisions share their verdicts. */
function knowsTheSame({ cluster, state }: ClusterAdmission, other: Cluster, definitions: Definition[]): boolean {
  const identity = ({ type, content, manifest, key, definedIn, owner }: Definition): unknown[] => [
    // A release's setting may come from another object.
    type === 'setting' && JSON.stringify(content),
    manifest.value,
    key,
    definedIn,
    owner?.id,
    owner?.root,
    owner?.site,
  ];
  const own = state.definitions.flatMap(identity);
  const given = definitions.flatMap(identity);
  const settings = ({ psa: { defaults, exemptions, source } }: Cluster): string =>
    JSON.stringify([defaults, exemptions, source]);
  return (
    settings(cluster) === settings(other) &&
    own.length === given.length &&
    own.every((part, index) => part === given[index])
  );
}

/** One revision on one cluster: rendered and admitted. */
export interface ClusterScan extends ClusterReview, Readonly<Rendering> {
  readonly assumptions: readonly string[];
  /** The resources that make pods, or parts of pods, which were not judged. */
  readonly unpredictable: ReadonlySet<Manifest>;
}

export function reviewPods(
  pods: readonly RequestedPod[],
  admission: ClusterAdmission,
  unpredictable?: Set<Manifest>,
): PodReview[] {
  const { state } = admission;
  const hasCopies = state.all('running').length > 0;
  return pods.flatMap((pod) => {
    const requests = requestsOf(pod, admission, unpredictable);
    const copies = hasCopies && requests.length > 0 ? copiesOf(pod.workload, requests, state) : [];
    return reviewRequests(
      pod.workload,
      pod.unit,
      copies.length > 0 ? withCopies(requests, copies) : requests,
      admission,
    );
  });
}

/** @param given as it was rendered, with the files that record running pods among its units. */
function scanOf(
  given: Rendering,
  admission: ClusterAdmission,
  assumptions: string[],
  base: ClusterScan | undefined,
): ClusterScan {
  const rendering = withoutRecordings(given);
  const { all, units, discovery, context } = rendering;
  const { state, cluster } = admission;
  const unpredictable = new Set<Manifest>();
  const own = reviewPods(podsOf(units, discovery.podSources), admission, unpredictable);
  const files = runningFiles(rendering);
  const reviewer = files.length > 0 ? new RunningReviewer(rendering, admission, base) : undefined;
  const recordings = files.flatMap((file) => reviewer?.unitOf(file) ?? []);
  const isInScope = lazy(() => inScopeOf(given, state));
  const running = reviewer?.review(reviewer.unclaimed(state).filter(isInScope())) ?? [];
  const reviews = Object.freeze(reviewer ? [...own, ...running] : own);
  const unmodelled = new Set(unpredictable);
  if (unmodelled.size > 0) for (const { workload } of own) unmodelled.delete(workload.manifest);
  const guesses = Object.freeze(guessedReviews(units, discovery, admission, unmodelled));
  for (const { workload } of guesses) unpredictable.add(workload.manifest);
  return Object.freeze({
    ...rendering,
    ...(reviewer && { all: [...all, ...recordings], units: [...units, ...recordings] }),
    tree: context.tree,
    admission,
    reviews,
    guesses,
    unpredictable,
    hidden: reviewer && base ? hiddenRefusals(reviewer, base, rendering, reviews, isInScope()) : [],
    assumptions: unique([...assumptions, ...assumptionsOf(rendering, cluster, reviews)]),
  });
}

/** Admits several revisions of one cluster by the same engines. */
export function admitAll(renderings: readonly Rendering[], shortcuts: boolean): ClusterScan[] {
  const gathered = renderings.map((rendering) => ({
    rendering,
    definitions: gatherDefinitions(withoutRecordings(rendering)),
  }));
  const knowsPsp = gathered.some(({ definitions }) =>
    definitions.some(({ type, definedIn, owner }) => type === 'psp' && definedIn !== 'platform' && !owner?.variant),
  );
  // What a change does to the pods that run shows only against the base, which then goes first.
  const hasRunning = renderings.some((rendering) => runningFiles(rendering).length > 0);
  let previous: ClusterScan | undefined;
  const scans = (hasRunning ? gathered.toReversed() : gathered).map(({ rendering, definitions }) => {
    const { cluster, assumptions } = clusterOf(rendering, knowsPsp);
    const base = previous?.discovery.revision.isBase ? previous : undefined;
    const running = hasRunning
      ? runningDefinitions(rendering, base?.admission.state ?? new ClusterState(definitions), base)
      : [];
    const admission =
      shortcuts && !hasRunning && previous && knowsTheSame(previous.admission, cluster, definitions)
        ? previous.admission
        : new ClusterAdmission(cluster, new ClusterState([...definitions, ...running]), shortcuts);
    previous = scanOf(rendering, admission, assumptions, base);
    return previous;
  });
  return hasRunning ? scans.toReversed() : scans;
}
