import type { ScanOptions } from '../config/options.ts';
import type { Report } from '../report/report.ts';
import { reportOf, runPipeline } from '../scan/run.ts';

/** Judges a repository's workloads. Throws `UsageError` for bad options or configuration; all else is in the report. */
export async function scan(options: ScanOptions = {}): Promise<Report> {
  return reportOf(await runPipeline(options));
}
