import { type Path } from '../base/json.js';
import { type Manifest } from '../kube/manifest.js';
import type { FieldError } from '../kube/shape.js';
import type { OptInReader, OptIns } from '../workloads/addons/addon.js';
import { type PsaSettings } from './levels.js';
export declare const RUN_LEVEL_LABEL = "openshift.io/run-level";
export declare const ALLOCATION_PREFIX = "openshift.io/sa.scc.";
/** What OpenShift has allocated to a namespace, as written in its annotations. */
export interface Allocation {
    uids?: string;
    groups?: string;
    mcs?: string;
}
export interface Namespace {
    psa: PsaSettings;
    runLevel: string | undefined;
    labelSync: string | undefined;
    allocation: Allocation;
    optIns?: OptIns;
    /** Why the API would refuse it, so that nothing can be deployed into it. */
    fieldErrors: FieldError[];
}
export declare const UNKNOWN_NAMESPACE: Namespace;
export declare function labelPath(key: string): Path;
/** @param stored the Namespace is in the cluster already, where a bad label from before PSA stays. */
export declare function readNamespace(manifest: Manifest, stored: boolean, optInsOf?: OptInReader): Namespace;
/** The labels and annotations through which a Namespace may have more injected than it had. */
export declare function gainedOptIns(before: Namespace, after: Namespace): Path[];
