import { type JsonObject } from '../../base/json.js';
import { type Manifest } from '../../kube/manifest.js';
import type { PolicyEngine } from '../../kube/rbac.js';
import type { OptInReader } from '../addons/addon.js';
import { type OwnerName } from './owners.js';
export interface RunningPod {
    file: string;
    name: string;
    /** Nearest first. */
    owners: readonly [OwnerName, ...OwnerName[]];
    /** Its `metadata` and `spec`, as it would be asked for again. */
    pod: JsonObject;
    /** The same with the values that a policy may have filled in, where there are any. */
    stored?: JsonObject;
    /** That policy is not known as it was then, so either is as likely. */
    isGuessed?: boolean;
    /** The policy that admitted it. */
    policy?: {
        engine: PolicyEngine;
        name: string;
    };
    /** The containers that its owner's template lacks, if that is known. */
    added?: readonly string[];
    /** The containers of its owner's template before the change. */
    former: readonly string[];
    /** The injectors that it opted into before the change. */
    wasOptedIn: readonly string[];
}
export interface Recorded {
    manifest: Manifest;
    namespace: string;
    content: RunningPod;
}
/** @param objects may hold the pods' owners too, as the output of `kubectl get all` does. */
export declare function recordedPods(file: string, objects: readonly Manifest[], fallback: string, optInsOf: OptInReader): Recorded[];
