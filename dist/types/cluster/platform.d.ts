import type { JsonObject } from '../base/json.js';
import type { Server } from '../kube/defaulting.js';
import type { PsaConfig } from './levels.js';
export declare const NEWEST_KUBERNETES = 37;
export declare const LAST_WITH_PSP = 24;
export declare const FIRST_WITH_PSA = 23;
/** A profile at a version. */
export interface Platform {
    /** Such as `talos@1.32`. */
    label: string;
    profile: string;
    server: Server;
    /** Such as `1.32.0`. */
    kubeVersion: string;
    /** The minor version of OpenShift 4. */
    openshift: number | undefined;
    psa: PsaConfig;
    runsPsp: boolean;
    /** The policies, roles and bindings that it ships. */
    objects: JsonObject[];
    apiVersions: string[];
    /** For objects that name none. */
    namespace: string;
    assumptions: string[];
}
/** Reads `PROFILE@VERSION`. Either part may be left out: the default is the newest plain Kubernetes. */
export declare function parsePlatform(text: string): Platform;
