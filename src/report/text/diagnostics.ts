// Writes diagnostics as a compiler does: place, message and rules, then the source line, its context and its fix.

import type { Place } from '../../base/origin.ts';
import { adviceFor, fixKey, withoutToldNote } from '../advice.ts';
import { allFindings, type Diagnostic, diagnose, relatedPlaces, rulesOf } from '../diagnose.ts';
import { firstTime } from '../groups.ts';
import { describeReach, reachFinder } from '../reach.ts';
import type { Finding, Fix, Report, Severity } from '../report.ts';
import { diffLines, plain, type Style } from './style.ts';

export type LineReader = (place: Place) => string | undefined;

const MAX_RELATED = 6;

export function heading(
  { file, line }: Place,
  severity: Severity,
  label: string,
  message: string,
  style: Style,
): string {
  const paint = { error: style.red, warning: style.yellow, notice: style.cyan }[severity];
  return `${style.bold(plain(`${file}:${line}:`))} ${paint(`${label}:`)} ${plain(message)}`;
}

function fixLines(fix: Fix, style: Style): string[] {
  const marks = [fix.verified && 'verified', fix.changesBehaviour && 'changes behaviour'].filter(Boolean).join(', ');
  const label = `${{ edit: 'fix', grant: 'or allow it', advice: 'advice' }[fix.kind]}${marks ? ` (${marks})` : ''}:`;
  const body = [
    ...(fix.note ? [plain(fix.note)] : []),
    ...diffLines(fix.diff ?? '', style),
    ...(fix.manifest?.trimEnd().split('\n').map(plain) ?? []),
  ];
  return [`  ${style.green(label)} ${plain(fix.summary)}`, ...body.filter(Boolean).map((line) => `    ${line}`)];
}

/** The place and message of `first`, and the rules of `all`. */
function firstLine(
  first: Finding,
  message: string,
  all: readonly Finding[],
  label: string | undefined,
  style: Style,
): string {
  const line = heading(first, label ? 'notice' : first.severity, label ?? first.severity, message, style);
  return `${line} ${style.dim(`[${rulesOf(all).join(', ')}]`)}`;
}

/** One line for each diagnostic. `label` stands in place of its severity. */
export function briefLines(
  findings: readonly Finding[],
  label: string | undefined,
  report: Report,
  style: Style,
): string[] {
  const lines = diagnose(findings).map(({ first, message, findings: own }) => {
    const who = describeReach(reachFinder(report)(own), { file: first.file });
    return firstLine(first, `${who}: ${message}`, own, label, style);
  });
  return lines.length > 0 ? [...lines, ''] : [];
}

/** Compiler-style lines for some diagnostics. `label` stands in place of their severity. */
export function diagnosticLines(
  all: readonly Diagnostic[],
  report: Report,
  readLine: LineReader,
  style: Style,
  label?: string,
): string[] {
  const reachOf = reachFinder(report);
  const advised = all.map((diagnostic) => {
    const { fixes, grants, caveat, remedy } = adviceFor(diagnostic, report);
    return { diagnostic, fixes: [...fixes, ...grants], caveat, remedy };
  });
  // A fix that several diagnostics share is shown once, under the last of them.
  const lastUse = new Map(
    advised.flatMap(({ diagnostic, fixes }) => fixes.map((fix) => [fixKey(fix), diagnostic] as const)),
  );
  const isNews = firstTime();
  return advised.flatMap(({ diagnostic, fixes, caveat, remedy }) => {
    const { first, message, findings } = diagnostic;
    const source = first.secret ? undefined : readLine(first);
    const gutter = ' '.repeat(`${first.line}`.length + 3);
    const who = describeReach(reachOf(findings), { file: first.file });
    const related = relatedPlaces(diagnostic)
      // The same context under each of a workload's findings is noise.
      .filter(({ file, line, note }) => isNews([who, first.file, file, line, note].join('\0')))
      .slice(0, MAX_RELATED);
    const notes = [
      ...(who ? [who] : []),
      ...(first.approximate ? ['the line is approximate'] : []),
      ...related.map(({ file, line, note, changed }) => `${file}:${line}: ${note}${changed ? ' (changed here)' : ''}`),
    ];
    return [
      firstLine(first, message, allFindings(diagnostic), label, style),
      ...(source === undefined ? [] : [`  ${style.dim(`${first.line} |`)} ${plain(source)}`]),
      ...notes.map((note) => `${gutter}${style.dim('=')} ${plain(note)}`),
      ...fixes
        .filter((fix) => lastUse.get(fixKey(fix)) === diagnostic)
        .flatMap((fix) => fixLines(withoutToldNote(fix, isNews), style)),
      ...(caveat ? [`  ${caveat}`] : []),
      ...(remedy && (first.lacks || isNews(remedy)) ? [`  ${style.green('advice:')} ${plain(remedy)}`] : []),
      '',
    ];
  });
}

/** The lines for every new finding of a report. */
export function diagnostics(report: Report, readLine: LineReader, style: Style): string[] {
  return diagnosticLines(diagnose(report.findings.filter(({ status }) => status === 'new')), report, readLine, style);
}
