import type { ClusterAdmission } from '../admission/cluster-admission.js';
import type { Verdict } from '../admission/verdict.js';
import type { Path } from '../base/json.js';
import type { Address } from '../base/origin.js';
import type { RenderedUnit } from '../sources/rendered-unit.js';
import type { Tree } from '../tree/tree.js';
import type { PodRequest, Workload } from '../workloads/pod-source.js';
import type { Loosening } from './loosened/loosening.js';
/** One pod of one workload: what is asked of a cluster, and its answer. */
export interface PodReview {
    readonly workload: Workload;
    readonly unit: RenderedUnit;
    readonly request: PodRequest;
    readonly verdict: Verdict;
    /** For a running pod that the base admitted: the edit after which it cannot start again. */
    readonly strandedBy?: Address;
}
/** What one cluster makes of one revision. */
export interface ClusterReview {
    readonly tree: Tree;
    readonly admission: ClusterAdmission;
    /** The units that are judged. Of the others, only Namespaces and policies count. */
    readonly units: readonly RenderedUnit[];
    readonly reviews: readonly PodReview[];
    /** Pods that may not exist: parts that were found by their shape, and those of a base that an overlay loosens. */
    readonly guesses?: readonly PodReview[];
    /** How the change's records of running pods hide a refusal. */
    readonly hidden?: readonly Loosening[];
}
/** Where a path of the pod is written. */
export declare function addressInPod({ request }: PodReview, path: Path): Address;
