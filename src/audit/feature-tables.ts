// Decides, for an audit, where each feature of a chart can be installed. Every cell is a render of the real helm.

import { strictestFor, violationsAt } from '../admission/strictest.ts';
import type { Verdict } from '../admission/verdict.ts';
import type { Violation } from '../admission/violation.ts';
import { compareText, flatMapAsync, groupBy, minBy, uniqueBy } from '../base/collections.ts';
import { strictness } from '../cluster/levels.ts';
import type { Settings } from '../config/settings.ts';
import { describeSwitches } from '../findings/features.ts';
import type { PodReview } from '../findings/review.ts';
import { leastPolicy } from '../fixes/grants/binding.ts';
import { reach } from '../fixes/grants/reach.ts';
import type { FeatureTable, FeatureVerdict } from '../report/report.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import { ChartSearch, errorsOf } from '../scan/features/chart-search.ts';
import { type LoneChart, loneCharts } from '../scan/features/lone-charts.ts';
import { type Assignment, describeAssignment, switchesIn } from '../sources/helm/features/assignments.ts';

type Row = readonly Assignment[];

/** A table says which level a feature meets, so the search minds restricted even where less is enforced. */
function upToRestricted(verdict: Verdict): Violation[] {
  return [...errorsOf(verdict), ...(verdict.results.psa ? violationsAt(verdict, 'restricted') : [])];
}

/** Of the least SCC that admits each pod, the one that allows most. */
async function sccFor(reviews: readonly PodReview[], release: number): Promise<string | undefined> {
  const policies = await Promise.all(
    reviews.map(async (review) => {
      const { results, context } = review.verdict;
      if (!results.scc?.allowed) return (await leastPolicy('scc', review)) ?? 'none';
      return context.view.get('scc', undefined, results.scc.policy ?? '');
    }),
  );
  if (policies.includes('none')) return 'none';
  const known = policies.filter((one) => typeof one === 'object');
  return minBy(known, (policy) => -reach(policy, release))?.content.name;
}

async function cellOf({ target }: ClusterScan, reviews: readonly PodReview[] | undefined): Promise<FeatureVerdict> {
  if (!reviews) return { cluster: target.name };
  const installed = reviews.filter(({ workload }) => !workload.manifest.isTest);
  const verdicts = installed.map(({ verdict }) => verdict);
  const { openshift } = target.platform;
  return {
    cluster: target.name,
    admitted: verdicts.every(({ admitted }) => admitted),
    strictest: minBy(verdicts.map(strictestFor), strictness) ?? 'restricted',
    scc: openshift === undefined ? undefined : await sccFor(installed, openshift),
  };
}

async function tableOf(chart: string, places: [ClusterScan, LoneChart][]): Promise<FeatureTable> {
  const searches = await Promise.all(
    places.map(async ([scan, lone]) => ({ scan, search: await ChartSearch.of(scan, lone, upToRestricted) })),
  );
  const found = await flatMapAsync(
    searches,
    async ({ search: { search } }): Promise<Row[]> => [
      ...(await search.run()).flatMap(({ assignments, isAskedFor }) => (isAskedFor ? [] : [assignments])),
      ...(await search.additions()),
    ],
  );
  const features = uniqueBy(found, describeSwitches).sort((a, b) =>
    compareText(describeSwitches(a), describeSwitches(b)),
  );
  const rows = [[], ...features].map(async (assignments) => ({
    switches: switchesIn(assignments).map(describeAssignment),
    verdicts: await Promise.all(
      searches.map(async ({ scan, search }) => cellOf(scan, (await search.render(assignments))?.reviews)),
    ),
  }));
  return { chart, rows: await Promise.all(rows) };
}

/** A chart that is listed several times has the table of its first entry on each cluster. */
export async function featureTables(
  scans: readonly ClusterScan[],
  features: Settings['features'],
): Promise<FeatureTable[]> {
  const places = scans.flatMap((scan) =>
    uniqueBy(loneCharts(scan, features), ({ request }) => request.folder).map((chart): [ClusterScan, LoneChart] => [
      scan,
      chart,
    ]),
  );
  const tables: FeatureTable[] = [];
  for (const [chart, own] of groupBy(places, ([, { request }]) => request.folder)) {
    // The scan's own search has said so, if this chart cannot be searched.
    const table = await tableOf(chart, own).catch(() => undefined);
    if (table) tables.push(table);
  }
  return tables;
}
