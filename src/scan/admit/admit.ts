// Decides each pod's verdict on one cluster.

import { BUILTIN, RESOURCE_QUOTA } from '../../admission/builtin/engine.ts';
import { type Ledger, ledgersOf } from '../../admission/builtin/quota/ledger.ts';
import { withTotals } from '../../admission/builtin/quota/totals.ts';
import { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { faultKey } from '../../admission/uncertainty.ts';
import { flatMapAsync, groupBy, lazy, unique } from '../../base/collections.ts';
import type { JsonObject } from '../../base/json.ts';
import { ClusterState } from '../../cluster/state.ts';
import type { ClusterReview, PodReview } from '../../findings/review.ts';
import { type Manifest, typeOf } from '../../kube/manifest.ts';
import { guessedReviews, podsOf, type RequestedPod, requestsOf, reviewRequests } from '../pods.ts';
import type { Rendering } from '../render/render.ts';
import { removals, snapshotAbsences } from './absences.ts';
import { assumptionsOf } from './assumptions.ts';
import { baseReviews } from './bases.ts';
import { clusterOf, gatherDefinitions } from './cluster.ts';
import { copiesOf, withCopies } from './copies.ts';
import { hiddenByState } from './edited-state.ts';
import { hiddenRefusals, inScopeOf, RunningReviewer, runningDefinitions, runningFiles } from './running.ts';

/** How many workloads are admitted together. It bounds both memory and a plugin's batch. */
const IN_FLIGHT = 2000;

/** One revision on one cluster: rendered and admitted. */
export interface ClusterScan extends ClusterReview, Readonly<Rendering> {
  readonly assumptions: readonly string[];
  /** The resources that make pods, or parts of pods, which were not judged. */
  readonly unpredictable: ReadonlySet<Manifest>;
  /** What the workloads take of each quota, those that are not judged included. */
  readonly quotas: readonly Ledger[];
}

/** An upgrade render adds a workload only if its verdict has something that the install's lacks. */
function withoutRepeatedUpgrades(reviews: PodReview[]): PodReview[] {
  const byObject = lazy(() => groupBy(reviews, ({ workload }) => workload.manifest.value));
  const faultsOf = (object: JsonObject): string[] =>
    (byObject().get(object) ?? []).flatMap(({ verdict }) => verdict.violations.map(faultKey));
  return reviews.filter(({ workload: { manifest } }) => {
    const known = manifest.upgradeOf && faultsOf(manifest.upgradeOf);
    return !known || faultsOf(manifest.value).some((fault) => !known.includes(fault));
  });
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
  return withoutRepeatedUpgrades(batches.flat());
}

/** A workload beyond PATH is not judged, but takes its part of a quota all the same. */
async function quotasOf(
  { all, units, discovery }: Rendering,
  admission: ClusterAdmission,
  judged: readonly PodReview[],
): Promise<Ledger[]> {
  const hasQuota = (namespace?: string): boolean =>
    admission.state.objectKeys(typeOf(RESOURCE_QUOTA), namespace).length > 0;
  if (!admission.cluster.engines.includes(BUILTIN.name) || !hasQuota()) return [];
  const inScope = new Set(units);
  const others = podsOf(
    all.filter((unit) => !inScope.has(unit)),
    discovery.podSources,
  ).filter(({ workload }) => hasQuota(workload.namespace));
  return ledgersOf([...judged, ...(await reviewPods(others, admission))]);
}

async function scanOf(
  rendering: Rendering,
  admission: ClusterAdmission,
  assumptions: string[],
  base: ClusterScan | undefined,
): Promise<ClusterScan> {
  const { all, units, discovery, context } = rendering;
  const { state, cluster } = admission;
  const unpredictable = new Set<Manifest>();
  const alone = await reviewPods(podsOf(units, discovery.podSources), admission, unpredictable);
  const quotas = await quotasOf(rendering, admission, alone);
  const own = withTotals(alone, quotas, base?.quotas ?? []);
  const files = runningFiles(rendering);
  const reviewer = files.length > 0 ? new RunningReviewer(rendering, admission, base) : undefined;
  const isInScope = lazy(() => inScopeOf(rendering, state));
  const running = (await reviewer?.review(reviewer.unclaimed(state).filter(isInScope()))) ?? [];
  const reviews = Object.freeze(reviewer ? [...own, ...running] : own);
  const unmodelled = new Set(unpredictable);
  if (unmodelled.size > 0) for (const { workload } of own) unmodelled.delete(workload.manifest);
  const guesses = Object.freeze(await guessedReviews(units, discovery, admission, unmodelled));
  for (const { workload } of guesses) unpredictable.add(workload.manifest);
  return Object.freeze({
    ...rendering,
    // A recorded pod may be judged for a Namespace within PATH, wherever its own file lies.
    units: [
      ...units.filter(({ type }) => type !== 'running'),
      ...all.filter(({ type, definition }) => type === 'running' && files.includes(definition.id)),
    ],
    tree: context.tree,
    admission,
    reviews,
    guesses: [...guesses, ...(await baseReviews(rendering, admission, own))],
    unpredictable,
    quotas,
    hidden: [
      ...(reviewer && base ? await hiddenRefusals(reviewer, base, rendering, reviews, isInScope()) : []),
      ...(base ? await hiddenByState(base.admission, admission, own) : []),
    ],
    assumptions: unique([...assumptions, ...assumptionsOf(rendering, cluster, reviews)]),
  });
}

/** Admits several revisions of one cluster by the same engines. */
export async function admitAll(renderings: readonly Rendering[], shortcuts: boolean): Promise<ClusterScan[]> {
  const gathered = renderings.map((rendering) => ({
    rendering,
    definitions: gatherDefinitions(rendering),
  }));
  const known = gathered.flatMap(({ definitions }) => definitions);
  const hasRunning = renderings.some((rendering) => runningFiles(rendering).length > 0);
  const scans: ClusterScan[] = [];
  const before = gathered.find(({ rendering }) => rendering.discovery.revision.isBase);
  // What a change does to a quota, or to the pods that run, shows only against the base, which goes first.
  for (const revision of gathered.toReversed()) {
    const { rendering, definitions } = revision;
    const { cluster, assumptions } = clusterOf(rendering, known);
    const base = scans.find(({ discovery }) => discovery.revision.isBase);
    const running = hasRunning
      ? runningDefinitions(rendering, base?.admission.state ?? new ClusterState(definitions), base)
      : [];
    const absences = [...snapshotAbsences(revision), ...(before && base ? removals(revision, before) : [])];
    const state = new ClusterState([...definitions, ...running, ...absences]);
    const admission = new ClusterAdmission(cluster, state, shortcuts);
    scans.push(await scanOf(rendering, admission, assumptions, base));
  }
  return scans.toReversed();
}
