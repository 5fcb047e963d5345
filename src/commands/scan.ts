import type { Report } from '../report/report.ts';
import type { ScanOptions } from './options.ts';
import { buildReport } from './pipeline/report.ts';
import { type Run, runPipeline } from './pipeline/run.ts';

export async function reportOf(run: Run): Promise<Report> {
  const { session, base, head, located, fixed } = run;
  return buildReport(
    session,
    base,
    head,
    located.map(({ finding }) => finding),
    fixed,
  );
}

/** Judges a repository's workloads. Throws `UsageError` for bad options or configuration; all else is in the report. */
export async function scan(options: ScanOptions = {}): Promise<Report> {
  return reportOf(await runPipeline(options));
}
