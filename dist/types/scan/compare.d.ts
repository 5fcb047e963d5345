import type { Severity } from '../admission/violation.js';
import type { Config } from '../config/config.js';
import type { PendingFinding } from '../findings/pending.js';
import type { ClusterScan } from './admit.js';
export interface Comparison {
    /** Of the head, with those on loosened policy. */
    findings: readonly PendingFinding[];
    existing: ReadonlySet<PendingFinding>;
    /** How many errors of the base are gone. */
    fixed: number;
}
/** The base, as far as a comparison needs it. */
export interface Before {
    config: Config;
    scans: readonly ClusterScan[];
    /** What the head's charts would yield, were they still deployed as the base's `charts` says. */
    unedited: PendingFinding[];
}
export declare function uncheckedUnits(scans: readonly ClusterScan[]): Set<string>;
export declare function compare(head: readonly ClusterScan[], config: Config, before: Before | undefined, severity: Severity): Readonly<Comparison>;
