import { type Level } from '../../cluster/levels.js';
import type { Pod } from '../../kube/pod.js';
import type { Violation } from '../violation.js';
import type { Check } from './check.js';
/** In the order of the server's message. */
export declare const PSA_CHECKS: readonly Check[];
/** A level at a version, which is `latest` or `v1.N` as written. */
export interface Standard {
    level: Level;
    version: string;
}
export interface Evaluation {
    /** The server's words after "violates " or "would violate ". */
    text: string;
    violations: Violation[];
}
/** Undefined when the pod meets the standard. */
export declare function evaluatePsa(pod: Pod, { level, version }: Standard, server: number): Evaluation | undefined;
