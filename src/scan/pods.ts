// Decides which rendered objects may make pods, and what each asks of a cluster.

import type { ClusterAdmission } from '../admission/cluster-admission.ts';
import { faultKey } from '../admission/uncertainty.ts';
import { flatMapAsync, remember } from '../base/collections.ts';
import type { Origin } from '../base/origin.ts';
import type { PodReview } from '../findings/review.ts';
import type { Manifest } from '../kube/manifest.ts';
import type { RenderedUnit } from '../sources/rendered-unit.ts';
import type { PodRequest, Workload } from '../workloads/pod-source.ts';
import type { PodSources } from '../workloads/pod-sources.ts';
import { podsByShape } from '../workloads/shapes.ts';
import type { Discovery } from './discover.ts';

/** An object whose pods are not worked out yet, as they may depend on what else the cluster holds. */
export interface RequestedPod extends Pick<PodReview, 'workload' | 'unit'> {
  sources: PodSources;
}

export function podsOf(units: readonly RenderedUnit[], sources: PodSources): RequestedPod[] {
  return units.flatMap((unit) =>
    unit.output.objects.flatMap((manifest) =>
      sources.makesPods(manifest)
        ? { workload: { manifest, namespace: manifest.namespace ?? unit.namespace }, unit, sources }
        : [],
    ),
  );
}

export function requestsOf(
  { workload, unit, sources }: RequestedPod,
  admission: ClusterAdmission,
  unpredictable?: Set<Manifest>,
): PodRequest[] {
  const { manifest, namespace } = workload;
  const surroundings = admission.surroundingsFor(unit);
  return sources.podsOf(manifest, {
    namespace,
    fallback: unit.namespace,
    surroundings,
    onUnpredictable: () => unpredictable?.add(manifest),
  });
}

/** The pods of one resource share fields, and a person wants to hear of each fault once. */
function withoutRepeats(reviews: PodReview[]): PodReview[] {
  const told = new Set<string>();
  const origins = new Map<Origin, number>();
  return reviews.map((review) => {
    const { request, verdict } = review;
    const violations = verdict.violations.filter((violation) => {
      const { origin, path } = request.origin.route(violation.path);
      const key = [
        faultKey(violation),
        verdict.context.request.namespace,
        remember(origins, origin, () => origins.size),
        ...path,
      ].join('\0');
      return !told.has(key) && told.add(key);
    });
    return Object.freeze({ ...review, verdict: { ...verdict, violations } });
  });
}

export async function reviewRequests(
  workload: Workload,
  unit: RenderedUnit,
  requests: readonly PodRequest[],
  admission: ClusterAdmission,
): Promise<PodReview[]> {
  const reviews = await Promise.all(
    requests.map(async (one) => Object.freeze({ workload, unit, ...(await admission.review(one, workload, unit)) })),
  );
  return reviews.length > 1 ? withoutRepeats(reviews) : reviews;
}

/**
 * What the written fields of custom resources without a model would come to. None of them counts as judged.
 * @param unmodelled those of a known kind for which the model drafts no pod.
 */
export function guessedReviews(
  units: readonly RenderedUnit[],
  { kinds }: Discovery,
  admission: ClusterAdmission,
  unmodelled: ReadonlySet<Manifest>,
): Promise<PodReview[]> {
  return flatMapAsync(units, (unit) =>
    flatMapAsync(unit.output.objects, async (manifest) => {
      const isUnknown = manifest.group.includes('.') && (kinds.roleOf(manifest) ?? 'counted') === 'counted';
      if (!isUnknown && !unmodelled.has(manifest)) return [];
      return reviewRequests(
        { manifest, namespace: manifest.namespace ?? unit.namespace },
        unit,
        podsByShape(manifest),
        admission,
      );
    }),
  );
}
