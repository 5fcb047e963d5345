// The report as text: diagnostics first, and the verdict last, where a terminal leaves it in sight.

import { groupBy } from '../base/collections.ts';
import { counted, listed } from '../base/words.ts';
import { HOW_TO_JUDGE, mutedSentence } from './coverage.ts';
import { allFindings, type Diagnostic, diagnose, mustBeFixed, newFindings } from './diagnose.ts';
import { clusterMatrix } from './groups.ts';
import { newlyWaived } from './outcome.ts';
import { sourceName } from './reach.ts';
import type { Report } from './report.ts';
import { auditLines } from './text/audit.ts';
import { closingLine } from './text/closing-line.ts';
import { briefLines, diagnosticLines, heading, type LineReader } from './text/diagnostics.ts';
import { plain, type Style, styleOf, table } from './text/style.ts';
import { topEditLines } from './text/top-edits.ts';
import { describeUnknownSetting, inBrief, unknownSettings } from './unknown-settings.ts';

export interface TextOptions {
  color?: boolean;
  /** Gives the source lines to quote. */
  readLine?: LineReader;
}

/** Past this many lines of diagnostics, the first have left the screen. */
const LONG = 60;
const FEW_OLD = 3;
const FEW_ROWS = 12;
const MAX_ROWS = 40;

export function uncheckedLines({ unchecked }: Pick<Report, 'unchecked'>, style: Style): string[] {
  const old = unchecked.filter(({ status }) => status === 'existing').length;
  const isCounted = old > FEW_OLD;
  const lines = unchecked
    .filter(({ status }) => status === 'new' || !isCounted)
    .map((entry) => {
      const isOld = entry.status === 'existing';
      const unit =
        entry.reason.includes(entry.unit.replace(/^.*\//, '')) || entry.file.startsWith(entry.unit)
          ? ''
          : ` ${style.dim(plain(`[${entry.unit}]`))}`;
      return (
        heading(
          entry,
          isOld ? 'notice' : entry.severity,
          isOld ? 'still unchecked' : 'unchecked',
          entry.reason,
          style,
        ) + unit
      );
    });
  if (isCounted)
    lines.push(`${style.cyan('still unchecked:')} ${old} items, as before this change; podgate list names them.`);
  const blocks = unchecked.some(({ status, severity }) => status === 'new' && severity === 'error');
  const advice = blocks
    ? [style.dim('To go on without these, list them under exclude in .podgate.yaml, or set unchecked: warning.')]
    : [];
  return lines.length > 0 ? [...lines, ...advice, ''] : [];
}

function matrixLines(report: Report): string[] {
  const all = report.clusters.length > 1 ? clusterMatrix(report) : [];
  // In a long table, the workloads that are admitted everywhere would bury the others.
  const rows = all.length > FEW_ROWS ? all.filter(({ admitted }) => admitted.includes(false)) : all;
  if (rows.length === 0) return [];
  const cells = rows
    .slice(0, MAX_ROWS)
    .map(({ workload, unit, admitted }) => [
      workload,
      ...admitted.map((is) => (is === undefined ? '-' : is ? 'admitted' : 'refused')),
      sourceName(report, unit),
    ]);
  const rest = [
    rows.length > MAX_ROWS && `${rows.length - MAX_ROWS} more refused`,
    all.length > rows.length && `${all.length - rows.length} refused nowhere`,
  ].filter(Boolean);
  return [
    ...table([['workload', ...report.clusters.map(({ name }) => name), 'from'], ...cells]),
    ...(rest.length > 0 ? [`and ${rest.join(', and ')}; --format json has all`] : []),
    '',
  ];
}

function contextLines({ clusters, notes, notJudged, skipped, findings }: Report, muted: number): string[] {
  const each = clusters.flatMap(({ name, assumptions: own }) => own.map((text) => ({ name, text })));
  const assumptions = [...groupBy(each, ({ text }) => text)].map(([text, same]) =>
    same.length < clusters.length ? `${listed(same.map(({ name }) => name))}: ${text}` : text,
  );
  const unseen = listed(
    notJudged.map(({ kind, count }) => `${count} ${kind}`),
    4,
  );
  return [
    ...notes,
    ...assumptions,
    ...(muted > 0 ? [mutedSentence(muted)] : []),
    ...(unseen ? [`Not judged, since their operators make the pods: ${unseen}. ${HOW_TO_JUDGE}`] : []),
    ...(skipped.length > 0 ? [`Left out on purpose: ${counted(skipped.length, 'item')}; podgate list says why.`] : []),
    ...(findings.some(({ fixes }) => fixes.some(({ verified }) => verified))
      ? ['Verified means that the pod is admitted, not that the program still works.']
      : []),
  ].map((text) => plain(`note: ${text}`));
}

/** For a terminal or a log. */
export function formatText(report: Report, { color, readLine = () => undefined }: TextOptions = {}): string {
  const style = styleOf(color);
  const { shown, muted } = newFindings(report);
  const found = diagnose(shown);
  const settings = unknownSettings(shown);
  // The first that depends on a setting stands for the others, which get a line each.
  const waiting = new Set(settings.flatMap(({ findings }) => findings.slice(1)));
  const isWaiting = ({ findings }: Diagnostic): boolean => findings.every((one) => waiting.has(one));
  const lines = diagnosticLines(
    found.filter((one) => !isWaiting(one)),
    report,
    readLine,
    style,
  );
  const brief = briefLines(inBrief(found.filter(isWaiting).flatMap(allFindings)), undefined, report, style);
  const pressing = shown.filter((one) => mustBeFixed(one, report));
  const isLong = lines.length > LONG && found.length > 2;
  return [
    ...report.clusters.flatMap(({ name, evidence }) =>
      evidence ? [plain(`Judging for ${name}, since ${evidence}; --cluster names another.`), ''] : [],
    ),
    ...settings.flatMap((one) => [style.bold(plain(describeUnknownSetting(one))), '']),
    ...lines,
    ...brief,
    ...briefLines(newlyWaived(report), 'waived, but refused', report, style),
    ...uncheckedLines(report, style),
    ...matrixLines(report),
    ...auditLines(report, readLine, style),
    ...contextLines(report, muted.length).map(style.dim),
    ...(isLong ? ['', ...topEditLines(pressing.length > 0 ? pressing : shown, report, style)] : []),
    closingLine(report, found, style),
    '',
  ].join('\n');
}
