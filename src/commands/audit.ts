import { stagesOf } from '../admission/chain.ts';
import type { Ruling } from '../admission/judge.ts';
import { evaluatePsa } from '../admission/psa/evaluate.ts';
import { compareText, groupBy, minBy, remember, unique } from '../base/collections.ts';
import { LEVELS, type Level, strictness } from '../cluster/levels.ts';
import type { ScanOptions } from '../config/options.ts';
import { idOf } from '../findings/draft.ts';
import { daysLeft } from '../findings/waivers.ts';
import { preparedPod } from '../kube/defaulting.ts';
import { isHelmTest } from '../kube/workload.ts';
import type { NamespaceAudit, Report, UpgradeAudit, WaiverAudit } from '../report/report.ts';
import { assess, type Survey } from '../scan/assess.ts';
import type { Invocation } from '../scan/invocation.ts';
import { renderSide } from '../scan/render.ts';
import { uncheckedOf, workloadReport } from '../scan/report.ts';
import { reportOf, runPipeline } from '../scan/run.ts';
import { upgraded } from '../scan/targets.ts';

const WARNING_DAYS = 30;
const MOST_NAMED = 5;

function strictestFor({ template, context }: Ruling): Level {
  const { server } = context.cluster.platform;
  const { created, prepared = preparedPod(created, server) } = stagesOf(template, context);
  return (
    LEVELS.findLast((level) => !evaluatePsa(prepared, { level, version: context.psa.enforce.version }, server.minor)) ??
    'privileged'
  );
}

function namespacesOf({ judged, judge }: Survey): NamespaceAudit[] {
  const known = new Map<Ruling, Level>();
  const deployed = judged.filter(({ workload }) => !isHelmTest(workload.manifest));
  const rows = [...groupBy(deployed, ({ workload }) => workload.namespace)].map(([name, own]): NamespaceAudit => {
    const levels = own.map(({ ruling }) => remember(known, ruling, () => strictestFor(ruling)));
    const strictest = minBy(levels, strictness) ?? 'restricted';
    const blocking =
      strictest === 'restricted'
        ? []
        : unique(own.filter((_, index) => levels[index] === strictest).map(({ workload }) => idOf(workload)));
    const enforced = minBy(
      own.map(({ ruling: { results, context } }) => (results.psa?.exempt ? 'privileged' : context.psa.enforce.level)),
      strictness,
    );
    const blockedBy = { count: blocking.length, workloads: blocking.slice(0, MOST_NAMED) };
    return {
      cluster: judge.cluster.name,
      name,
      workloads: own.length,
      enforced: (judge.cluster.engines.includes('psa') && enforced) || 'privileged',
      strictest,
      blockedBy,
    };
  });
  return rows.sort((a, b) => compareText(a.name, b.name));
}

function expiringWaivers({ head: { config }, options }: Invocation): WaiverAudit[] {
  return (config.settings.waivers ?? []).flatMap(({ rule = '*', workload, reason, expires }, index) => {
    const days = expires === undefined ? Infinity : daysLeft(expires, options.now ?? new Date());
    const { file, line } = config.origin.locate(['waivers', index]);
    return expires !== undefined && days <= WARNING_DAYS
      ? [{ file, line, rule, workload, reason, expires, daysLeft: days }]
      : [];
  });
}

async function upgradeOf(invocation: Invocation, today: Survey): Promise<UpgradeAudit[]> {
  const target = upgraded(today.target);
  if (!target) return [];
  const then = assess(invocation, await renderSide(invocation, invocation.head, [target]));
  const refusedToday = new Set(
    today.judged
      .filter(({ ruling }) => !ruling.admitted)
      .map(({ workload, deployed }) => `${idOf(workload)}\0${deployed.id}`),
  );
  const newly = then
    .flatMap(({ judged }) => judged)
    .filter(
      ({ ruling, workload, deployed }) => !ruling.admitted && !refusedToday.has(`${idOf(workload)}\0${deployed.id}`),
    );
  const refused = newly.map((judged) => {
    const { kind, namespace, name, file, line, unit } = workloadReport(judged);
    const errors = judged.ruling.violations.filter(({ severity }) => severity === 'error');
    return {
      kind,
      namespace,
      name,
      file,
      line,
      unit,
      rules: unique(errors.map(({ rule }) => rule)),
      message: errors[0]?.message ?? '',
    };
  });
  const brokenToday = new Set(today.units.filter(({ output }) => output.problems.length > 0).map(({ id }) => id));
  const unchecked = uncheckedOf(invocation, [], then).filter(({ unit }) => !brokenToday.has(unit));
  return [
    {
      cluster: target.name,
      next: target.platform.label,
      refused,
      unchecked: unchecked.map(({ file, line, reason }) => ({ file, line, reason })),
    },
  ];
}

/** A full scan, with how far each namespace could be tightened, the waivers that run out, and what an upgrade breaks. */
export async function audit(options: ScanOptions = {}): Promise<Report> {
  const run = await runPipeline({ ...options, base: undefined });
  const upgrades: UpgradeAudit[] = [];
  for (const survey of run.head) upgrades.push(...(await upgradeOf(run.invocation, survey)));
  return {
    ...(await reportOf(run)),
    audit: { namespaces: run.head.flatMap(namespacesOf), waivers: expiringWaivers(run.invocation), upgrades },
  };
}
