import type { Verdict } from '../admission/chain.js';
import type { ClusterAdmission } from '../admission/cluster-admission.js';
import type { Path } from '../base/json.js';
import type { Address } from '../base/origin.js';
import type { RenderedUnit } from '../sources/rendered-unit.js';
import type { PodRequest, Workload } from '../workloads/pod-source.js';
/** One pod of one workload: what is asked of a cluster, and its answer. */
export interface PodReview {
    readonly workload: Workload;
    readonly unit: RenderedUnit;
    readonly request: PodRequest;
    readonly verdict: Verdict;
}
/** What one cluster makes of one revision. */
export interface ClusterReview {
    readonly admission: ClusterAdmission;
    /** The units that are judged. Others only lend their Namespaces and policies. */
    readonly units: readonly RenderedUnit[];
    readonly reviews: readonly PodReview[];
}
/** Where a path of the pod is written. */
export declare function addressInPod({ request }: PodReview, path: Path): Address;
