import { type Cluster } from '../cluster/cluster.js';
import type { Definition } from '../cluster/definitions.js';
import { type Namespace } from '../cluster/namespace.js';
import type { Conflict, Grant, View } from '../cluster/view.js';
import { type Identity, type PolicyEngine } from '../kube/rbac.js';
import { type NamespacePolicy } from './psa/policy.js';
/** Who asks for a pod, and where. */
export interface Requester {
    namespace: string;
    account: string;
    /** Undefined for whoever applies the object. */
    creator: Identity | undefined;
}
/** Everything outside a pod that decides its verdict. */
export interface AdmissionContext {
    cluster: Cluster;
    view: View;
    request: Requester;
    creator: Identity;
    definition: Definition<'namespace'> | undefined;
    namespace: Namespace;
    psa: NamespacePolicy;
    automount: boolean;
    /** The engine that runs before PSA, if any. */
    engine: PolicyEngine | undefined;
    usable: Map<string, Grant>;
    conflicts: Conflict[];
}
export declare function admissionContextOf(cluster: Cluster, view: View, request: Requester): AdmissionContext;
