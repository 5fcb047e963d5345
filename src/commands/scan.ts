// The library's `scan`.

import type { ScanOptions } from '../config/options.ts';
import type { Report } from '../report/report.ts';
import { withRedactedError } from '../scan/redact/redact.ts';
import { scanResult } from '../scan/scan.ts';

/** Judges a repository's workloads. Throws `UsageError` for bad options or configuration; all else is in the report. */
export async function scan(options: ScanOptions = {}): Promise<Report> {
  return (await withRedactedError(scanResult(options))).report;
}
