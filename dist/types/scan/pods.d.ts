import type { PodReview } from '../findings/review.js';
import type { RenderedUnit } from '../sources/rendered-unit.js';
import type { PodSources } from '../workloads/pod-sources.js';
export type RequestedPod = Omit<PodReview, 'verdict'>;
export declare function podsOf(units: readonly RenderedUnit[], sources: PodSources): RequestedPod[];
