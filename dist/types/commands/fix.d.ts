import type { ScanOptions } from '../config/options.js';
import type { Report } from '../report/report.js';
export interface FixOptions extends ScanOptions {
    /** Also make the edits that change behaviour, such as removing a hostPath. */
    all?: boolean;
    dryRun?: boolean;
}
export interface FixResult {
    /** Each file that was changed, or would be, with its unified diff. */
    files: {
        file: string;
        diff: string;
    }[];
    /** How many errors only an edit that changes behaviour would clear. */
    heldBack: number;
    /** The scan after the edits. */
    report: Report;
}
/** Applies verified workload edits, never a grant, until none is left; so a second run changes nothing. */
export declare function fix(options?: FixOptions): Promise<FixResult>;
