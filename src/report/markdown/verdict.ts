// Decides the line of verdict, counted in things to fix.

import { groupBy, unique } from '../../base/collections.ts';
import { counted, shortened } from '../../base/words.ts';
import { type RootCause, rootCauses } from '../causes.ts';
import { isChangedOnly } from '../coverage.ts';
import { isLoosening, mustBeFixed, newFindings } from '../diagnose.ts';
import { deploymentKey } from '../groups.ts';
import { allClear, troubles } from '../outcome.ts';
import type { Finding, Report } from '../report.ts';
import { code, prose } from './escape.ts';
import { paragraphs } from './layout.ts';
import type { MarkdownOptions } from './options.ts';

const MAX_NAME = 30;
const MAX_LABEL = 40;
const MAX_EVIDENCE = 150;
const POLICIES = {
  scc: 'OpenShift applies the manifest, but then creates no pod that its Security Context Constraints (SCCs) forbid.',
  psp: 'Kubernetes applies the manifest, but then creates no pod that its PodSecurityPolicies (PSPs) forbid.',
  psa: "Kubernetes creates no pod that breaks its namespace's Pod Security level, `baseline` or `restricted`.",
};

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

function troublesOf(report: Report, { toFix, loosened }: Triage): string[] {
  const { failOn, errors } = report.summary;
  const why = {
    never: ' (set not to fail the check)',
    warning: errors === 0 ? ' (warnings are set to fail the check)' : '',
    error: '',
  };
  return [
    ...(toFix.length > 0 ? [things(toFix.length) + why[failOn]] : []),
    ...troubles(report, [...toFix.map(({ findings }) => findings), loosened]),
  ];
}

/** The verdict in a few words, free of repository text. */
export function headline(report: Report, sorted = triage(report)): string {
  const warnings = sorted.warnings.length > 0 ? `; ${counted(sorted.warnings.length, 'warning')}` : '';
  const { confirmed, workloads } = report.summary;
  const asked =
    confirmed === undefined ? '' : `; the cluster confirmed ${confirmed} of ${counted(workloads, 'workload')}`;
  return (troublesOf(report, sorted).join('; ') || allClear(report) + warnings) + asked;
}

function icon(report: Report, sorted: Triage): string {
  if (report.summary.result !== 'passed') return '❌';
  if (troublesOf(report, sorted).length > 0) return '⚠️';
  return report.summary.workloads === 0 && !isChangedOnly(report) ? 'ℹ️' : '✅';
}

export function title(icon: string, text: string, label: string | undefined): string {
  return `### ${icon} podgate${label ? ` (${code(shortened(label, MAX_LABEL))})` : ''}: ${text}`;
}

export const clusterName = (name: string): string => code(shortened(name, MAX_NAME));

/** For a reader who has not met the policy that refuses. */
function introduction({ workloads }: Report, { toFix }: Triage): string {
  const rules = unique(toFix.flatMap(({ findings }) => findings.map(({ rule }) => rule.replace(/\/.*/, ''))));
  const [engine, text = ''] = Object.entries(POLICIES).find(([name]) => rules.includes(name)) ?? [];
  const hit = new Set(toFix.flatMap(({ findings }) => findings.map(deploymentKey)));
  const isAssumed = workloads.some((one) => one.psa?.assumed && hit.has(deploymentKey({ ...one, workload: one })));
  return engine === 'psa' && isAssumed ? `${text} Where no label sets it, podgate assumes \`baseline\`.` : text;
}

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
    introduction(report, sorted),
    why && `Judged as ${clusterName(name)}, since ${why}. Set \`cluster\` to name another.`,
  ]);
}
