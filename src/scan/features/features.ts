// Decides what a chart's users could switch on that would get a pod refused. It adds findings, and no workloads.

import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Severity } from '../../admission/violation.ts';
import { lazy, unique } from '../../base/collections.ts';
import { messageOf } from '../../base/errors.ts';
import { byPlace } from '../../base/origin.ts';
import type { Waiver } from '../../config/config.ts';
import type { Settings } from '../../config/settings.ts';
import type { ChartCoverage } from '../../findings/chart-coverage.ts';
import { compareFindings } from '../../findings/compare.ts';
import { asFeature, describeSwitches, featureFindings } from '../../findings/features.ts';
import type { PendingFinding } from '../../findings/pending.ts';
import { verdictFindings } from '../../findings/verdicts.ts';
import type { Unchecked } from '../../report/report.ts';
import type { ClusterScan } from '../admit/admit.ts';
import { type LoneChart, loneCharts } from './lone-charts.ts';
import { deployedChartNotes, unsearched } from './unsearched.ts';

interface Searched {
  findings: readonly PendingFinding[];
  /** The clusters' scans, with the renders that the findings come from: an edit is tried on those too. */
  scans: readonly ClusterScan[];
  charts: ChartCoverage[];
}

export interface Features extends Searched {
  existing: ReadonlySet<PendingFinding>;
  /** With `features: error`: what the search did not reach. */
  unchecked: Unchecked[];
  notes: string[];
  /** False if a chart that was not searched may have a use for the waiver. */
  sawAllFor(waiver: Waiver): boolean;
}

function nothingIn(scans: readonly ClusterScan[]): Searched {
  return { findings: [], scans, charts: [] };
}

async function searchCluster(
  scan: ClusterScan,
  charts: readonly LoneChart[],
  severity: Severity,
  onProgress: Settings['onProgress'],
): Promise<Searched> {
  const { ChartSearch, admissionWith, errorsOf } = await import('./chart-search.ts');
  const searchChart = async (chart: LoneChart): Promise<{ findings: PendingFinding[]; coverage: ChartCoverage }[]> => {
    const { folder } = chart.request;
    try {
      const install = await ChartSearch.of(scan, chart, errorsOf);
      const faults = await install.refusals();
      const { branches, unreached: left } = install.coverage();
      const upgrade = left.length > 0 ? install.ofUpgrade() : undefined;
      faults.push(...((await upgrade?.refusals()) ?? []));
      const stillLeft = upgrade?.coverage().unreached ?? left;
      const unreached = left.filter((one) => stillLeft.some((other) => byPlace(one, other) === 0));
      const unconfirmed = unique(
        [...install.unconfirmed, ...(upgrade?.unconfirmed ?? [])].map(({ assignments }) =>
          describeSwitches(assignments),
        ),
      );
      const coverage = {
        chart: folder,
        cluster: scan.target.name,
        branches,
        reached: branches - unreached.length,
        unreached,
        unconfirmed,
      };
      return [{ findings: featureFindings(faults, folder, severity), coverage }];
    } catch (error) {
      // The verdict on its defaults stands.
      const unreached = [
        { ...chart.unit.place(), reason: `podgate could not search its switches: ${messageOf(error)}` },
      ];
      return [
        {
          findings: [],
          coverage: { chart: folder, cluster: scan.target.name, branches: 1, reached: 0, unreached, unconfirmed: [] },
        },
      ];
    }
  };
  let done = 0;
  const tell = (): void => onProgress?.({ stage: 'searching', done: ++done, total: charts.length });
  const results = (
    await pLimit(availableParallelism() + 1).map(charts, (chart) => searchChart(chart).finally(tell))
  ).flat();
  const findings = results.flatMap((one) => one.findings);
  const reviews = unique(findings.flatMap(({ review }) => review ?? []));
  const units = unique(reviews.map(({ unit }) => unit));
  const admission = admissionWith(scan, units);
  const own = { ...scan, all: [...scan.all, ...units], reviews: [...scan.reviews, ...reviews], admission };
  return {
    findings,
    scans: [own],
    charts: results.flatMap(({ coverage }) =>
      coverage.branches > 0 || coverage.unconfirmed.length > 0 ? coverage : [],
    ),
  };
}

async function searchAll(
  scans: readonly ClusterScan[],
  severity: 'warning' | 'error',
  changed: ReadonlySet<string> | undefined,
  onProgress: Settings['onProgress'],
): Promise<Searched> {
  const results: Searched[] = [];
  for (const scan of scans) {
    const charts = loneCharts(scan, severity, changed);
    results.push(charts.length > 0 ? await searchCluster(scan, charts, severity, onProgress) : nothingIn([scan]));
  }
  return {
    findings: results.flatMap(({ findings }) => findings),
    scans: results.flatMap((one) => one.scans),
    charts: results.flatMap(({ charts }) => charts),
  };
}

/** @param changed with a base: only the charts that read one of these files are searched. */
export async function searchFeatures(
  head: readonly ClusterScan[],
  base: readonly ClusterScan[],
  changed: ReadonlySet<string> | undefined,
  settings: Pick<Settings, 'features' | 'unchecked' | 'onProgress'>,
): Promise<Readonly<Features>> {
  const { features: severity, onProgress } = settings;
  if (severity === 'ignore')
    return { ...nothingIn(head), existing: new Set(), unchecked: [], notes: [], sawAllFor: (waiver) => !waiver.switch };
  const sawAll = lazy(() =>
    head.every((scan) => loneCharts(scan, severity).length === loneCharts(scan, severity, changed).length),
  );
  const found = {
    ...(await searchAll(head, severity, changed, onProgress)),
    sawAllFor: sawAll,
    notes: severity === 'error' ? deployedChartNotes(head) : [],
  };
  const uncheckedOf = (charts: readonly ChartCoverage[], before?: readonly ChartCoverage[]): Unchecked[] =>
    severity === 'error' ? unsearched(charts, before ?? [], settings.unchecked) : [];
  const unchecked = uncheckedOf(found.charts);
  if (base.length === 0 || found.findings.length + unchecked.length === 0)
    return { ...found, unchecked, existing: new Set() };
  const before = await searchAll(base, severity, changed, onProgress);
  // A fault that the change moves behind a switch is not its doing.
  const shown = base.flatMap((scan) =>
    loneCharts(scan, severity, changed).flatMap(({ request, reviews }) =>
      reviews.flatMap((review) =>
        verdictFindings(review).flatMap((one) =>
          one.severity === 'error' ? asFeature(one, request.folder, severity) : [],
        ),
      ),
    ),
  );
  const { existing } = compareFindings([...before.findings, ...shown], found.findings, { base: [], head: [] });
  return { ...found, existing, unchecked: uncheckedOf(found.charts, before.charts) };
}
