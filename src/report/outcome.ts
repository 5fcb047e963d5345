// Says in a few words what a scan found: first what the change did, then what was there before.

import { unique } from '../base/collections.ts';
import { counted } from '../base/words.ts';
import { isChangedOnly } from './coverage.ts';
import { isLoosening } from './diagnose.ts';
import { workloadId } from './groups.ts';
import { reachFinder, variantsOf } from './reach.ts';
import type { Finding, Report } from './report.ts';

const neverStarts = ({ rule }: Finding): boolean => rule.startsWith('kubelet/');
const refuses = (finding: Finding): boolean => finding.severity === 'error' && !neverStarts(finding);

function workloadCount(findings: readonly Finding[]): number {
  return unique(findings.flatMap(({ workload }) => (workload ? workloadId(workload) : []))).length;
}

/** Errors that this change brings and a waiver covers. The cluster knows no waivers, so people must still hear of them. */
export function newlyWaived({ findings }: Pick<Report, 'findings'>): Finding[] {
  return findings.filter(({ waiver, severity }) => waiver?.coversNew && severity === 'error');
}

/**
 * What is wrong, worst first. Free of repository text.
 * @param faults the new findings, with those that are told as one together.
 */
export function troubles(report: Report, faults: readonly (readonly Finding[])[]): string[] {
  const { unchecked, audit } = report;
  const reachOf = reachFinder(report);
  const hit = (isCounted: (finding: Finding) => boolean): number =>
    unique(faults.flatMap((own) => reachOf(own.filter(isCounted)).workloads)).length;
  const { upgrades = [], waivers = [] } = audit ?? {};
  const counts: [count: number, noun: string, what: string][] = [
    [hit(refuses), 'workload', 'would be refused'],
    [hit((one) => one.severity === 'error' && neverStarts(one)), 'workload', 'would be admitted but not start'],
    [workloadCount(newlyWaived(report)), 'workload', 'would be refused despite a waiver'],
    [unchecked.filter(({ status }) => status === 'new').length, 'item', 'could not be checked'],
    [
      unique(upgrades.flatMap(({ refused }) => refused.map(workloadId))).length,
      'workload',
      'would be refused after the upgrade',
    ],
    [upgrades.flatMap((upgrade) => upgrade.unchecked).length, 'item', 'could not be checked for the upgrade'],
    [waivers.length, 'waiver', 'near or past expiry'],
  ];
  return [
    ...counts.flatMap(([count, noun, what]) => (count > 0 ? `${counted(count, noun)} ${what}` : [])),
    ...(faults.some((own) => own.some(isLoosening)) ? ['policy is loosened'] : []),
  ];
}

/** For a report without troubles. */
export function allClear(report: Report): string {
  const { summary, base, unchecked, findings } = report;
  if (summary.workloads === 0) return isChangedOnly(report) ? 'this change affects no workload' : 'no workloads found';
  if (base) return 'no new refusals';
  const waived = workloadCount(findings.filter((one) => one.status === 'waived' && refuses(one)));
  if (waived > 0) return `${counted(waived, 'workload')} would be refused despite a waiver`;
  if (summary.refused > 0) return 'no deployed workload would be refused';
  return unchecked.length > 0 ? 'every checked workload would be admitted' : 'every workload would be admitted';
}

/** The workloads that the base could not get pods for either. */
export function refusedBefore({ findings }: Pick<Report, 'findings'>): number {
  return workloadCount(findings.filter((one) => one.status === 'existing' && refuses(one)));
}

/** Each workload once, whatever the number of clusters and of a chart's values files. */
export function checkedCount(report: Report): number {
  const variants = variantsOf(report);
  const real = report.workloads.filter(({ unit }) => !variants.has(unit));
  return new Set((real.length > 0 ? real : report.workloads).map((one) => `${workloadId(one)}\0${one.unit}`)).size;
}
