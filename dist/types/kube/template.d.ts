import { type Json } from '../base/json.js';
import type { Pod } from './pod.js';
import { type FieldError, type Shape } from './shape.js';
export declare const VOLUME_SOURCES: string[];
export declare const SELINUX_SHAPE: Shape;
export declare const POD_CONTEXT_SHAPE: Record<string, Shape>;
export declare const CONTAINER_CONTEXT_SHAPE: Record<string, Shape>;
/** A pod template as written, reduced to what admission reads. Two workloads with equal ones are judged alike. */
export interface PodTemplate {
    pod: Pod;
    /** Values of the wrong type. */
    fieldErrors: FieldError[];
    /** The names of a StatefulSet's claim templates. */
    claims: string[];
    /** A Pod is sent as it is; any other template is stored first. */
    bare: boolean;
}
export declare function readTemplate(template: Json | undefined, claims: string[], bare: boolean): PodTemplate;
