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
/** It asks a controller to deploy something. */
 | 'release'
/** A release may refer to it by name. */
 | 'reference';
export interface RegisteredKind extends GroupKind {
    role: KindRole;
}
export declare function kindsOf(role: KindRole, groups: string | string[], ...names: string[]): RegisteredKind[];
export declare const CONFIG_KINDS: RegisteredKind[];
export declare class KindRegistry {
    readonly all: readonly RegisteredKind[];
    private readonly byType;
    private readonly known;
    /** Of two entries for one kind, the later counts. */
    constructor(all: readonly RegisteredKind[]);
    /** Equal for registries that hold the same. */
    get key(): string;
    /** Whether any group has a kind of this name. */
    has(kind: string): boolean;
    roleOf(type: GroupKind): KindRole | undefined;
    private withRole;
    /** A regular expression's source for the names of the kinds whose role passes the test. */
    pattern(test?: (role: KindRole) => boolean): string;
    groups(test: (role: KindRole) => boolean): Set<string>;
}
