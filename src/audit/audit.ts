// Decides what an audit adds to a scan: namespaces, waivers that run out, and what an upgrade breaks.

import { flatMapAsync, groupBy, unique } from '../base/collections.ts';
import type { Config } from '../config/config.ts';
import type { ScanOptions } from '../config/options.ts';
import { upgraded } from '../config/targets.ts';
import { verdictFindings } from '../findings/verdicts.ts';
import { daysLeft } from '../findings/waivers.ts';
import type { UpgradeAudit, WaiverAudit } from '../report/report.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import { uncheckedUnits } from '../scan/compare/compare.ts';
import { uncheckedOf } from '../scan/compare/unchecked.ts';
import { decidingReviews, workloadReport } from '../scan/report/report.ts';
import { admitRevisions, resultOf, type ScanResult, withFindings } from '../scan/scan.ts';
import { openScan } from '../scan/settings/settings.ts';
import { idOf } from '../workloads/pod-source.ts';
import { locateAlone } from './blockers.ts';
import { featureTables } from './feature-tables.ts';
import { namespaceAudits } from './namespaces.ts';
import { quotaAudits } from './quotas.ts';

const WARNING_DAYS = 30;

function expiringWaivers(config: Config, now: Date): WaiverAudit[] {
  return (config.settings.waivers ?? []).flatMap(({ rule = '*', workload, reason, expires }, index) => {
    const days = expires === undefined ? Infinity : daysLeft(expires, now);
    const { file, line } = config.origin.locate(['waivers', index]);
    return expires !== undefined && days <= WARNING_DAYS
      ? [{ file, line, rule, workload, reason, expires, daysLeft: days }]
      : [];
  });
}

function upgradeOf(today: ClusterScan, then: ClusterScan, now: Date): UpgradeAudit {
  const { target } = then;
  const refusedToday = new Set(
    today.reviews
      .filter(({ verdict }) => !verdict.admitted)
      .map(({ workload, unit }) => `${idOf(workload)}\0${unit.id}`),
  );
  const newly = decidingReviews(then.reviews).filter(
    ({ verdict, workload, unit }) => !verdict.admitted && !refusedToday.has(`${idOf(workload)}\0${unit.id}`),
  );
  const errors = newly.flatMap(verdictFindings).filter(({ violation }) => violation?.severity === 'error');
  const located = locateAlone(errors, now).findings;
  const byReview = groupBy(errors, ({ review }) => review);
  const refused = newly.map((review) => {
    const { kind, namespace, name, unit, ...start } = workloadReport(review);
    const own = byReview.get(review)?.flatMap((pending) => located.get(pending) ?? []) ?? [];
    const { file, line } = own[0] ?? start;
    const rules = unique(own.map(({ rule }) => rule));
    return { kind, namespace, name, file, line, unit, rules, message: own[0]?.message ?? '' };
  });
  const brokenToday = uncheckedUnits([today]);
  const unchecked = uncheckedOf([then], 'error').filter(({ unit }) => !brokenToday.has(unit));
  return {
    cluster: target.name,
    next: target.platform.label,
    refused,
    unchecked: unchecked.map(({ file, line, reason }) => ({ file, line, reason })),
  };
}

export async function auditResult(options: ScanOptions): Promise<ScanResult> {
  const input = await openScan({ ...options, base: undefined });
  const nextTargets = input.settings.targets.map(upgraded);
  const scan = await withFindings(input, await admitRevisions(input, { isWhole: true }));
  const upgrades: UpgradeAudit[] = [];
  const scans: ClusterScan[] = [];
  for (const [index, today] of scan.head.entries()) {
    const target = nextTargets[index];
    const [then] = target ? (await admitRevisions(input, { targets: [target] })).head : [];
    if (!then) continue;
    scans.push(then);
    upgrades.push(upgradeOf(today, then, input.settings.now));
  }
  const waivers = expiringWaivers(input.head.config, input.settings.now);
  const tables = (await featureTables(scan.head, input.settings.features)).filter(({ rows }) => rows.length > 1);
  const features = tables.length > 0 ? tables : undefined;
  const quotas = scan.head.flatMap(quotaAudits);
  return resultOf(scan, {
    audit: {
      namespaces: await flatMapAsync(scan.head, (one) => namespaceAudits(scan, one)),
      ...(quotas.length > 0 && { quotas }),
      waivers,
      upgrades,
      features,
    },
    scans,
  });
}
