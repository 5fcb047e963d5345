import type { Chart } from './chart.ts';

export interface Template {
  chart: Chart;
  /** Within that chart, such as `templates/deployment.yaml`. */
  file: string;
}

/** The file behind a name that helm prints, such as `stack/charts/ALIAS/templates/job.yaml`. */
export function templateOf(chart: Chart, source: string): Template | undefined {
  const inside = source.slice(source.indexOf('/') + 1);
  const [, key, rest] = /^charts\/([^/]+)(\/.*)$/.exec(inside) ?? [];
  if (key === undefined || rest === undefined) return chart.files.has(inside) ? { chart, file: inside } : undefined;
  const name = chart.dependencies.find((dependency) => dependency.key === key)?.name ?? key;
  const subchart = chart.subcharts.find((candidate) => candidate.name === name);
  return subchart && templateOf(subchart, rest);
}
