import { type Json } from '../base/json.js';
export interface GroupKind {
    group: string;
    kind: string;
}
export type KindRole = 
/** It makes pods that podgate can predict. */
'workload'
/** An operator makes pods from it that cannot be predicted, so it is only counted. */
 | 'counted'
/** It holds other objects. */
 | 'bundle' | 'namespace'
/** A policy, a grant or a setting that admission reads. */
 | 'policy'
/** An operator or an injector reads it. */
 | 'setting'
/** It may hold a script that a hint looks at. */
 | 'script'
/** It asks a controller to deploy something. */
 | 'release'
/** A release may refer to it by name. */
 | 'reference';
export interface RegisteredKind extends GroupKind {
    role: KindRole;
    /** Only objects whose text holds a match matter, such as the one ConfigMap that an operator reads. It has no flags. */
    containing?: RegExp;
    /** Other tools use its name too, so it matters only where its group is spelt out. */
    needsGroup?: boolean;
    /** Its objects are in no namespace. */
    isClusterWide?: boolean;
}
export declare function kindsOf(role: KindRole, groups: string | string[], ...names: string[]): RegisteredKind[];
export declare function customKinds(role: KindRole, group: string, ...names: string[]): RegisteredKind[];
export declare const CONFIG_KINDS: RegisteredKind[];
export declare class KindRegistry {
    readonly all: readonly RegisteredKind[];
    private readonly byType;
    private readonly byName;
    private readonly whole;
    private readonly textTests;
    /** Text that makes an object matter, for the kinds that matter only with a certain text in them. */
    readonly markers: readonly RegExp[];
    /** Of two entries for one kind, the one that covers every object gives the role, and else the later. */
    constructor(all: readonly RegisteredKind[]);
    /** Equal for registries that hold the same. */
    get key(): string;
    /** Whether every object of this kind matters, in some group. */
    has(kind: string): boolean;
    /** Whether an object of this kind, written so, matters. */
    mayMatter(kind: string, text: string, test?: (role: KindRole) => boolean): boolean;
    matters(kind: string, value: Json): boolean;
    roleOf(type: GroupKind): KindRole | undefined;
    private withRole;
    /** A regular expression's source for the names of the kinds whose role passes the test. */
    pattern(test?: (role: KindRole) => boolean): string;
    /** A test for the name of one of those kinds in a text, beside its group where it needs that. `around` gives the pattern. */
    mentionTest(around: (names: string) => string, test?: (role: KindRole) => boolean): (text: string) => boolean;
    groups(test: (role: KindRole) => boolean): Set<string>;
}
export declare function makesPods(role: KindRole | undefined): boolean;
