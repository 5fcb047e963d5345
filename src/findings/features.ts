// Words the refusals that lie behind a chart's switches, and how much of the chart was searched.

import type { Severity, Violation } from '../admission/violation.ts';
import { groupBy, unique, uniqueBy } from '../base/collections.ts';
import { formatPath } from '../base/json.ts';
import type { Place } from '../base/origin.ts';
import { counted, listed } from '../base/words.ts';
import { type Assignment, describeAssignment, switchesIn } from '../sources/helm/features/assignments.ts';
import type { ChartCoverage } from './chart-coverage.ts';
import { identityOf, type PendingFinding } from './pending.ts';
import type { PodReview } from './review.ts';
import { violationFinding } from './verdicts.ts';

/** A fault that helm has shown, with the least values that bring it. */
export interface ConfirmedFault {
  review: PodReview;
  violation: Violation;
  assignments: readonly Assignment[];
}

const MAX_WAYS_SAID = 3;
const MAX_LINES_SAID = 5;

export function describeSwitches(assignments: readonly Assignment[]): string {
  return switchesIn(assignments).map(describeAssignment).join(' and ');
}

/** Its value is marked, so that a change which turns the switch on by default brings a new finding. */
export function asFeature(finding: PendingFinding, chart: string, severity: Severity): PendingFinding {
  return { ...finding, severity, unit: chart, value: `${finding.value} behind a switch` };
}

/** One finding for each fault, however many switches bring it. */
export function featureFindings(
  faults: readonly ConfirmedFault[],
  chart: string,
  severity: Severity,
): PendingFinding[] {
  const each = faults.map(({ review, violation, assignments }) => ({
    assignments,
    finding: violationFinding(review, violation),
  }));
  return [...groupBy(each, ({ finding }) => identityOf(finding)).values()].map((same) => {
    const sorted = same.toSorted((a, b) => switchesIn(a.assignments).length - switchesIn(b.assignments).length);
    const ways = uniqueBy(sorted, ({ assignments }) => describeSwitches(assignments));
    const { finding } = ways[0] ?? same[0];
    const said = ways.slice(0, MAX_WAYS_SAID).map(({ assignments }) => describeSwitches(assignments));
    const condition = `with ${said.join(', or with ')}`;
    return {
      ...asFeature(finding, chart, severity),
      message: `${condition}, ${finding.message}`,
      condition,
      switches: ways.map(({ assignments }) => switchesIn(assignments).map(({ path }) => formatPath(path))),
    };
  });
}

/** It asks nothing of the reader. Empty if no chart was searched. */
export function searchedNotes(charts: readonly ChartCoverage[] = []): string[] {
  const names = unique(charts.map(({ chart }) => chart));
  const whose = names.length === 1 ? `the chart ${names[0]}` : counted(names.length, 'chart');
  return names.length > 0 ? [`podgate also tried the optional settings of ${whose}.`] : [];
}

export function coverageNotes(charts: readonly ChartCoverage[]): string[] {
  if (charts.length === 0) return [];
  const keyOf = ({ file, line }: Place): string => `${file}:${line}`;
  const byChart = [...groupBy(charts, ({ chart }) => chart).values()];
  const total = byChart.reduce((sum, [{ branches }]) => sum + branches, 0);
  // A branch for one platform need only be reached on that one.
  const unreached = byChart.flatMap(([first, ...others]) =>
    first.unreached
      .map(keyOf)
      .filter((key) => others.every((other) => other.unreached.some((one) => keyOf(one) === key))),
  );
  const unconfirmed = unique(
    charts.flatMap(({ chart, unconfirmed }) => unconfirmed.map((one) => `${chart} with ${one}`)),
  );
  const where = byChart.length === 1 ? charts[0]?.chart : counted(byChart.length, 'chart');
  const missed = `In ${where}, podgate found no values that turn on ${unreached.length} of ${counted(total, 'optional part')} of the templates. Not checked: ${listed(unreached, MAX_LINES_SAID)}.`;
  return [
    ...searchedNotes(charts),
    ...(unreached.length > 0 ? [missed] : []),
    ...(unconfirmed.length > 0 ? [`Helm would not render these, which may be refused: ${listed(unconfirmed)}.`] : []),
  ];
}
