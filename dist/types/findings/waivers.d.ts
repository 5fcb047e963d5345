import type { Config, Waiver } from '../config/config.js';
import type { PendingFinding } from './pending.js';
/** Counted in UTC; 0 on the last day on which the waiver applies. */
export declare function daysLeft(expires: string, now: Date): number;
export declare function describeWaiver({ rule, workload, path, cluster }: Waiver): string;
/** Applies the waivers that are in force, and remembers which were needed. */
export declare class Waivers {
    private readonly now;
    private readonly active;
    private readonly used;
    constructor(waivers: readonly Waiver[], now: Date);
    private isExpired;
    /** Loosened policy is for reviewers to see, whatever was waived before. */
    covering(finding: PendingFinding, file: string): Waiver | undefined;
    /** @param sawEverything a waiver can only be called unused after a scan that left nothing out. */
    findings({ settings, origin }: Config, sawEverything: boolean): PendingFinding[];
}
