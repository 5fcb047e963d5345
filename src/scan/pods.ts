// Decides which pods the rendered objects make.

import type { PodReview } from '../findings/review.ts';
import type { RenderedUnit } from '../sources/rendered-unit.ts';
import type { PodSources } from '../workloads/pod-sources.ts';

export type RequestedPod = Omit<PodReview, 'verdict'>;

export function podsOf(units: readonly RenderedUnit[], sources: PodSources): RequestedPod[] {
  return units.flatMap((unit) =>
    unit.output.objects.flatMap((manifest) => {
      const workload = { manifest, namespace: manifest.namespace ?? unit.namespace };
      return sources.podsOf(manifest, workload).map((request) => ({ workload, unit, request }));
    }),
  );
}
