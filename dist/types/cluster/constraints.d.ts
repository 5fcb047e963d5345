import { type Json, type Path } from '../base/json.js';
import type { SeLinuxOptions } from '../kube/pod.js';
import type { PolicyEngine } from '../kube/rbac.js';
import type { FieldError, Shape } from '../kube/shape.js';
/** Both ends are inclusive. */
export interface Range {
    min: number;
    max: number;
}
export interface IdRule {
    rule: string;
    ranges: Range[];
}
/** What PSPs and SCCs have in common, under PSP's field names. */
export interface Constraints {
    engine: PolicyEngine;
    name: string;
    privileged: boolean;
    hostNetwork: boolean;
    hostPID: boolean;
    hostIPC: boolean;
    allowedCapabilities: string[];
    defaultAddCapabilities: string[];
    requiredDropCapabilities: string[];
    volumes: string[];
    allowedFlexVolumes: string[];
    readOnlyRootFilesystem: boolean;
    allowPrivilegeEscalation: boolean;
    defaultAllowPrivilegeEscalation: boolean | undefined;
    forbiddenSysctls: string[];
    allowedUnsafeSysctls: string[];
    runAsUser: IdRule;
    fsGroup: IdRule;
    supplementalGroups: IdRule;
    /** The options that pods must have; undefined when any will do. */
    seLinux: SeLinuxOptions | undefined;
    /** The API accepts the policy, but admission cannot build it. */
    broken: FieldError | undefined;
}
export declare const RANGES: Shape;
export declare const COMMON_SHAPE: Record<string, Shape>;
export declare function rangesAt(value: Json | undefined, ...path: Path): Range[];
export declare function inRanges(id: number, ranges: readonly Range[]): boolean;
export declare function seLinuxOptionsAt(value: Json | undefined, ...path: Path): SeLinuxOptions;
/** An exact name, or a prefix that ends in `*`. */
export declare function matchesSysctl(pattern: string, name: string): boolean;
/** The fields that both kinds spell alike. `fields` has been through `conform`. */
export declare function readCommon(fields: Json | undefined): Pick<Constraints, CommonField>;
type CommonField = Extract<keyof Constraints, `${string}${'Capabilities' | 'Sysctls' | 'Escalation' | 'FlexVolumes' | 'Filesystem'}`>;
/** The contradictions for which the API refuses either kind. `base` is the path to the policy's fields. */
export declare function commonErrors(policy: Constraints, base: Path): Iterable<FieldError>;
export declare function isBadRange({ min, max }: Range): boolean;
export declare function strategyErrors(fields: Json | undefined, base: Path, key: string, allowed: Record<string, string[]>): Iterable<FieldError>;
export {};
