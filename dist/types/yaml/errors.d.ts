import type { Place } from './origin.js';
/** Something in the scanned input cannot be checked. It makes one unit unchecked; the scan goes on. */
export declare class InputError extends Error {
    readonly place: Place | undefined;
    constructor(message: string, place?: Place);
}
/** A chart is sound, but does not render until it is given a value. */
export declare class MissingValueError extends InputError {
}
/** Bad flags or configuration. Nothing is scanned and no report is printed. */
export declare class UsageError extends Error {
    readonly name = "UsageError";
}
export declare function messageOf(error: unknown): string;
/** Undefined where the input is at fault. Any other error is podgate's own, and goes on. */
export declare function tolerant<T>(work: () => T): T | undefined;
