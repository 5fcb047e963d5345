// Writes a chart's table of features, in plain Markdown for a report or the chart's README.

import type { ClusterReport, FeatureTable, FeatureVerdict, Report } from '../report.ts';
import { code, html, row, tableHead } from './escape.ts';
import type { Section } from './layout.ts';

type Cluster = Pick<ClusterReport, 'name' | 'engines'>;

function columnOf({ name, engines }: Cluster, isOnlyOfItsKind: boolean): string {
  const title = engines.includes('scc')
    ? 'Least OpenShift SCC'
    : engines.includes('psp')
      ? 'Admitted by a PSP'
      : 'Strictest PSA level';
  return isOnlyOfItsKind ? title : `${title} on ${code(name)}`;
}

function cellOf({ admitted, strictest, scc }: FeatureVerdict, { engines }: Cluster): string {
  if (admitted === undefined) return 'does not render';
  if (engines.includes('scc')) return scc === 'none' ? scc : scc ? code(scc) : 'any';
  return engines.includes('psp') ? (admitted ? 'yes' : 'no') : code(`${strictest}`);
}

/** A column for each cluster. The head comes first. */
export function featureTableLines(
  { rows }: FeatureTable,
  { clusters }: { clusters: readonly Cluster[] },
): [head: string, ...rows: string[]] {
  const own = (rows[0]?.verdicts ?? []).map(
    ({ cluster }) => clusters.find(({ name }) => name === cluster) ?? { name: cluster, engines: [] },
  );
  const isAlone = (cluster: Cluster): boolean =>
    own.filter((other) => columnOf(other, true) === columnOf(cluster, true)).length === 1;
  return [
    tableHead(['Values', ...own.map((cluster) => columnOf(cluster, isAlone(cluster)))]),
    ...rows.map(({ switches, verdicts }) =>
      row([
        switches.map((one) => code(one)).join(', ') || 'the defaults',
        ...own.map((cluster, index) => cellOf(verdicts[index] ?? { cluster: cluster.name }, cluster)),
      ]),
    ),
  ];
}

export function featureSections(report: Report): Section[] {
  const tables = report.audit?.features ?? [];
  return tables.map((table) => {
    const [lead, ...items] = featureTableLines(table, report);
    const label = (_: number, isAll: boolean): string =>
      `${isAll ? 'Features' : 'More features'} of ${html(table.chart, 60)}`;
    return {
      heading: `**Features of ${code(table.chart)}**`,
      label,
      open: tables.length === 1 ? 'all' : 0,
      lead,
      items,
    };
  });
}
