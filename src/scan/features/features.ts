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
import type { ClusterScan } from '../admit/admit.ts';
import { type LoneChart, loneCharts } from './lone-charts.ts';

interface Searched {
  findings: readonly PendingFinding[];
  /** The clusters' scans, with the renders that the findings come from: an edit is tried on those too. */
  scans: readonly ClusterScan[];
  charts: ChartCoverage[];
  notes: string[];
}

export interface Features extends Searched {
  existing: ReadonlySet<PendingFinding>;
  /** False if a chart that was not searched may have a use for the waiver. */
  sawAllFor(waiver: Waiver): boolean;
}

function nothingIn(scans: readonly ClusterScan[]): Searched {
  return { findings: [], scans, charts: [], notes: [] };
}

async function searchCluster(scan: ClusterScan, charts: readonly LoneChart[], severity: Severity): Promise<Searched> {
  const { ChartSearch, admissionWith, errorsOf } = await import('./chart-search.ts');
  const notes: string[] = [];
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
      notes.push(`podgate could not search the switches of ${folder}: ${messageOf(error)}`);
      return [];
    }
  };
  const results = (await pLimit(availableParallelism() + 1).map(charts, searchChart)).flat();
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
    notes,
  };
}

async function searchAll(
  scans: readonly ClusterScan[],
  severity: Severity,
  changed: ReadonlySet<string> | undefined,
): Promise<Searched> {
  const results: Searched[] = [];
  for (const scan of scans) {
    const charts = loneCharts(scan, changed);
    results.push(charts.length > 0 ? await searchCluster(scan, charts, severity) : nothingIn([scan]));
  }
  return {
    findings: results.flatMap(({ findings }) => findings),
    scans: results.flatMap((one) => one.scans),
    charts: results.flatMap(({ charts }) => charts),
    notes: unique(results.flatMap(({ notes }) => notes)),
  };
}

/** @param changed with a base: only the charts that read one of these files are searched. */
export async function searchFeatures(
  head: readonly ClusterScan[],
  base: readonly ClusterScan[],
  changed: ReadonlySet<string> | undefined,
  { features: severity }: Pick<Settings, 'features'>,
): Promise<Readonly<Features>> {
  if (severity === 'ignore') return { ...nothingIn(head), existing: new Set(), sawAllFor: (waiver) => !waiver.switch };
  const sawAll = lazy(() => head.every((scan) => loneCharts(scan).length === loneCharts(scan, changed).length));
  const found = { ...(await searchAll(head, severity, changed)), sawAllFor: sawAll };
  if (base.length === 0 || found.findings.length === 0) return { ...found, existing: new Set() };
  const before = await searchAll(base, severity, changed);
  // A fault that the change moves behind a switch is not its doing.
  const shown = base.flatMap((scan) =>
    loneCharts(scan, changed).flatMap(({ request, reviews }) =>
      reviews.flatMap((review) =>
        verdictFindings(review).flatMap((one) =>
          one.severity === 'error' ? asFeature(one, request.folder, severity) : [],
        ),
      ),
    ),
  );
  const { existing } = compareFindings([...before.findings, ...shown], found.findings, { base: [], head: [] });
  return { ...found, existing };
}
