// Puts the stages' results together as a report, all but its verdict.

import { compareText, groupBy, uniqueBy } from '../../base/collections.ts';
import { byPlace } from '../../base/origin.ts';
import type { Settings } from '../../config/settings.ts';
import type { PodReview } from '../../findings/review.ts';
import type { Finding, Report, UnitReport, WorkloadReport } from '../../report/report.ts';
import { requestOf } from '../../sources/helm/unit.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { folderOf, nameOf } from '../../tree/paths.ts';
import type { Workload } from '../../workloads/pod-source.ts';
import type { ClusterScan } from '../admit/admit.ts';
import { unevaluatedPolicies } from '../admit/own-policies.ts';
import { workloadName } from '../locate/locate.ts';
import { tracedOr } from '../locate/trace.ts';
import { ledgerOf, unjudgedObjects } from './ledger.ts';

const STATUS_ORDER = { new: 0, existing: 1, waived: 2 };
const SEVERITY_ORDER = { error: 0, warning: 1, notice: 2 };

function byImportance(a: Finding, b: Finding): number {
  return (
    STATUS_ORDER[a.status] - STATUS_ORDER[b.status] ||
    SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity] ||
    byPlace(a, b)
  );
}

/** The pod that speaks for each workload: its first refused one, else its first. */
export function decidingReviews(reviews: readonly PodReview[]): PodReview[] {
  const deciding = new Map<Workload, PodReview>();
  for (const review of reviews) {
    const known = deciding.get(review.workload);
    if (!known || (known.verdict.admitted && !review.verdict.admitted)) deciding.set(review.workload, review);
  }
  return [...deciding.values()];
}

export function workloadReport({ workload, unit, verdict }: PodReview): WorkloadReport {
  const { admitted, results, context } = verdict;
  // Only a refused workload is traced through its renderer; for the others the unit's own line will do.
  const isTraced = ['manifest', 'generated', 'running'].includes(unit.type) || !admitted;
  const { file, line } = isTraced ? tracedOr({ origin: workload.manifest.origin, path: [] }, unit) : unit.place();
  return { ...workloadName(workload), unit: unit.id, cluster: context.cluster.name, admitted, file, line, ...results };
}

/** A variant goes by its values file, and one of several releases of one name by where it is deployed from. */
function shortName({ id, definition, top, variant, clusterId, parent }: RenderedUnit): string | undefined {
  const values = variant ? requestOf(top.definition)?.label : undefined;
  if (values) return nameOf(values).replace(/^values[-.]|(?:-values)?\.ya?ml$/g, '');
  const request = requestOf(definition);
  const lastFile = request?.files.flatMap((file) => ('path' in file ? file.path : [])).at(-1);
  // Configured releases of one chart that share a namespace have only a number in their ids.
  if (request && lastFile && id !== definition.id) return `${request.folder} with ${lastFile}`;
  const folder = folderOf(top.place().file);
  return parent && id !== definition.id ? (clusterId ?? (folder === '.' ? undefined : folder)) : undefined;
}

function unitReports(head: readonly ClusterScan[]): UnitReport[] {
  const reports = head.flatMap(({ units, reviews }) => {
    const workloads = groupBy(decidingReviews(reviews), ({ unit }) => unit);
    return units.flatMap((unit): UnitReport[] => {
      const { id, type, output } = unit;
      const status = output.problems.length > 0 ? 'unchecked' : 'checked';
      const holdsNothing = output.objects.every(({ kind }) => ['Service', 'ConfigMap', 'Secret'].includes(kind));
      if (type === 'manifest' && status === 'checked' && holdsNothing) return [];
      const variant = unit.variant || undefined;
      return [
        {
          id,
          name: shortName(unit),
          type,
          file: unit.place().file,
          workloads: workloads.get(unit)?.length ?? 0,
          status,
          variant,
        },
      ];
    });
  });
  return uniqueBy(
    reports.sort((a, b) => compareText(b.status, a.status)),
    ({ id }) => id,
  ).sort((a, b) => compareText(a.id, b.id));
}

function notJudgedOf(head: readonly ClusterScan[]): Report['notJudged'] {
  const unseen = head.flatMap(unjudgedObjects).filter(({ code }) => code === 'operator-pods');
  const objects = uniqueBy(unseen, ({ unit, kind, namespace, name }) => [unit, kind, namespace, name].join('\0'));
  return [...groupBy(objects, ({ kind, group }) => `${kind}.${group}`)]
    .map(([kind, same]) => ({ kind, count: same.length }))
    .sort((a, b) => compareText(a.kind, b.kind));
}

function skippedOf(head: readonly ClusterScan[], paths: readonly string[]): Report['skipped'] {
  const own = head.flatMap(({ units }) => units.flatMap(({ output }) => output.setAside));
  const components = [...((paths.includes('.') && head[0]?.discovery.files) || [])].flatMap(([file, use]) =>
    use?.code === 'unused-component' && !head.some(({ claimed }) => claimed.has(file))
      ? { file, line: 1, reason: use.reason, code: use.code }
      : [],
  );
  const entries = [...own, ...components].map(({ file, line, reason, code }) => ({ file, line, reason, code }));
  return uniqueBy(entries, (one) => JSON.stringify(one)).sort(byPlace);
}

function withCount({ length }: readonly string[]): { unevaluatedPolicies?: number } {
  return length > 0 ? { unevaluatedPolicies: length } : {};
}

export type ReportBody = Omit<Report, 'version' | 'summary'>;

export function reportBody(
  head: readonly ClusterScan[],
  { paths, evident }: Pick<Settings, 'paths' | 'evident'>,
  {
    base,
    findings,
    unchecked,
    features,
    notes,
  }: Pick<Report, 'base' | 'findings' | 'unchecked' | 'features' | 'notes'>,
): ReportBody {
  return {
    clusters: head.map(({ admission: { cluster, state }, assumptions, target }) => ({
      name: cluster.name,
      profile: cluster.platform.label,
      engines: cluster.engines.filter((engine) => engine !== 'kyverno' || cluster.kyverno),
      ...withCount(unevaluatedPolicies(cluster, state.all('object'))),
      evidence: target.isInferred ? evident?.why : undefined,
      assumptions: [...assumptions],
    })),
    base,
    workloads: head.flatMap(({ reviews }) => decidingReviews(reviews).map(workloadReport)),
    findings: findings.toSorted(byImportance),
    unchecked,
    units: unitReports(head),
    skipped: skippedOf(head, paths),
    notJudged: notJudgedOf(head),
    ledger: ledgerOf(head, paths),
    features,
    notes,
  };
}
