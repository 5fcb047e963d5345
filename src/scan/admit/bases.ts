// Finds the refusals that a base has when it is built alone, and that go away only because an overlay loosens its namespace.

import { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { asUncertain, faultKey, isError } from '../../admission/uncertainty.ts';
import { flatMapAsync, groupBy, uniqueBy } from '../../base/collections.ts';
import { strictness } from '../../cluster/levels.ts';
import { ClusterState } from '../../cluster/state.ts';
import type { PodReview } from '../../findings/review.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { folderOf } from '../../tree/paths.ts';
import { podsOf, requestsOf, reviewRequests } from '../pods.ts';
import type { Rendering } from '../render/render.ts';
import { definitionsOf } from './cluster.ts';

function levelOf({ verdict }: PodReview): number {
  const { level, isAssumed } = verdict.context.psa.enforce;
  return isAssumed ? 0 : strictness(level);
}

/** An overlay may add a prefix or a suffix to a name. */
function isMadeFrom(base: PodReview, { workload: { manifest } }: PodReview): boolean {
  return manifest.kind === base.workload.manifest.kind && manifest.name.includes(base.workload.manifest.name);
}

/** @param overlaid the pods of the overlays on the base. One that is refused for a fault has told of it already. */
function hiddenIn(base: PodReview, overlaid: readonly PodReview[]): PodReview[] {
  const counterparts = overlaid.filter((one) => isMadeFrom(base, one));
  const looser = counterparts.find((one) => levelOf(one) < levelOf(base));
  if (!looser) return [];
  const told = new Set(counterparts.flatMap(({ verdict }) => verdict.violations.map(faultKey)));
  const about = `whether ${base.unit.id} is deployed as it is, since only ${looser.unit.id} loosens its namespace; kustomizations in .podgate.yaml says that it is`;
  const violations = base.verdict.violations
    .filter((one) => isError(one) && one.rule.startsWith('psa/') && !told.has(faultKey(one)))
    .map((one) => asUncertain(one, about));
  return violations.length > 0 ? [{ ...base, verdict: { ...base.verdict, violations } }] : [];
}

export async function baseReviews(
  { all, units, discovery }: Rendering,
  { cluster, state }: ClusterAdmission,
  reviews: readonly PodReview[],
): Promise<PodReview[]> {
  const built = units.flatMap((overlay) => (overlay.output.bases ?? []).map((base) => ({ ...base, overlay })));
  const isUnit = (folder: string): boolean =>
    all.some((unit) => unit.type === 'kustomization' && folderOf(unit.place().file) === folder);
  const open = [...groupBy(built, ({ folder }) => folder)].filter(([folder]) => !isUnit(folder));
  const found = await flatMapAsync(open, async ([folder, same]) => {
    const { overlay, objects } = same[0];
    const unit: RenderedUnit = overlay.with({ id: folder, output: { ...overlay.output, objects } });
    const alone = new ClusterAdmission(cluster, new ClusterState([...state.definitions, ...definitionsOf([unit])]));
    const overlaid = reviews.filter((review) => same.some((one) => one.overlay === review.unit));
    const own = await flatMapAsync(podsOf([unit], discovery.podSources), (pod) =>
      reviewRequests(pod.workload, unit, requestsOf(pod, alone), alone),
    );
    return own.flatMap((review) => hiddenIn(review, overlaid));
  });
  // A base of a base has the same pods.
  return uniqueBy(found, ({ workload: { manifest }, verdict }) =>
    JSON.stringify([manifest.origin.locate([]).file, manifest.name, verdict.violations.map(faultKey)]),
  );
}
