// Decides the annotations: one for each diagnostic, and one on a changed line that breaks untouched files.

import { groupBy } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import { counted, listed } from '../base/words.ts';
import type { Fix } from '../fixes/fix.ts';
import { adviceFor } from '../report/advice.ts';
import { type BumpLine, bumpLines } from '../report/bumps.ts';
import {
  allFindings,
  type Diagnostic,
  diagnose,
  isLoosening,
  newFindings,
  relatedPlaces,
  rulesOf,
} from '../report/diagnose.ts';
import { nextStep } from '../report/next-steps.ts';
import { reachFinder } from '../report/reach.ts';
import type { Report, Severity, Unchecked } from '../report/report.ts';
import type { Lines } from './lines.ts';
import type { Annotation } from './log.ts';

/** The runner drops what goes past this, for each level of each step. */
const MAX_PER_LEVEL = 10;
/** How many of one sort may stand before the findings themselves. */
const MAX_LEADING = 3;
const MAX_NAMED = 10;
const LEVELS: Severity[] = ['error', 'warning', 'notice'];

export type PlacedAnnotation = Annotation & Place;

function onHead(place: Place, lines: Lines): Place {
  return { file: place.file, line: lines.onHead(place).line };
}

function cite(place: Place, lines: Lines): string {
  return `${place.file}:${lines.locate(place).line}`;
}

function adviceLines(diagnostic: Diagnostic, report: Report): (string | undefined)[] {
  const { fixes, remedy } = adviceFor(diagnostic, report);
  const line = ({ verified, changesBehaviour, summary }: Fix): string =>
    `${verified ? 'Verified' : 'Possible'} fix${changesBehaviour ? ' (changes behaviour)' : ''}: ${summary}`;
  return [...fixes.map(line), remedy];
}

function findingAnnotation(diagnostic: Diagnostic, report: Report, lines: Lines, bump?: BumpLine): PlacedAnnotation {
  const { first } = diagnostic;
  const { workloads, clusters, variants, units } = reachFinder(report)(diagnostic.findings);
  const renders = units.filter((unit) => unit !== first.file);
  const message = [
    diagnostic.message,
    bump?.text.replaceAll('`', ''),
    bump && cite(bump, lines) !== cite(first, lines) && `The field comes from ${cite(first, lines)}.`,
    ...adviceLines(diagnostic, report),
    workloads.length > 1 && `Workloads: ${listed(workloads, MAX_NAMED)}`,
    renders.length > 0 && `Rendered from: ${listed(renders)}`,
    units.length === 0 && variants.length > 0 && `With the values for: ${listed(variants)}`,
    clusters.length > 0 && `Clusters: ${listed(clusters, MAX_NAMED)}`,
    first.approximate && 'The field could not be traced; this is the closest line.',
    ...relatedPlaces(diagnostic)
      .slice(0, MAX_NAMED)
      .map((place) => `${place.changed ? 'Changed at' : 'See'} ${cite(place, lines)}: ${place.note}`),
  ];
  const title = [rulesOf(allFindings(diagnostic)).join(', '), listed(workloads, 1)].filter(Boolean).join(': ');
  return { ...onHead(bump ?? first, lines), level: first.severity, title, message: message.filter(Boolean).join('\n') };
}

/** A finding in an untouched file is outside the diff, so the changed line that causes it gets a pointer to it. */
function causeAnnotations(groups: Diagnostic[], report: Report, lines: Lines): PlacedAnnotation[] {
  const reachOf = reachFinder(report);
  const effects = groups
    .filter(({ first }) => !lines.changed.has(first.file))
    .flatMap((group) => relatedPlaces(group).flatMap((cause) => (cause.changed ? { cause, group } : [])));
  return [...groupBy(effects, ({ cause }) => `${cause.file}:${cause.line}`).values()].map((same) => {
    const level = LEVELS.find((one) => same.some(({ group }) => group.first.severity === one)) ?? 'notice';
    const worst = same.map(({ group }) => group).filter(({ first }) => first.severity === level);
    const workloads = reachOf(worst.flatMap(allFindings)).workloads;
    const subject = workloads.length > 0 ? counted(workloads.length, 'workload') : counted(worst.length, 'line');
    const details = worst
      .slice(0, MAX_NAMED)
      .map(
        ({ first, message, findings }) =>
          `${cite(first, lines)}: ${[listed(reachOf(findings).workloads), message].filter(Boolean).join(': ')}`,
      );
    const more = worst.length > MAX_NAMED ? [`and ${worst.length - MAX_NAMED} more`] : [];
    return {
      ...onHead(same[0].cause, lines),
      level,
      title: `This change ${level === 'error' ? 'breaks' : 'affects'} ${subject} in untouched files`,
      message: [...details, ...more, `On this line: ${same[0].cause.note}`].join('\n'),
    };
  });
}

function uncheckedAnnotation(entry: Unchecked, lines: Lines): PlacedAnnotation {
  const message = `${entry.reason}\n${nextStep(entry.code).replaceAll('`', '')}`;
  return { ...onHead(entry, lines), level: entry.severity, title: `Not checked: ${entry.unit}`, message };
}

/** Everything new, most important first. */
export function annotationsOf(report: Report, lines: Lines): PlacedAnnotation[] {
  const rank = ({ first }: Diagnostic): number => (isLoosening(first) ? 0 : lines.changed.has(first.file) ? 1 : 2);
  const groups = diagnose(newFindings(report).shown).sort((a, b) => rank(a) - rank(b));
  const unchecked = report.unchecked
    .filter(({ status }) => status === 'new')
    .map((one) => uncheckedAnnotation(one, lines));
  // What a chart's new version brings is shown on the bumped line, which is the one in the diff.
  const bumps = new Map(
    bumpLines(report).flatMap((bump) => bump.findings.map((one) => [one.fingerprint, bump] as const)),
  );
  const bumpOf = ({ first }: Diagnostic): BumpLine | undefined => bumps.get(first.fingerprint);
  const causes = causeAnnotations(
    groups.filter((group) => !bumpOf(group)),
    report,
    lines,
  );
  return [
    ...unchecked.slice(0, MAX_LEADING),
    ...causes.slice(0, MAX_LEADING),
    ...groups.map((group) => findingAnnotation(group, report, lines, bumpOf(group))),
    ...causes.slice(MAX_LEADING),
    ...unchecked.slice(MAX_LEADING),
  ].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

export function withinCaps(annotations: readonly Annotation[]): Annotation[] {
  return LEVELS.flatMap((level) => annotations.filter((one) => one.level === level).slice(0, MAX_PER_LEVEL));
}
