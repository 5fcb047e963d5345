import type { Results } from '../admission/verdict.ts';
import { compareText, groupBy, uniqueBy } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import type { Judged } from '../findings/draft.ts';
import { typeOf } from '../kube/manifest.ts';
import { POD_MAKING_TYPES } from '../kube/workload.ts';
import type { Finding, Report, Summary, Unchecked, UnitReport, WorkloadReport } from '../report/report.ts';
import type { Deployed } from '../sources/deployed.ts';
import type { Survey } from './assess.ts';
import type { Invocation } from './invocation.ts';
import { withoutSecrets } from './secrets.ts';
import { oneOf } from './targets.ts';

const STATUS_ORDER = { new: 0, existing: 1, waived: 2 };
const SEVERITY_ORDER = { error: 0, warning: 1, notice: 2 };

function byPlace(a: Place, b: Place): number {
  return compareText(a.file, b.file) || a.line - b.line;
}

function byImportance(a: Finding, b: Finding): number {
  return (
    STATUS_ORDER[a.status] - STATUS_ORDER[b.status] ||
    SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity] ||
    byPlace(a, b)
  );
}

/** Where a workload starts. Only a refused one is traced through its renderer; for the others the unit's own line will do. */
function placeOf({ workload, deployed, ruling }: Judged): Place {
  const isCheap = deployed.unit.type === 'manifest' || deployed.unit.type === 'generated';
  return isCheap || !ruling.admitted ? workload.manifest.origin.locate([]) : deployed.unit.place();
}

export function workloadReport(judged: Judged): WorkloadReport {
  const { workload, deployed, ruling } = judged;
  const { file, line } = placeOf(judged);
  const results: Results =
    deployed.output.secrets.length > 0
      ? JSON.parse(JSON.stringify(ruling.results), (_, value) =>
          typeof value === 'string' ? withoutSecrets(value, deployed) : value,
        )
      : ruling.results;
  const { kind, name } = workload.manifest;
  return {
    kind,
    namespace: workload.namespace,
    name,
    unit: deployed.id,
    cluster: ruling.context.cluster.name,
    admitted: ruling.admitted,
    file,
    line,
    ...results,
  };
}

/** Unchecked at the base for the same reason, and nothing that it reads has changed. */
function isOldProblem(
  { base }: Invocation,
  before: Map<string, Deployed>,
  deployed: Deployed,
  reason: string,
): boolean {
  const twin = before.get(deployed.id);
  if (!base || !twin || deployed.top.unit.type === 'generated' || twin.signature !== deployed.signature) return false;
  const inputs = [...deployed.output.inputs, ...twin.output.inputs];
  return (
    twin.output.problems.some((problem) => problem.reason === reason) && !inputs.some((file) => base.changed.has(file))
  );
}

export function uncheckedOf(invocation: Invocation, base: Survey[], head: Survey[]): Unchecked[] {
  const severity =
    oneOf('--unchecked', invocation.options.unchecked, ['error', 'warning']) ??
    invocation.policy.settings.unchecked ??
    'error';
  const entries = head.flatMap(({ units }, index) => {
    const before = new Map(base[index]?.units.map((one) => [one.id, one]));
    return units.flatMap((deployed) =>
      deployed.output.problems.map(({ file, line, reason }): Unchecked => {
        const status = isOldProblem(invocation, before, deployed, reason) ? 'existing' : 'new';
        return { file, line, reason: withoutSecrets(reason, deployed), unit: deployed.id, status, severity };
      }),
    );
  });
  // A chart's variants fail alike when it lacks a dependency; releases are each accounted for.
  entries.sort((a, b) => STATUS_ORDER[a.status] - STATUS_ORDER[b.status] || byPlace(a, b));
  return uniqueBy(entries, ({ file, line, reason, unit }) =>
    [file, line, reason, /^[A-Z]\w+\/[^/]+\/[^/]+$/.test(unit) ? unit : ''].join('\0'),
  );
}

function unitReports(head: Survey[]): UnitReport[] {
  const reports = head.flatMap(({ units, judged }) => {
    const workloads = groupBy(judged, ({ deployed }) => deployed);
    return units.flatMap((one): UnitReport[] => {
      const { unit, output } = one;
      const isUnchecked = output.problems.length > 0;
      const holdsNothing =
        unit.type === 'manifest' &&
        !isUnchecked &&
        output.manifests.every(({ kind }) => ['Service', 'ConfigMap', 'Secret'].includes(kind));
      return holdsNothing
        ? []
        : [
            {
              id: one.id,
              type: unit.type,
              file: unit.place().file,
              workloads: workloads.get(one)?.length ?? 0,
              status: isUnchecked ? 'unchecked' : 'checked',
            },
          ];
    });
  });
  return uniqueBy(
    reports.sort((a, b) => compareText(b.status, a.status)),
    ({ id }) => id,
  ).sort((a, b) => compareText(a.id, b.id));
}

function notJudgedOf(head: Survey[]): Report['notJudged'] {
  const units = uniqueBy(
    head.flatMap(({ units: own, types }) => own.map((unit) => ({ unit, types }))),
    ({ unit }) => unit.id,
  );
  const manifests = units.flatMap(({ unit, types }) =>
    unit.variant ? [] : unit.output.manifests.filter((one) => POD_MAKING_TYPES.has(typeOf(one)) && !types.of(one)),
  );
  return [...groupBy(manifests, ({ kind, group }) => `${kind}.${group}`)]
    .map(([kind, same]) => ({ kind, count: same.length }))
    .sort((a, b) => compareText(a.kind, b.kind));
}

function skippedOf(invocation: Invocation, head: Survey[]): Report['skipped'] {
  const own = head.flatMap(({ units }) => units.flatMap(({ output }) => output.skipped));
  const unused = invocation.paths.includes('.')
    ? (head[0]?.discovery.components ?? []).filter((file) => !head.some(({ claimed }) => claimed.has(file)))
    : [];
  const components = unused.map((file) => ({
    file,
    line: 1,
    reason: 'no kustomization or release uses this Component',
  }));
  return uniqueBy(
    [...own, ...components].map(({ file, line, reason }) => ({ file, line, reason })),
    (one) => JSON.stringify(one),
  ).sort(byPlace);
}

function summaryOf(invocation: Invocation, report: Omit<Report, 'summary'>, fixed: number): Summary {
  const { findings, workloads, unchecked, units } = report;
  const count = (status: Finding['status'], severity?: Finding['severity']): number =>
    findings.filter((one) => one.status === status && (!severity || one.severity === severity)).length;
  const errors = count('new', 'error');
  const warnings = count('new', 'warning');
  const failOn =
    oneOf('--fail-on', invocation.options.failOn, ['error', 'warning', 'never']) ??
    invocation.policy.settings.failOn ??
    'error';
  const fails = failOn !== 'never' && errors + (failOn === 'warning' ? warnings : 0) > 0;
  const isBlind = unchecked.some(({ status, severity }) => status === 'new' && severity === 'error');
  return {
    result: isBlind ? 'unchecked' : fails ? 'failed' : 'passed',
    units: units.length,
    workloads: workloads.length,
    refused: workloads.filter(({ admitted }) => !admitted).length,
    errors,
    warnings,
    notices: count('new', 'notice'),
    existing: count('existing'),
    waived: count('waived'),
    fixed,
    unchecked: unchecked.length,
  };
}

/** Decides the verdict, once. Every output form only renders what this returns. */
export function buildReport(
  invocation: Invocation,
  base: Survey[],
  head: Survey[],
  findings: Finding[],
  fixed: number,
): Report {
  const body: Omit<Report, 'summary'> = {
    version: 1,
    clusters: head.map(({ judge: { cluster }, assumptions }) => ({
      name: cluster.name,
      profile: cluster.platform.label,
      engines: [...cluster.engines],
      assumptions,
    })),
    base: invocation.base && {
      commit: invocation.base.sha,
      policyFrom: invocation.policy === invocation.base.config ? 'base' : 'head',
    },
    workloads: head.flatMap(({ judged }) => judged.map(workloadReport)),
    findings: findings.toSorted(byImportance),
    unchecked: uncheckedOf(invocation, base, head),
    units: unitReports(head),
    skipped: skippedOf(invocation, head),
    notJudged: notJudgedOf(head),
    notes: invocation.notes,
  };
  const { version, ...rest } = body;
  return { version, summary: summaryOf(invocation, body, fixed), ...rest };
}
