import { groupBy, unique, uniqueBy } from '../base/collections.ts';
import type { Finding, Related, Report, Result, WorkloadName } from './report.ts';

/** The findings that one source line causes in any number of workloads, units and clusters. */
export interface FindingGroup {
  first: Finding;
  findings: Finding[];
  workloads: string[];
  units: string[];
  clusters: string[];
}

export function workloadId({ kind, namespace, name }: WorkloadName): string {
  return `${kind}/${namespace}/${name}`;
}

/** One group for each diagnostic or annotation, in the order of the findings. */
export function groupFindings(findings: readonly Finding[]): FindingGroup[] {
  const keyOf = ({ file, line, rule, severity, status, message }: Finding): string =>
    [file, line, rule, severity, status, message].join('\0');
  return [...groupBy(findings, keyOf).values()].map((members) => ({
    first: members[0],
    findings: members,
    workloads: unique(members.flatMap(({ workload }) => (workload ? [workloadId(workload)] : []))),
    units: unique(members.map(({ unit }) => unit)),
    clusters: unique(members.map(({ cluster }) => cluster)),
  }));
}

/** The lines that the change touched come first: they are the ones under review. */
export function relatedPlaces({ findings }: FindingGroup): Related[] {
  const all = findings.flatMap(({ related }) => related);
  const ordered = [...all.filter(({ changed }) => changed), ...all];
  return uniqueBy(ordered, ({ file, line }) => `${file}:${line}`);
}

/** A row of the workload-by-cluster table: `undefined` where the workload is not deployed. */
export interface MatrixRow {
  workload: string;
  unit: string;
  admitted: (boolean | undefined)[];
}

/** Columns follow `report.clusters`. Workloads that some cluster refuses come first. */
export function clusterMatrix({ workloads, clusters }: Report): MatrixRow[] {
  const rows = [...groupBy(workloads, (one) => `${workloadId(one)}\0${one.unit}`).values()].map((same) => ({
    workload: workloadId(same[0]),
    unit: same[0].unit,
    admitted: clusters.map(({ name }) => same.find(({ cluster }) => cluster === name)?.admitted),
  }));
  return rows.sort((a, b) => Number(b.admitted.includes(false)) - Number(a.admitted.includes(false)));
}

export const EXIT_CODES: Record<Result, number> = { passed: 0, failed: 1, unchecked: 2 };
