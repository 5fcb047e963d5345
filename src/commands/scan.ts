import type { Report } from '../report/report.ts';
import type { ScanOptions } from './options.ts';
import { buildReport } from './pipeline/report.ts';
import { type Run, runPipeline } from './pipeline/run.ts';

const DEFAULT_FIXES = 100;

/** Looks for fixes, and puts the report together. */
export async function reportOf(run: Run): Promise<Report> {
  const { session, base, head, located, fixed } = run;
  const wanted = session.options.fixes === false ? 0 : (session.policy.settings.fixes ?? DEFAULT_FIXES);
  const most = wanted === true ? Infinity : Number(wanted);
  if (most > 0 && located.some(({ finding }) => finding.status === 'new' && finding.severity === 'error')) {
    await (await import('./pipeline/offers.ts')).attachFixes(run, most);
  }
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
