import { unique } from '../../base/collections.ts';
import { counted, listed, plural } from '../../base/words.ts';
import { notJudgedParts } from '../coverage.ts';
import { clusterMatrix, workloadId } from '../groups.ts';
import type { Finding, Report } from '../report.ts';
import { code, sentence } from './escape.ts';
import type { MarkdownOptions } from './options.ts';

export const isLoosening = ({ rule }: Finding): boolean => rule === 'policy/loosened';

/** A new reason for the cluster to refuse a workload. */
export function isRefusal(finding: Finding): boolean {
  return finding.status === 'new' && finding.severity === 'error' && !!finding.workload && !isLoosening(finding);
}

/** What is wrong, worst first. */
function troubles({ findings, unchecked, summary, audit }: Report): string[] {
  const fresh = findings.filter(({ status }) => status === 'new');
  const refused = unique(fresh.filter(isRefusal).flatMap(({ workload }) => (workload ? workloadId(workload) : [])));
  const others = fresh.filter((one) => one.severity === 'error' && !isRefusal(one) && !isLoosening(one));
  const unseen = unchecked.filter(({ status }) => status === 'new');
  const later = unique((audit?.upgrades ?? []).flatMap((upgrade) => upgrade.refused.map(workloadId)));
  const waivers = audit?.waivers.length ?? 0;
  const unseenLater = (audit?.upgrades ?? []).flatMap((upgrade) => upgrade.unchecked).length;
  const found = [
    refused.length > 0 && `${counted(refused.length, 'workload')} would be refused`,
    refused.length === 0 && others.length > 0 && counted(others.length, 'error'),
    unseen.length > 0 && `${counted(unseen.length, 'input')} could not be checked`,
    fresh.some(isLoosening) && 'policy is loosened',
    later.length > 0 && `${counted(later.length, 'workload')} would be refused after the upgrade`,
    unseenLater > 0 && `${counted(unseenLater, 'input')} could not be checked for the upgrade`,
    waivers > 0 && `${counted(waivers, 'waiver')} near or past expiry`,
  ].filter((part) => part !== false);
  const failsOnWarnings = summary.result === 'failed' && summary.errors === 0 && !fresh.some(isLoosening);
  return failsOnWarnings
    ? [`${counted(summary.warnings, 'warning')} ${plural(summary.warnings, 'fails', 'fail')} the check`, ...found]
    : found;
}

function allClear({ summary, base, unchecked }: Report): string {
  if (summary.workloads === 0) return 'no workloads found';
  if (summary.refused > 0) return base ? 'no new refusals' : 'every refusal is waived';
  return unchecked.length > 0 ? 'every checked workload would be admitted' : 'every workload would be admitted';
}

/** The verdict in a few words, free of repository text. */
export function headline(report: Report): string {
  return troubles(report).join('; ') || allClear(report);
}

function icon(report: Report): string {
  if (report.summary.result !== 'passed') return '❌';
  if (troubles(report).length > 0) return '⚠️';
  return report.summary.workloads === 0 ? 'ℹ️' : '✅';
}

function counts(report: Report): string {
  const { summary, base } = report;
  const fresh = base ? 'new ' : '';
  const excused = summary.result === 'passed' && summary.errors > 0;
  return [
    `**${counted(summary.errors, `${fresh}error`)}**${excused ? ' (set not to fail the check)' : ''}`,
    summary.warnings > 0 && counted(summary.warnings, `${fresh}warning`),
    base && `${summary.existing} existing`,
    base && `${summary.fixed} fixed`,
    summary.waived > 0 && `${summary.waived} waived`,
    report.unchecked.length > 0 && `${report.unchecked.length} unchecked`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function scope(report: Report, { commit }: MarkdownOptions): string {
  const { summary, clusters, base } = report;
  // The summary counts a workload once for each cluster.
  const judged = clusters.length > 1 ? clusterMatrix(report).length : summary.workloads;
  const short = (sha: string): string => code(sha.slice(0, 7));
  const commits = `${commit ? ` at ${short(commit)}` : ''}${base ? `, compared with ${short(base.commit)}` : ''}`;
  if (summary.workloads === 0)
    return `No workload was found in ${counted(summary.units, 'unit')}${commits}, so no pod was judged.`;
  const unjudged = notJudgedParts(report).join(', ');
  const evidence = clusters[0]?.evidence ? ` That platform is assumed, since ${sentence(clusters[0].evidence)}` : '';
  const targets = listed(clusters.map(({ name }) => code(name)));
  return `Judged ${counted(judged, 'workload')} in ${counted(summary.units, 'unit')} for ${targets}${commits}.${evidence}${unjudged && ` Not judged: ${unjudged}.`}`;
}

export function title(icon: string, text: string, label: string | undefined): string {
  return `## ${icon} podgate${label ? ` (${code(label)})` : ''}: ${text}`;
}

export function verdict(report: Report, options: MarkdownOptions): string {
  return `${title(icon(report), headline(report), options.label)}\n\n${counts(report)}<br>\n${scope(report, options)}`;
}
