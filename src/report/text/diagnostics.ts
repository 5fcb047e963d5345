import { remember } from '../../base/collections.ts';
import type { Place } from '../../base/origin.ts';
import { listed } from '../../base/words.ts';
import { type FindingGroup, groupFindings, relatedPlaces } from '../groups.ts';
import type { Fix, Report, Severity } from '../report.ts';
import { diffLines, plain, type Style } from './style.ts';

export type LineReader = (place: Place) => string | undefined;

const MOST_RELATED = 6;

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

function subject({ first, workloads, units, clusters }: FindingGroup, showsClusters: boolean): string {
  const where = units.filter((unit) => !['', '.', first.file].includes(unit));
  return [
    listed(workloads),
    where.length > 0 && `in ${listed(where)}`,
    showsClusters && first.cluster && `on ${listed(clusters)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function fixLines(fix: Fix, style: Style): string[] {
  const marks = [fix.verified && 'verified', fix.changesBehaviour && 'changes behaviour'].filter(Boolean).join(', ');
  const label = `${{ edit: 'fix', grant: 'or grant', advice: 'advice' }[fix.kind]}${marks ? ` (${marks})` : ''}:`;
  const body = [
    ...(fix.note ? [plain(fix.note)] : []),
    ...diffLines(fix.diff ?? '', style),
    ...(fix.manifest?.trimEnd().split('\n').map(plain) ?? []),
  ];
  return [`  ${style.green(label)} ${plain(fix.summary)}`, ...body.filter(Boolean).map((line) => `    ${line}`)];
}

function fixKey({ kind, summary, diff, manifest }: Fix): string {
  return diff ?? `${kind}\0${summary}\0${manifest}`;
}

/** Compiler-style diagnostics for the new findings, one for each source line and cause. */
export function diagnostics(report: Report, readLine: LineReader, style: Style): string[] {
  const groups = groupFindings(report.findings.filter(({ status }) => status === 'new'));
  // A fix that several findings share is shown once, under the last of them. A group shows its first workload's.
  const lastUse = new Map(groups.flatMap((group) => group.first.fixes.map((fix) => [fixKey(fix), group] as const)));
  const shownNotes = new Map<string, FindingGroup>();
  return groups.flatMap((group) => {
    const { first } = group;
    const source = first.secret ? undefined : readLine(first);
    const gutter = ' '.repeat(`${first.line}`.length + 3);
    const who = subject(group, report.clusters.length > 1);
    const related = relatedPlaces(group)
      // The same context under each of a workload's findings is noise.
      .filter(
        ({ file, line, note }) =>
          remember(shownNotes, [who, first.file, file, line, note].join('\0'), () => group) === group,
      )
      .slice(0, MOST_RELATED);
    const notes = [
      ...(who ? [who] : []),
      ...(first.approximate ? ['the line is approximate'] : []),
      ...related.map(({ file, line, note, changed }) => `${file}:${line}: ${note}${changed ? ' (changed here)' : ''}`),
    ];
    return [
      `${heading(first, first.severity, first.severity, first.message, style)} ${style.dim(`[${first.rule}]`)}`,
      ...(source === undefined ? [] : [`  ${style.dim(`${first.line} |`)} ${plain(source)}`]),
      ...notes.map((note) => `${gutter}${style.dim('=')} ${plain(note)}`),
      ...first.fixes.filter((fix) => lastUse.get(fixKey(fix)) === group).flatMap((fix) => fixLines(fix, style)),
      '',
    ];
  });
}
