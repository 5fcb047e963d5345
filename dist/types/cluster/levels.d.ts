import type { Address } from '../base/origin.js';
export declare const LEVELS: readonly ['privileged', 'baseline', 'restricted'];
export type Level = (typeof LEVELS)[number];
export declare const MODES: readonly ['enforce', 'warn', 'audit'];
export type Mode = (typeof MODES)[number];
export declare const PSA_PREFIX = "pod-security.kubernetes.io/";
export declare const PSA_KEYS: ("audit" | "audit-version" | "enforce" | "enforce-version" | "warn" | "warn-version")[];
export type PsaKey = (typeof PSA_KEYS)[number];
/** The six settings, as a namespace's labels or as the cluster's defaults. */
export type PsaSettings = Partial<Record<Mode, Level> & Record<`${Mode}-version`, string>>;
export interface Exemptions {
    namespaces: readonly string[];
    runtimeClasses: readonly string[];
    usernames: readonly string[];
}
/** The cluster's own PSA configuration. */
export interface PsaConfig {
    defaults: PsaSettings;
    exemptions: Exemptions;
    /** Where the default enforce level comes from, such as `the default on talos`. */
    source: string;
    address?: Address;
    /** The default enforce level was asked for, so OpenShift's label syncer does not replace it. */
    forced?: boolean;
    /** Nothing says that the cluster has this default, and Kubernetes itself has none. */
    isAssumed?: boolean;
    /** Set where the platform was only inferred. Then only the exemptions that the user stated overrule a label. */
    inferred?: {
        stated: Exemptions;
    };
    /** For an audit's plan: the levels that some namespaces are taken to enforce, whatever their labels. */
    planned?: ReadonlyMap<string, Level>;
    /** The namespaces that this default does not reach, with the one that does. */
    except?: {
        namespaces: readonly string[];
        config: PsaConfig;
    };
}
export declare function isLevel(value: unknown): value is Level;
export declare function strictness(level: Level | undefined): number;
/** The minor version whose checks apply: the label's, but never beyond the server's. */
export declare function policyMinor(version: string, server: number): number;
/** Stores a setting if its value is valid; otherwise says what it must be. */
export declare function setPsa(settings: PsaSettings, key: PsaKey, value: unknown): string | undefined;
