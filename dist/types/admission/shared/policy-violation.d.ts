import { type Json, type Path } from '../../base/json.js';
import type { Change } from '../../base/origin.js';
import type { Constraints, Range } from '../../cluster/constraints.js';
import type { Violation } from '../violation.js';
/** One way in which a pod breaks one PSP or SCC. */
export interface PolicyViolation extends Omit<Violation, 'rule' | 'severity' | 'causes'> {
    /** The policy field that refuses, which is also the rule's name. */
    field: string;
    /** Where that is in the policy object, when it is not the field itself. */
    policyPath?: Path;
    /** The server's words. */
    error: string;
    /** What follows the policy's name, such as `allows none`. */
    allowed: string;
    /** Changes to the policy object that would let this through. */
    widen?: Change[];
}
/** Go's rendering of a field error's value. */
export declare class Raw {
    readonly text: string;
    constructor(text: string);
}
export declare function invalid(path: string, value: string | number | boolean | Raw, text?: string): string;
export declare function forbidden(path: string, text: string): string;
export declare function int64List(ids: readonly number[]): Raw;
export declare function describeRanges(ranges: readonly Range[], separator?: string): string;
/** A PSP keeps its fields under `spec`; an SCC has them at the top. */
export declare function policyField({ engine }: Pick<Constraints, 'engine'>, ...path: Path): Path;
export declare function allowing(policy: Constraints, field: string, value: Json): Change[];
export declare function appending(policy: Constraints, field: Path, item: Json): Change[];
