import { groupBy, unique } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import { counted, listed } from '../base/words.ts';
import { type FindingGroup, groupFindings, relatedPlaces } from '../report/groups.ts';
import type { Finding, Report, Severity, Unchecked } from '../report/report.ts';
import type { Lines } from './lines.ts';
import type { Annotation } from './log.ts';

/** The runner drops what goes past this, for each level of each step. */
const MOST_PER_LEVEL = 10;
/** How many of one sort may stand before the findings themselves. */
const MOST_LEADING = 3;
const MOST_NAMED = 10;
const LEVELS: Severity[] = ['error', 'warning', 'notice'];

export type PlacedAnnotation = Annotation & Place;
type RemedyOf = (rule: string) => string | undefined;

function onHead(place: Place, lines: Lines): Place {
  return { file: place.file, line: lines.onHead(place).line };
}

function cite(place: Place, lines: Lines): string {
  return `${place.file}:${lines.locate(place).line}`;
}

function adviceFor({ fixes, rule }: Finding, remedyOf: RemedyOf): string | undefined {
  const edit = fixes.find(({ kind, verified }) => kind === 'edit' && verified);
  return edit ? `Verified fix${edit.changesBehaviour ? ' (changes behaviour)' : ''}: ${edit.summary}` : remedyOf(rule);
}

function findingAnnotation(group: FindingGroup, report: Report, lines: Lines, remedyOf: RemedyOf): PlacedAnnotation {
  const { first, workloads, clusters } = group;
  const units = group.units.filter((unit) => unit !== first.file);
  const message = [
    first.message,
    adviceFor(first, remedyOf),
    workloads.length > 1 && `Workloads: ${listed(workloads, MOST_NAMED)}`,
    units.length > 0 && `Rendered from: ${listed(units, MOST_NAMED)}`,
    report.clusters.length > 1 && `Clusters: ${listed(clusters, MOST_NAMED)}`,
    first.approximate && 'The field could not be traced; this is the closest line.',
    ...relatedPlaces(group)
      .slice(0, MOST_NAMED)
      .map((place) => `${place.changed ? 'Changed at' : 'See'} ${cite(place, lines)}: ${place.note}`),
  ];
  const title = workloads.length > 0 ? `${first.rule}: ${listed(workloads, 1)}` : first.rule;
  return { ...onHead(first, lines), level: first.severity, title, message: message.filter(Boolean).join('\n') };
}

/** A finding in an untouched file is outside the diff, so the changed line that causes it gets a pointer to it. */
function causeAnnotations(groups: FindingGroup[], lines: Lines): PlacedAnnotation[] {
  const effects = groups
    .filter(({ first }) => !lines.changed.has(first.file))
    .flatMap((group) => relatedPlaces(group).flatMap((cause) => (cause.changed ? { cause, group } : [])));
  return [...groupBy(effects, ({ cause }) => `${cause.file}:${cause.line}`).values()].map((same) => {
    const level = LEVELS.find((one) => same.some(({ group }) => group.first.severity === one)) ?? 'notice';
    const worst = same.map(({ group }) => group).filter(({ first }) => first.severity === level);
    const workloads = unique(worst.flatMap((group) => group.workloads));
    const subject = workloads.length > 0 ? counted(workloads.length, 'workload') : counted(worst.length, 'line');
    const details = worst
      .slice(0, MOST_NAMED)
      .map(
        ({ first, workloads: own }) =>
          `${cite(first, lines)}: ${[listed(own), first.message].filter(Boolean).join(': ')}`,
      );
    const more = worst.length > MOST_NAMED ? [`and ${worst.length - MOST_NAMED} more`] : [];
    return {
      ...onHead(same[0].cause, lines),
      level,
      title: `This change ${level === 'error' ? 'breaks' : 'affects'} ${subject} in untouched files`,
      message: [same[0].cause.note, ...details, ...more].join('\n'),
    };
  });
}

function uncheckedAnnotation(entry: Unchecked, lines: Lines): PlacedAnnotation {
  return { ...onHead(entry, lines), level: entry.severity, title: `Not checked: ${entry.unit}`, message: entry.reason };
}

/** Everything new, most important first. */
export function annotationsOf(report: Report, lines: Lines, remedyOf: RemedyOf): PlacedAnnotation[] {
  const rank = ({ first }: FindingGroup): number =>
    first.rule === 'policy/loosened' ? 0 : lines.changed.has(first.file) ? 1 : 2;
  const groups = groupFindings(report.findings.filter(({ status }) => status === 'new')).sort(
    (a, b) => rank(a) - rank(b),
  );
  const unchecked = report.unchecked
    .filter(({ status }) => status === 'new')
    .map((one) => uncheckedAnnotation(one, lines));
  const causes = causeAnnotations(groups, lines);
  return [
    ...unchecked.slice(0, MOST_LEADING),
    ...causes.slice(0, MOST_LEADING),
    ...groups.map((group) => findingAnnotation(group, report, lines, remedyOf)),
    ...causes.slice(MOST_LEADING),
    ...unchecked.slice(MOST_LEADING),
  ].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

export function withinCaps(annotations: readonly Annotation[]): Annotation[] {
  return LEVELS.flatMap((level) => annotations.filter((one) => one.level === level).slice(0, MOST_PER_LEVEL));
}
