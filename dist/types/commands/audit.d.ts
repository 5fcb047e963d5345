import type { ScanOptions } from '../config/options.js';
import type { Report } from '../report/report.js';
/** A full scan, with how far each namespace could be tightened, the waivers that run out, and what an upgrade breaks. */
export declare function audit(options?: ScanOptions): Promise<Report>;
