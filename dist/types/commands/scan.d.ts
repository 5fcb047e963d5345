import type { ScanOptions } from '../config/options.js';
import type { Report } from '../report/report.js';
/** Judges a repository's workloads. Throws `UsageError` for bad options or configuration; all else is in the report. */
export declare function scan(options?: ScanOptions): Promise<Report>;
