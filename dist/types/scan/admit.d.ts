import { ClusterAdmission } from '../admission/cluster-admission.js';
import type { ClusterReview, PodReview } from '../findings/review.js';
import { type RequestedPod } from './pods.js';
import type { Rendering } from './render.js';
/** One revision on one cluster: rendered and admitted. */
export interface ClusterScan extends ClusterReview, Readonly<Rendering> {
    readonly assumptions: readonly string[];
}
export declare function reviewPods(pods: readonly RequestedPod[], admission: ClusterAdmission): PodReview[];
/** Admits several revisions of one cluster by the same engines. */
export declare function admitAll(renderings: readonly Rendering[], shortcuts: boolean): ClusterScan[];
