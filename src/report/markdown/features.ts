// Writes a chart's table of features, in plain Markdown that can be pasted into the chart's README.

import { strictness } from '../../cluster/levels.ts';
import type { FeatureTable, FeatureVerdict, Report } from '../report.ts';
import { code, html, row, tableHead } from './escape.ts';
import type { Section } from './layout.ts';

const LEVEL_COLUMNS = ['baseline', 'restricted'] as const;

function mark(passes: boolean | undefined): string {
  return passes === undefined ? 'does not render' : passes ? '✅' : '❌';
}

/** By level for one cluster that runs only PSA, and else by cluster. The head comes first. */
export function featureTableLines({ rows }: FeatureTable, { clusters }: Report): [head: string, ...rows: string[]] {
  const byLevel = clusters.length === 1 && clusters[0]?.engines.join() === 'psa';
  const cellsOf = ({ admitted, strictest }: FeatureVerdict): string[] =>
    byLevel
      ? LEVEL_COLUMNS.map((level) => mark(strictest && strictness(strictest) >= strictness(level)))
      : [mark(admitted)];
  const columns = byLevel ? LEVEL_COLUMNS : (rows[0]?.verdicts ?? []).map(({ cluster }) => code(cluster));
  return [
    tableHead(['Values', ...columns]),
    ...rows.map(({ switches, verdicts }) =>
      row([switches.map((one) => code(one)).join(', ') || 'the defaults', ...verdicts.flatMap(cellsOf)]),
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
