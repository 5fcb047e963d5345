// With `features: error`, turns what the search of switches did not reach into unchecked entries.

import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import type { Place } from '../../base/origin.ts';
import { byPlace } from '../../base/origin.ts';
import { listed } from '../../base/words.ts';
import type { ChartCoverage } from '../../findings/chart-coverage.ts';
import type { Unchecked } from '../../report/report.ts';
import { requestOf } from '../../sources/helm/unit.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import type { ClusterScan } from '../admit/admit.ts';

type Gap = Place & { chart: string; reason: string };

/** A branch for one platform need only be reached on that one. */
function gapsOf(charts: readonly ChartCoverage[]): Gap[] {
  return [...groupBy(charts, ({ chart }) => chart)].flatMap(([chart, clusters]) => {
    const isMissedBy = (place: Place, { unreached }: ChartCoverage): boolean =>
      unreached.some((one) => byPlace(one, place) === 0);
    const missed = clusters
      .flatMap(({ unreached }) => unreached)
      .filter((one) => !one.isFixed && clusters.every((cluster) => isMissedBy(one, cluster)))
      .map(({ file, line, reason }) => ({
        file,
        line,
        chart,
        reason: `features is error, and this was not searched: ${reason}`,
      }));
    const unconfirmed = clusters.flatMap((cluster) =>
      cluster.unconfirmed.map((values) => ({
        file: joinPath(chart, 'Chart.yaml'),
        line: 1,
        chart,
        reason: `a pod seems to be refused with ${values}, and helm would not render the chart with those values`,
      })),
    );
    return uniqueBy([...missed, ...unconfirmed], (gap) => JSON.stringify(gap));
  });
}

/** Each gap that the base has in a file excuses one of the head's. */
export function unsearched(
  head: readonly ChartCoverage[],
  base: readonly ChartCoverage[],
  severity: Unchecked['severity'],
): Unchecked[] {
  const keyOf = ({ file, reason }: Gap): string => `${file}\0${reason}`;
  const old: Map<string, Gap[]> = groupBy(gapsOf(base), keyOf);
  return gapsOf(head).map((gap) => {
    const { chart, ...entry } = gap;
    return {
      ...entry,
      unit: chart,
      status: old.get(keyOf(gap))?.pop() ? 'existing' : 'new',
      severity,
      code: 'unsearched',
    };
  });
}

/** A release fixes a chart's values, and only the chart itself can be searched. */
export function deployedChartNotes(scans: readonly ClusterScan[]): string[] {
  const units = scans.flatMap((scan) => scan.units);
  const searched = new Set(units.flatMap(({ definition }) => requestOf(definition)?.folder ?? []));
  const folders = units
    .filter(({ type }) => type !== 'chart')
    .flatMap(({ output }) => [...output.claims].filter((file) => nameOf(file) === 'Chart.yaml').map(folderOf));
  const left = unique(folders).filter((folder) => !searched.has(folder));
  return left.length > 0
    ? [
        `${listed(left)} is judged with its releases' values alone. List a chart under charts in .podgate.yaml to have its switches searched.`,
      ]
    : [];
}
