import type { Cluster } from '../cluster/cluster.js';
import type { Owner } from '../cluster/definitions.js';
import type { ClusterState } from '../cluster/state.js';
import type { PodRequest, Surroundings, Workload } from '../workloads/pod-source.js';
import type { Verdict } from './verdict.js';
/** Admits the pods of one cluster. */
export declare class ClusterAdmission {
    readonly cluster: Cluster;
    readonly state: ClusterState;
    private readonly shortcuts;
    /** For each requester: as first defined, then with each conflict settled in each other way. */
    private readonly contexts;
    constructor(cluster: Cluster, state: ClusterState, shortcuts?: boolean);
    private contextsOf;
    /** What an operator finds in the cluster, as one unit sees it. */
    surroundingsFor(owner: Owner): Surroundings;
    /** For one value of each unknown setting of the pod's operator. */
    private soleVerdict;
    /** The verdict, with the one of the request's alternatives that it speaks of. */
    review(given: PodRequest, workload: Workload, unit: Owner): Promise<{
        request: PodRequest;
        verdict: Verdict;
    }>;
    verdictOn(request: PodRequest, workload: Workload, unit: Owner): Promise<Verdict>;
}
