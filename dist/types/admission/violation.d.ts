import type { Json, Path } from '../base/json.js';
import type { Address, Change } from '../base/origin.js';
import type { RuleId } from '../base/rule-id.js';
import { type Pod } from '../kube/pod.js';
/** Another field that makes a violation one: in the same template, or in some other object. */
export type Cause = {
    note: string;
} & ({
    path: Path;
} | {
    address: Address;
});
/** The edit that would end a violation. It is only a proposal until it has been tried. */
export interface Remedy {
    changes: Change[];
    /** The same, set once for the whole pod. */
    podLevel?: Change[];
    /** It only adds a setting that was missing, and takes nothing away that the pod asked for. */
    hardening: boolean;
}
export type Severity = 'error' | 'warning' | 'notice';
/** One reason to refuse a pod. Engines speak in the pod's field paths; files and lines come later. */
export interface Violation {
    rule: RuleId;
    severity: Severity;
    path: Path;
    /** Where it sits, if that is no field of the pod, such as its owner's `replicas`. */
    at?: Address;
    /** It is about the pod's owner, or all its pods together, so a dry run of one pod cannot overrule it. */
    isOfOwner?: boolean;
    /** The server refuses the pod of the base too. */
    isExisting?: boolean;
    /** The chain notes which engine found it. */
    engine?: string;
    container?: string;
    /** What was found, in a form that survives moving and reordering. */
    value: string;
    /** Such as `container "web" is privileged`. */
    found: string;
    /** Such as `baseline forbids that`. */
    allowed?: string;
    causes?: Cause[];
    remedy?: Remedy;
}
export declare function describeViolation({ found, allowed }: Pick<Violation, 'found' | 'allowed'>): string;
export declare function causeAt(address: Address | undefined, note: string): Cause[];
export declare function removing(...paths: Path[]): Remedy;
export declare function setting(path: Path, value: Json, hardening?: boolean): Remedy;
/** A volume cannot go while a container still mounts it. */
export declare function removingVolume(pod: Pod, index: number): Remedy;
/** Under hostNetwork a port would come straight back. */
export declare function removingHostPort(pod: Pod, path: Path): Remedy;
/** The user proposed in place of root. With none, an image built for root would not start under runAsNonRoot. */
export declare const NOBODY = 65534;
