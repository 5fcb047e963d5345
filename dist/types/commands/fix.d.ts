import type { ScanOptions } from '../config/options.js';
import type { Fix } from '../fixes/fix.js';
import type { Report } from '../report/report.js';
export interface FixOptions extends ScanOptions {
    /** Also make the edits that change behaviour, such as removing a hostPath, and hardening that leaves a pod refused. */
    all?: boolean;
    dryRun?: boolean;
}
export interface FixResult {
    /** Each file that was changed, or would be, with its unified diff. */
    files: {
        file: string;
        diff: string;
    }[];
    /** What those edits do. */
    applied: (Pick<Fix, 'summary' | 'note' | 'changesBehaviour'> & {
        files: string[];
    })[];
    /** What to do about the errors that no edit may clear. */
    advice: (Pick<Fix, 'summary' | 'note'> & {
        workloads: string[];
    })[];
    /** The pods on which podgate itself failed. */
    notes: string[];
    /** How many errors only `all` would clear. */
    heldBack: number;
    /** The scan after the edits. */
    report: Report;
}
/** Applies verified workload edits, never a grant, until none is left; so a second run changes nothing. */
export declare function fix(options?: FixOptions): Promise<FixResult>;
