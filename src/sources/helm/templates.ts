// Finds the file behind a template's name.

import { isInRange } from '../../gotemplate/functions/versions.ts';
import type { Chart, Dependency } from './chart.ts';

export interface ChartFile {
  chart: Chart;
  /** Within that chart, such as `templates/deployment.yaml`. */
  file: string;
}

/** Helm gives an alias only to a chart whose version is in the dependency's range. */
export function isUseOf({ name, key, version }: Dependency, subchart: Chart): boolean {
  return name === subchart.name && (key === name || isInRange(subchart.version ?? '', version ?? '*'));
}

/** The file behind a name that helm prints, such as `stack/charts/ALIAS/templates/job.yaml`. */
export function templateOf(chart: Chart, source: string): ChartFile | undefined {
  const inside = source.slice(source.indexOf('/') + 1);
  const [, key, rest] = /^charts\/([^/]+)(\/.*)$/.exec(inside) ?? [];
  if (key === undefined || rest === undefined) return chart.files.has(inside) ? { chart, file: inside } : undefined;
  const dependency = chart.dependencies.find((one) => one.key === key);
  const subchart = chart.subcharts.find((one) => (dependency ? isUseOf(dependency, one) : one.name === key));
  return subchart && templateOf(subchart, rest);
}
