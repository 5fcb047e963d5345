import { type Json, type Path } from '../base/json.js';
/** Marks a map whose other fields are kept unchecked. */
declare const OPEN: unique symbol;
/** The JSON types that the API demands. A one-item array is a list of that shape. */
export type Shape = 'boolean' | 'integer' | 'string' | 'any' | readonly [Shape] | Fields;
export interface Fields {
    readonly [field: string]: Shape;
    readonly [OPEN]?: true;
}
export declare function openMapOf(fields?: Fields): Fields;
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
 * The part of `value` that `shape` describes. Nulls, and the unknown fields of a closed map, are dropped, as they never take effect;
 * a value of the wrong type is dropped and recorded in `fieldErrors`.
 * @param isWhole false reads every map as closed.
 */
export declare function conform(value: Json | undefined, shape: Shape, path: Path, fieldErrors: FieldError[], isWhole?: boolean): Json | undefined;
export {};
