import type { Place } from './origin.js';
import type { ProblemCode } from './reasons.js';
/** Something in the scanned input cannot be checked. It makes one unit unchecked; the scan goes on. */
export declare class InputError extends Error {
    readonly place?: Place | undefined;
    readonly code: ProblemCode;
    /** The key that a chart asks for. */
    readonly missingKey?: string | undefined;
    constructor(message: string, place?: Place | undefined, code?: ProblemCode, 
    /** The key that a chart asks for. */
    missingKey?: string | undefined);
    /** The same error, blamed on another line. */
    at(place: Place): InputError;
}
/** Bad flags or configuration. Nothing is scanned and no report is printed. */
export declare class UsageError extends Error {
    readonly name = "UsageError";
}
export declare function messageOf(error: unknown): string;
/** Undefined where the input is at fault. Any other error is podgate's own, and goes on. */
export declare function tolerant<T>(work: () => T): T | undefined;
/** For input that the user named in a flag or the configuration: what is wrong with it stops the command. */
export declare function asUsage<T>(work: () => T): T;
/** Gives an `InputError` that has no place of its own the line that led to it. */
export declare function placed(error: unknown, place: () => Place): unknown;
export declare function blamed<T>(place: () => Place, work: () => T): T;
export declare function blamedLater<T>(place: () => Place, work: Promise<T>): Promise<T>;
