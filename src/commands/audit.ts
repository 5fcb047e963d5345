import { stagesOf, type Verdict } from '../admission/chain.ts';
import { evaluatePsa } from '../admission/psa/evaluate.ts';
import { describeViolation } from '../admission/violation.ts';
import { compareText, groupBy, minBy, remember, unique } from '../base/collections.ts';
import { LEVELS, type Level, strictness } from '../cluster/levels.ts';
import type { Config } from '../config/config.ts';
import type { ScanOptions } from '../config/options.ts';
import { upgraded } from '../config/targets.ts';
import { daysLeft } from '../findings/waivers.ts';
import { preparedPod } from '../kube/defaulting.ts';
import type { NamespaceAudit, Report, UpgradeAudit, WaiverAudit } from '../report/report.ts';
import type { ClusterScan } from '../scan/admit.ts';
import { uncheckedUnits } from '../scan/compare.ts';
import { decidingReviews, workloadReport } from '../scan/report.ts';
import { admitRevisions, resultOf, runScan, type ScanResult } from '../scan/scan.ts';
import { openScan } from '../scan/settings.ts';
import { uncheckedOf } from '../scan/unchecked.ts';
import { isTest } from '../sources/helm/hooks.ts';
import { idOf } from '../workloads/pod-source.ts';

const WARNING_DAYS = 30;
const MOST_NAMED = 5;

function strictestFor({ template, context }: Verdict): Level {
  const { server } = context.cluster.platform;
  const { created, prepared = preparedPod(created, server) } = stagesOf(template, context);
  return (
    LEVELS.findLast((level) => !evaluatePsa(prepared, { level, version: context.psa.enforce.version }, server.minor)) ??
    'privileged'
  );
}

function namespacesOf({ reviews, admission }: ClusterScan): NamespaceAudit[] {
  const known = new Map<Verdict, Level>();
  const deployed = reviews.filter(({ workload }) => !isTest(workload.manifest.value));
  const rows = [...groupBy(deployed, ({ workload }) => workload.namespace)].map(([name, own]): NamespaceAudit => {
    const levels = own.map(({ verdict }) => remember(known, verdict, () => strictestFor(verdict)));
    const strictest = minBy(levels, strictness) ?? 'restricted';
    const blocking =
      strictest === 'restricted'
        ? []
        : unique(own.filter((_, index) => levels[index] === strictest).map(({ workload }) => idOf(workload)));
    const enforced = minBy(
      own.map(({ verdict: { results, context } }) => (results.psa?.exempt ? 'privileged' : context.psa.enforce.level)),
      strictness,
    );
    const blockedBy = { count: blocking.length, workloads: blocking.slice(0, MOST_NAMED) };
    return {
      cluster: admission.cluster.name,
      name,
      workloads: decidingReviews(own).length,
      enforced: (admission.cluster.engines.includes('psa') && enforced) || 'privileged',
      strictest,
      blockedBy,
    };
  });
  return rows.sort((a, b) => compareText(a.name, b.name));
}

function expiringWaivers(config: Config, now: Date): WaiverAudit[] {
  return (config.settings.waivers ?? []).flatMap(({ rule = '*', workload, reason, expires }, index) => {
    const days = expires === undefined ? Infinity : daysLeft(expires, now);
    const { file, line } = config.origin.locate(['waivers', index]);
    return expires !== undefined && days <= WARNING_DAYS
      ? [{ file, line, rule, workload, reason, expires, daysLeft: days }]
      : [];
  });
}

function upgradeOf(today: ClusterScan, then: ClusterScan): UpgradeAudit {
  const { target } = then;
  const refusedToday = new Set(
    today.reviews
      .filter(({ verdict }) => !verdict.admitted)
      .map(({ workload, unit }) => `${idOf(workload)}\0${unit.id}`),
  );
  const newly = decidingReviews(then.reviews).filter(
    ({ verdict, workload, unit }) => !verdict.admitted && !refusedToday.has(`${idOf(workload)}\0${unit.id}`),
  );
  const refused = newly.map((review) => {
    const { kind, namespace, name, file, line, unit } = workloadReport(review);
    const errors = review.verdict.violations.filter(({ severity }) => severity === 'error');
    return {
      kind,
      namespace,
      name,
      file,
      line,
      unit,
      rules: unique(errors.map(({ rule }) => rule)),
      message: errors[0] ? describeViolation(errors[0]) : '',
    };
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
  const scan = await runScan(input);
  const upgrades: UpgradeAudit[] = [];
  const scans: ClusterScan[] = [];
  for (const [index, today] of scan.head.entries()) {
    const target = nextTargets[index];
    const [then] = target ? (await admitRevisions(input, [target])).head : [];
    if (!then) continue;
    scans.push(then);
    upgrades.push(upgradeOf(today, then));
  }
  const waivers = expiringWaivers(input.head.config, input.settings.now);
  return resultOf(scan, { audit: { namespaces: scan.head.flatMap(namespacesOf), waivers, upgrades }, scans });
}

/** A full scan, with how far each namespace could be tightened, the waivers that run out, and what an upgrade breaks. */
export async function audit(options: ScanOptions = {}): Promise<Report> {
  return (await auditResult(options)).report;
}
