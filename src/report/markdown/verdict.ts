// Decides the line of verdict, counted in things to fix.

import { groupBy, unique } from '../../base/collections.ts';
import { counted, shortened } from '../../base/words.ts';
import { type RootCause, rootCauses } from '../causes.ts';
import { isChangedOnly } from '../coverage.ts';
import { isLoosening, mustBeFixed, newFindings } from '../diagnose.ts';
import { workloadId } from '../groups.ts';
import { reachFinder } from '../reach.ts';
import type { Finding, Report } from '../report.ts';
import { code, prose } from './escape.ts';
import { paragraphs } from './layout.ts';
import type { MarkdownOptions } from './options.ts';

const MAX_NAME = 30;
const MAX_LABEL = 40;
const MAX_EVIDENCE = 150;

/** A report's new findings, sorted by what they ask of the reader. */
export interface Triage {
  toFix: RootCause[];
  loosened: Finding[];
  warnings: RootCause[];
  notices: RootCause[];
  muted: Finding[];
}

export function triage(report: Report): Triage {
  const { shown, muted } = newFindings(report);
  const sorted = groupBy(shown, (one) =>
    isLoosening(one) ? 'loosened' : mustBeFixed(one, report) ? 'error' : one.severity,
  );
  const causes = (key: Finding['severity']): RootCause[] => rootCauses(sorted.get(key) ?? [], report);
  return {
    toFix: causes('error'),
    loosened: sorted.get('loosened') ?? [],
    warnings: causes('warning'),
    notices: causes('notice'),
    muted,
  };
}

export const things = (count: number): string => `${counted(count, 'thing')} to fix`;

/** What is wrong, worst first. */
function troubles(report: Report, { toFix, loosened }: Triage): string[] {
  const { unchecked, summary, audit } = report;
  const reachOf = reachFinder(report);
  const hit = (isKubelet: boolean): number =>
    unique(
      toFix.flatMap(
        ({ findings }) =>
          reachOf(
            findings.filter(({ severity, rule }) => severity === 'error' && rule.startsWith('kubelet/') === isKubelet),
          ).workloads,
      ),
    ).length;
  const { upgrades = [], waivers = [] } = audit ?? {};
  const counts: [count: number, noun: string, what: string][] = [
    [hit(false), 'workload', 'would be refused'],
    [hit(true), 'workload', 'would not start'],
    [unchecked.filter(({ status }) => status === 'new').length, 'input', 'could not be checked'],
    [
      unique(upgrades.flatMap(({ refused }) => refused.map(workloadId))).length,
      'workload',
      'would be refused after the upgrade',
    ],
    [upgrades.flatMap((upgrade) => upgrade.unchecked).length, 'input', 'could not be checked for the upgrade'],
    [waivers.length, 'waiver', 'near or past expiry'],
  ];
  return [
    ...(toFix.length > 0
      ? [things(toFix.length) + (summary.failOn === 'never' ? ' (set not to fail the check)' : '')]
      : []),
    ...counts.flatMap(([count, noun, what]) => (count > 0 ? `${counted(count, noun)} ${what}` : [])),
    ...(loosened.length > 0 ? ['policy is loosened'] : []),
  ];
}

function allClear(report: Report): string {
  const { summary, base, unchecked } = report;
  if (summary.workloads === 0) return isChangedOnly(report) ? 'this change affects no workload' : 'no workloads found';
  if (base) return 'no new refusals';
  if (summary.refused > 0) return summary.waived > 0 ? 'every refusal is waived' : 'nothing to fix';
  return unchecked.length > 0 ? 'every checked workload would be admitted' : 'every workload would be admitted';
}

/** The verdict in a few words, free of repository text. */
export function headline(report: Report, sorted = triage(report)): string {
  const warnings = sorted.warnings.length > 0 ? `; ${counted(sorted.warnings.length, 'warning')}` : '';
  const { confirmed, workloads } = report.summary;
  const asked =
    confirmed === undefined ? '' : `; the cluster confirmed ${confirmed} of ${counted(workloads, 'workload')}`;
  return (troubles(report, sorted).join('; ') || allClear(report) + warnings) + asked;
}

function icon(report: Report, sorted: Triage): string {
  if (report.summary.result !== 'passed') return '❌';
  if (troubles(report, sorted).length > 0) return '⚠️';
  return report.summary.workloads === 0 && !isChangedOnly(report) ? 'ℹ️' : '✅';
}

export function title(icon: string, text: string, label: string | undefined): string {
  return `### ${icon} podgate${label ? ` (${code(shortened(label, MAX_LABEL))})` : ''}: ${text}`;
}

export const clusterName = (name: string): string => code(shortened(name, MAX_NAME));

/** The title, and below it the platform if that was only inferred: all else rests on it. */
export function verdict(report: Report, sorted: Triage, { label }: MarkdownOptions): string {
  const { name = '', evidence } = report.clusters[0] ?? {};
  // Escapes can make a text several times as long.
  const why =
    evidence &&
    [1, 1 / 8]
      .map((share) => prose(shortened(evidence, MAX_EVIDENCE * share)))
      .find((text) => text.length <= MAX_EVIDENCE);
  return paragraphs([
    title(icon(report, sorted), headline(report, sorted), label),
    why && `Judged as ${clusterName(name)}, since ${why}. Set \`cluster\` to name another.`,
  ]);
}
