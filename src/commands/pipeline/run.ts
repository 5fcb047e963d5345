import type { Report } from '../../report/report.ts';
import type { ScanOptions } from '../options.ts';
import { assess, type Survey } from './assess.ts';
import { findingsOf, type Located } from './findings.ts';
import { renderSide } from './render.ts';
import { buildReport } from './report.ts';
import { openSession, type Session } from './session.ts';

/** All that a scan learns. Each command takes from it what it needs. */
export interface Run {
  session: Session;
  /** One for each cluster; none without a base. */
  base: Survey[];
  head: Survey[];
  located: Located[];
  fixed: number;
}

export async function runSession(session: Session): Promise<Run> {
  const rendered = await renderSide(session, session.head);
  const before = session.base ? await renderSide(session, session.base, session.targets, rendered) : [];
  const surveys = rendered.map((rendering, index) => assess(session, [rendering, ...before.slice(index, index + 1)]));
  const [head, base] = [surveys.flatMap((sides) => sides.slice(0, 1)), surveys.flatMap((sides) => sides.slice(1))];
  return { session, base, head, ...findingsOf(session, base, head) };
}

export async function runPipeline(options: ScanOptions): Promise<Run> {
  return runSession(await openSession(options));
}

const DEFAULT_FIXES = 100;

/** Looks for fixes, and puts the report together. */
export async function reportOf(run: Run): Promise<Report> {
  const { session, base, head, located, fixed } = run;
  const { fixes = true } = session.options;
  const wanted = fixes === true ? (session.policy.settings.fixes ?? DEFAULT_FIXES) : fixes;
  const most = wanted === true ? Infinity : Number(wanted);
  if (most > 0 && located.some(({ finding }) => finding.status === 'new' && finding.severity === 'error')) {
    await (await import('./offers.ts')).attachFixes(run, most);
  }
  return buildReport(
    session,
    base,
    head,
    located.map(({ finding }) => finding),
    fixed,
  );
}
