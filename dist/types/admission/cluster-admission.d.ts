import type { Cluster } from '../cluster/cluster.js';
import type { Owner } from '../cluster/definitions.js';
import type { ClusterState } from '../cluster/state.js';
import type { PodRequest } from '../workloads/pod-source.js';
import { type Verdict } from './chain.js';
/** Admits the pods of one cluster. Identical pods in identical contexts share one verdict. */
export declare class ClusterAdmission {
    readonly cluster: Cluster;
    readonly state: ClusterState;
    private readonly shortcuts;
    private readonly memos;
    private readonly results;
    constructor(cluster: Cluster, state: ClusterState, shortcuts?: boolean);
    private contextsOf;
    private worstVerdict;
    verdictOn({ pod, claims, bare, creator }: PodRequest, namespace: string, owner: Owner): Verdict;
}
