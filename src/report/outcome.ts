// Says in a few words what a scan found: first what the change did, then what was there before.

import { unique } from '../base/collections.ts';
import { counted } from '../base/words.ts';
import { isChangedOnly } from './coverage.ts';
import { allFindings, diagnose, isLoosening } from './diagnose.ts';
import { workloadId } from './groups.ts';
import { reachFinder, variantsOf } from './reach.ts';
import type { Finding, Report } from './report.ts';

const DESPITE_WAIVER = 'would be refused despite a waiver';

const toldAsOne = (findings: readonly Finding[]): Finding[][] => diagnose(findings).map(allFindings);
const neverStarts = ({ rule }: Finding): boolean => rule.startsWith('kubelet/');
const refuses = (finding: Finding): boolean => finding.severity === 'error' && !neverStarts(finding);

/**
 * Such as `2 workloads would be refused`. Those that the chart's defaults do not hit are told apart.
 * @param faults findings, with those that are told as one together.
 */
function workloadsThat(what: string, faults: readonly (readonly Finding[])[], report: Report): string[] {
  const variants = variantsOf(report);
  const reachOf = reachFinder(report);
  const hit = (isCounted: (finding: Finding) => boolean): string[] =>
    unique(faults.flatMap((own) => reachOf(own.filter(isCounted)).workloads));
  const asDeployed = new Set(hit(({ condition, unit }) => !condition && !variants.has(unit)));
  const others = hit(() => true).filter((id) => !asDeployed.has(id));
  const switched = new Set(hit(({ condition }) => condition !== undefined));
  const ways = [
    others.some((id) => switched.has(id)) && 'optional settings',
    others.some((id) => !switched.has(id)) && 'other values files',
  ].filter(Boolean);
  const subject = asDeployed.size > 0 ? `${others.length} more` : `${counted(others.length, 'workload')} ${what}`;
  return [
    ...(asDeployed.size > 0 ? [`${counted(asDeployed.size, 'workload')} ${what}`] : []),
    ...(others.length > 0 ? [`${subject}, but only with a chart's ${ways.join(' or ')}`] : []),
  ];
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
  const only = (isCounted: (finding: Finding) => boolean): Finding[][] => faults.map((own) => own.filter(isCounted));
  const { upgrades = [], waivers = [] } = audit ?? {};
  const counts: [count: number, noun: string, what: string][] = [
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
    ...workloadsThat('would be refused', only(refuses), report),
    ...workloadsThat(
      'would be admitted but not start',
      only((one) => one.severity === 'error' && neverStarts(one)),
      report,
    ),
    ...workloadsThat(DESPITE_WAIVER, toldAsOne(newlyWaived(report)), report),
    ...counts.flatMap(([count, noun, what]) => (count > 0 ? `${counted(count, noun)} ${what}` : [])),
    ...(faults.some((own) => own.some(isLoosening)) ? ['policy is loosened'] : []),
  ];
}

/** For a report without troubles. */
export function allClear(report: Report): string {
  const { summary, base, unchecked, findings } = report;
  if (summary.workloads === 0) return isChangedOnly(report) ? 'this change affects no workload' : 'no workloads found';
  if (base) return 'no new refusals';
  const waived = findings.filter((one) => one.status === 'waived' && refuses(one));
  const despite = workloadsThat(DESPITE_WAIVER, toldAsOne(waived), report);
  if (despite.length > 0) return despite.join('; ');
  if (summary.refused > 0) return 'no deployed workload would be refused';
  return unchecked.length > 0 ? 'every checked workload would be admitted' : 'every workload would be admitted';
}

/** The workloads that the base could not get pods for either, such as `2 workloads refused`. */
export function refusedBefore(report: Report): string {
  const old = report.findings.filter((one) => one.status === 'existing' && refuses(one));
  return workloadsThat('refused', toldAsOne(old), report).join(' and ');
}

/** Counts as the refusals are counted: each workload once, whatever its clusters, values files and environments. */
export function checkedWorkloads(report: Report): string {
  const variants = variantsOf(report);
  const real = report.workloads.filter(({ unit }) => !variants.has(unit));
  const all = real.length > 0 ? real : report.workloads;
  const count = new Set(all.map(workloadId)).size;
  const copies = new Set(real.map((one) => `${workloadId(one)}\0${one.unit}`)).size;
  return counted(count, 'workload') + (copies > count ? ` (${copies}, counting each environment)` : '');
}
