import type { ScanOptions } from '../config/options.ts';
import type { Report } from '../report/report.ts';
import { assess, type Survey } from './assess.ts';
import { uneditedDrafts } from './concealed.ts';
import { findingsOf, type Located } from './findings.ts';
import { type Invocation, openInvocation } from './invocation.ts';
import { renderSide } from './render.ts';
import { buildReport } from './report.ts';

/** All that a scan learns. Each command takes from it what it needs. */
export interface Run {
  invocation: Invocation;
  /** One for each cluster; none without a base. */
  base: Survey[];
  head: Survey[];
  located: Located[];
  fixed: number;
}

export async function runInvocation(invocation: Invocation): Promise<Run> {
  const rendered = await renderSide(invocation, invocation.head);
  const before = invocation.base ? await renderSide(invocation, invocation.base, invocation.targets, rendered) : [];
  const surveys = rendered.map((rendering, index) =>
    assess(invocation, [rendering, ...before.slice(index, index + 1)]),
  );
  const head = surveys.flatMap((sides) => sides.slice(0, 1));
  const base = surveys.flatMap((sides) => sides.slice(1));
  const unedited = await uneditedDrafts(invocation, base, head);
  return { invocation, base, head, ...findingsOf(invocation, base, head, unedited) };
}

export async function runPipeline(options: ScanOptions): Promise<Run> {
  return runInvocation(await openInvocation(options));
}

const DEFAULT_FIXES = 100;

/** Looks for fixes, and puts the report together. */
export async function reportOf(run: Run): Promise<Report> {
  const { invocation, base, head, located, fixed } = run;
  const { fixes = true } = invocation.options;
  const wanted = fixes === true ? (invocation.policy.settings.fixes ?? DEFAULT_FIXES) : fixes;
  const most = wanted === true ? Infinity : Number(wanted);
  if (most > 0 && located.some(({ finding }) => finding.status === 'new' && finding.severity === 'error')) {
    await (await import('./offers.ts')).attachFixes(run, most);
  }
  return buildReport(
    invocation,
    base,
    head,
    located.map(({ finding }) => finding),
    fixed,
  );
}
