// Decides each pod's verdict on one cluster.

import { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { flatMapAsync, lazy, unique } from '../../base/collections.ts';
import { ClusterState } from '../../cluster/state.ts';
import type { ClusterReview, PodReview } from '../../findings/review.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { guessedReviews, podsOf, type RequestedPod, requestsOf, reviewRequests } from '../pods.ts';
import type { Rendering } from '../render/render.ts';
import { assumptionsOf } from './assumptions.ts';
import { baseReviews } from './bases.ts';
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

/** How many workloads are admitted together. It bounds both memory and a plugin's batch. */
const IN_FLIGHT = 2000;

/** One revision on one cluster: rendered and admitted. */
export interface ClusterScan extends ClusterReview, Readonly<Rendering> {
  readonly assumptions: readonly string[];
  /** The resources that make pods, or parts of pods, which were not judged. */
  readonly unpredictable: ReadonlySet<Manifest>;
}

export async function reviewPods(
  pods: readonly RequestedPod[],
  admission: ClusterAdmission,
  unpredictable?: Set<Manifest>,
): Promise<PodReview[]> {
  const { state } = admission;
  const hasCopies = state.all('running').length > 0;
  const review = (pod: RequestedPod): Promise<PodReview[]> => {
    const requests = requestsOf(pod, admission, unpredictable);
    const copies = hasCopies && requests.length > 0 ? copiesOf(pod.workload, requests, state) : [];
    return reviewRequests(
      pod.workload,
      pod.unit,
      copies.length > 0 ? withCopies(requests, copies) : requests,
      admission,
    );
  };
  const batches: PodReview[][] = [];
  for (let start = 0; start < pods.length; start += IN_FLIGHT)
    batches.push(await flatMapAsync(pods.slice(start, start + IN_FLIGHT), review));
  return batches.flat();
}

/** @param given as it was rendered, with the files that record running pods among its units. */
async function scanOf(
  given: Rendering,
  admission: ClusterAdmission,
  assumptions: string[],
  base: ClusterScan | undefined,
): Promise<ClusterScan> {
  const rendering = withoutRecordings(given);
  const { all, units, discovery, context } = rendering;
  const { state, cluster } = admission;
  const unpredictable = new Set<Manifest>();
  const own = await reviewPods(podsOf(units, discovery.podSources), admission, unpredictable);
  const files = runningFiles(rendering);
  const reviewer = files.length > 0 ? new RunningReviewer(rendering, admission, base) : undefined;
  const recordings = files.flatMap((file) => reviewer?.unitOf(file) ?? []);
  const isInScope = lazy(() => inScopeOf(given, state));
  const running = (await reviewer?.review(reviewer.unclaimed(state).filter(isInScope()))) ?? [];
  const reviews = Object.freeze(reviewer ? [...own, ...running] : own);
  const unmodelled = new Set(unpredictable);
  if (unmodelled.size > 0) for (const { workload } of own) unmodelled.delete(workload.manifest);
  const guesses = Object.freeze(await guessedReviews(units, discovery, admission, unmodelled));
  for (const { workload } of guesses) unpredictable.add(workload.manifest);
  return Object.freeze({
    ...rendering,
    ...(reviewer && { all: [...all, ...recordings], units: [...units, ...recordings] }),
    tree: context.tree,
    admission,
    reviews,
    guesses: [...guesses, ...(await baseReviews(rendering, admission, own))],
    unpredictable,
    hidden: reviewer && base ? await hiddenRefusals(reviewer, base, rendering, reviews, isInScope()) : [],
    assumptions: unique([...assumptions, ...assumptionsOf(rendering, cluster, reviews)]),
  });
}

/** Admits several revisions of one cluster by the same engines. */
export async function admitAll(renderings: readonly Rendering[], shortcuts: boolean): Promise<ClusterScan[]> {
  const gathered = renderings.map((rendering) => ({
    rendering,
    definitions: gatherDefinitions(withoutRecordings(rendering)),
  }));
  const known = gathered.flatMap(({ definitions }) => definitions);
  // What a change does to the pods that run shows only against the base, which then goes first.
  const hasRunning = renderings.some((rendering) => runningFiles(rendering).length > 0);
  const scans: ClusterScan[] = [];
  for (const { rendering, definitions } of hasRunning ? gathered.toReversed() : gathered) {
    const { cluster, assumptions } = clusterOf(rendering, known);
    const base = scans.find(({ discovery }) => discovery.revision.isBase);
    const running = hasRunning
      ? runningDefinitions(rendering, base?.admission.state ?? new ClusterState(definitions), base)
      : [];
    const admission = new ClusterAdmission(cluster, new ClusterState([...definitions, ...running]), shortcuts);
    scans.push(await scanOf(rendering, admission, assumptions, base));
  }
  return hasRunning ? scans.toReversed() : scans;
}
