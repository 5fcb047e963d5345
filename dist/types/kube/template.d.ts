import { type Json } from '../base/json.js';
import type { Manifest } from './manifest.js';
import type { Pod, PodSpec } from './pod.js';
import { type FieldError, type Shape } from './shape.js';
export declare const VOLUME_SOURCES: string[];
export declare const SELINUX_SHAPE: Shape;
export declare const POD_CONTEXT_SHAPE: Record<string, Shape>;
export declare const CONTAINER_CONTEXT_SHAPE: Record<string, Shape>;
export declare const CONTAINER_SHAPE: Shape;
export declare const VOLUME_SHAPE: Shape;
/** A pod template as it is written. */
export interface PodTemplate {
    pod: Pod;
    /** Values of the wrong type. */
    fieldErrors: FieldError[];
    /** The names of a StatefulSet's claim templates. */
    claims: string[];
    /** A Pod is sent as it is; any other template is stored first. */
    bare: boolean;
    /** The workload or custom resource that makes the pod, or the Pod itself. */
    owner?: Manifest;
    observed?: Observed;
    /** An operator completes it, or it is a record of the security fields alone, so its resources are not all known. */
    isPartial?: boolean;
    /** What deploys it: the unit at the top of its releases and, for a plain manifest, its file. */
    unit?: {
        root: string;
        file?: string;
    };
}
/** What a running copy of the pod has, and its template does not. */
export interface Observed {
    /** Its containers, and the volumes that they mount. */
    spec: PodSpec;
    /** The injectors that the pod opted into before the change. */
    wasOptedIn: readonly string[];
}
/** @param isWhole false keeps only the security fields of the spec, for a record that must hold nothing private. */
export declare function readTemplate(template: Json | undefined, claims: string[], bare: boolean, isWhole?: boolean): PodTemplate;
