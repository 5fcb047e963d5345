import type { ScanOptions } from '../config/options.js';
import type { Report } from '../report/report.js';
import { type ScanResult } from '../scan/scan.js';
export declare function scanResult(options: ScanOptions): Promise<ScanResult>;
/** Judges a repository's workloads. Throws `UsageError` for bad options or configuration; all else is in the report. */
export declare function scan(options?: ScanOptions): Promise<Report>;
