import { type Json, type JsonObject } from '../base/json.js';
import type { Origin } from '../base/origin.js';
/** One Kubernetes object, with the way back to its source. */
export interface Manifest {
    value: JsonObject;
    origin: Origin;
    group: string;
    kind: string;
    name: string;
    /** As written. The unit decides where an object that names none goes. */
    namespace: string | undefined;
    /** Only `helm test` creates it. Its source says so: anywhere else a hook's annotation means nothing. */
    isTest?: boolean;
    /** The chart's template that helm names above it, such as `web/templates/pod.yaml`. */
    template?: string;
    /** It is a chart's upgrade render of this object of the install, and counts only where it fares differently. */
    upgradeOf?: JsonObject;
}
export declare function groupOf(apiVersion: string): string;
/** Undefined for a value that is no Kubernetes object. */
export declare function toManifest(value: Json, origin: Origin): Manifest | undefined;
/** `apps/Deployment`, or `/Pod` in the core group: kinds of different groups are different things. */
export declare function typeOf({ group, kind }: Pick<Manifest, 'group' | 'kind'>): string;
export declare function annotationOf(manifest: Manifest, key: string): string | undefined;
