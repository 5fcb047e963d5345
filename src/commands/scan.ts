import type { ScanOptions } from '../config/options.ts';
import type { Report } from '../report/report.ts';
import { resultOf, runScan, type ScanResult } from '../scan/scan.ts';
import { openScan } from '../scan/settings.ts';

export async function scanResult(options: ScanOptions): Promise<ScanResult> {
  return resultOf(await runScan(await openScan(options)));
}

/** Judges a repository's workloads. Throws `UsageError` for bad options or configuration; all else is in the report. */
export async function scan(options: ScanOptions = {}): Promise<Report> {
  return (await scanResult(options)).report;
}
