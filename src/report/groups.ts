// Names workloads and their deployments, and sets them against the clusters.

import { groupBy } from '../base/collections.ts';
import type { Finding, Report, Result, WorkloadName } from './report.ts';

export function workloadId({ kind, namespace, name }: WorkloadName): string {
  return `${kind}/${namespace}/${name}`;
}

/** One workload, as one unit renders it for one cluster. */
export function deploymentKey({ workload, unit, cluster }: Pick<Finding, 'workload' | 'unit' | 'cluster'>): string {
  return `${workload ? workloadId(workload) : ''}\0${unit}\0${cluster}`;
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

/** A test that each text passes once, so that a form says each thing once. */
export function firstTime(): (text: string) => boolean {
  const told = new Set<string>();
  return (text) => !told.has(text) && !!told.add(text);
}
