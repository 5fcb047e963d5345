import { type Json, type Path } from '../base/json.js';
/** The JSON types that the API demands. A one-item array is a list of that shape. */
export type Shape = 'boolean' | 'integer' | 'string' | 'any' | readonly [Shape] | {
    readonly [field: string]: Shape;
};
/** A reason for the API to refuse an object. */
export interface FieldError {
    path: Path;
    message: string;
    /** Other fields that make it one. */
    others?: Path[];
    container?: string;
    /** What was surely meant, where that is plain. */
    meant?: Json;
}
/**
 * The part of `value` that `shape` describes. Nulls and unknown fields are dropped, as they never take effect;
 * a value of the wrong type is dropped and recorded in `faults`.
 */
export declare function conform(value: Json | undefined, shape: Shape, path: Path, fieldErrors: FieldError[]): Json | undefined;
