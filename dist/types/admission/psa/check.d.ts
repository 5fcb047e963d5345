import type { Holder, Pod } from '../../kube/pod.js';
import type { Rule } from '../rule.js';
import type { Violation } from '../violation.js';
/** Minor versions of Kubernetes 1. */
export interface Versions {
    policy: number;
    server: number;
}
/** A violation before it knows its rule and level. */
export interface CheckViolation extends Omit<Violation, 'rule' | 'severity'> {
    /** What follows the level's name, such as `forbids that`. */
    allowed: string;
}
/** `reason` and `detail` are the API server's words. */
export interface Failure {
    reason: string;
    detail: string;
    violations: CheckViolation[];
}
export interface Check extends Rule {
    level: 'baseline' | 'restricted';
    /** The first policy version that has it. */
    since: number;
    /** The baseline check that it makes redundant. */
    replaces?: Check;
    run(pod: Pod, versions: Versions): Failure | undefined;
}
export declare function failure(violations: CheckViolation[], reason: string, detail: () => string): Failure | undefined;
export declare function quoted(items: readonly string[]): string;
export declare function valuesOf(violations: readonly CheckViolation[]): string[];
export declare function containerNames(violations: readonly CheckViolation[]): string[];
/** `container "a"` or `containers "a", "b"`. */
export declare function containerList(names: readonly string[]): string;
/** `pod`, the containers, or `pod and` the containers. */
export declare function who(violations: readonly CheckViolation[]): string;
/** The place of a violation in a holder's security context. */
export declare function inContext(holder: Holder, ...field: (string | number)[]): Pick<CheckViolation, 'path' | 'container'>;
/** From v1.25, Windows pods are spared the checks on Linux-only fields. */
export declare function sparesWindows(pod: Pod, { policy }: Versions): boolean;
/** From v1.35, root inside a user namespace is not root on the node. */
export declare function sparesUserNamespace(pod: Pod, { policy }: Versions): boolean;
