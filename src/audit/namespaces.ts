// Decides, for an audit, how far each namespace could be tightened. It advises nothing for one with unchecked parts.

import type { ClusterAdmission } from '../admission/cluster-admission.ts';
import { namespacePolicy } from '../admission/psa/policy.ts';
import { strictestFor } from '../admission/strictest.ts';
import { groupBy, minBy, sortedUnique, unique } from '../base/collections.ts';
import { NO_OWNER } from '../cluster/definitions.ts';
import { LEVELS, type Level, strictness } from '../cluster/levels.ts';
import type { PodReview } from '../findings/review.ts';
import { makesPods } from '../kube/kinds.ts';
import type { NamespaceAudit } from '../report/report.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import { unjudgedObjects } from '../scan/report/ledger.ts';
import { decidingReviews } from '../scan/report/report.ts';
import type { Scan } from '../scan/scan.ts';
import { destinationsOf, namespacesIn } from '../sources/destinations.ts';
import { peekText } from '../tree/tree.ts';
import { isReportable } from '../workloads/addons/replay.ts';
import { idOf } from '../workloads/pod-source.ts';
import { blockers } from './blockers.ts';

const MAX_NAMED = 5;

/** Something that may run pods and was not judged. */
interface Unseen {
  what: string;
  /** Undefined when it may go to any. */
  namespaces: string[] | undefined;
}

function unseenOf(scan: ClusterScan): Unseen[] {
  const { all, units, tree, discovery } = scan;
  const inScope = new Set(units);
  const deployed = all.filter(({ variant, unlistedBy }) => !variant && !unlistedBy);
  return [
    ...deployed
      .filter(({ output }) => output.problems.length > 0)
      .map((unit) => ({ what: `${unit.id} is unchecked`, namespaces: destinationsOf(unit, tree) })),
    ...deployed.flatMap(({ output }) =>
      output.setAside.flatMap(({ code, reason, namespace }) =>
        code === 'excluded' ? { what: reason, namespaces: namespace ? [namespace] : undefined } : [],
      ),
    ),
    ...unjudgedObjects(scan).flatMap(({ kind, name, code, namespace = '' }) =>
      code === 'operator-pods'
        ? { what: `the pods of ${kind}/${name} cannot be predicted`, namespaces: [namespace] }
        : [],
    ),
    ...deployed
      .filter((unit) => !inScope.has(unit))
      .map(({ id, output, namespace }) => ({
        what: `${id} is outside the paths given`,
        namespaces: output.objects.flatMap((one) =>
          makesPods(discovery.kinds.roleOf(one)) ? (one.namespace ?? namespace) : [],
        ),
      })),
    ...[...discovery.files].flatMap(([file, use]) => {
      const text = use?.code === 'excluded' ? peekText(tree, file) : '';
      return scan.context.reader.plainlyDeploys(text)
        ? { what: `${file} is excluded`, namespaces: namespacesIn(text) }
        : [];
    }),
  ];
}

/** The levels that a namespace's pods were judged by, the loosest first. */
function levelsIn(
  name: string,
  reviews: readonly PodReview[],
  { cluster, state }: ClusterAdmission,
): Pick<NamespaceAudit, 'enforced' | 'levels' | 'isAssumed'> {
  if (!cluster.engines.includes('psa') || cluster.psa.exemptions.namespaces.includes(name))
    return { enforced: 'privileged' };
  const judged = reviews.filter(({ verdict }) => !verdict.results.psa?.exempt);
  const policies = judged.map(({ verdict }) => verdict.context.psa.enforce);
  const { level, isAssumed } =
    minBy(policies, (one) => strictness(one.level)) ??
    namespacePolicy(cluster, name, state.viewFor(NO_OWNER).get('namespace', undefined, name)).enforce;
  const byLevel = groupBy(judged, ({ verdict }) => verdict.context.psa.enforce.level);
  const levels = LEVELS.flatMap((one) => {
    const own = byLevel.get(one);
    return own ? { level: one, units: unique(own.map(({ unit }) => unit.id)) } : [];
  });
  return { enforced: level, isAssumed, levels: levels.length > 1 ? levels : undefined };
}

export async function namespaceAudits(whole: Scan, scan: ClusterScan): Promise<NamespaceAudit[]> {
  const { admission, reviews, units, tree } = scan;
  const deployed = reviews.filter(({ workload, unit }) => !workload.manifest.isTest && !unit.unlistedBy);
  const byNamespace = groupBy(deployed, ({ verdict }) => verdict.context.request.namespace);
  const unseen = unseenOf(scan);
  const unchecked = units.filter(
    ({ output, variant, unlistedBy }) => output.problems.length > 0 && !variant && !unlistedBy,
  );
  const names = sortedUnique([
    ...byNamespace.keys(),
    ...unchecked.flatMap((unit) => destinationsOf(unit, tree)?.slice(0, 1) ?? []),
  ]);
  const levelOf = async ({ request, verdict, workload, unit }: PodReview): Promise<Level> => {
    const others = (request.alternatives ?? []).flatMap((scenario) =>
      scenario.result && isReportable(scenario) ? admission.verdictOn(scenario.result, workload, unit) : [],
    );
    return minBy([verdict, ...(await Promise.all(others))].map(strictestFor), strictness) ?? 'privileged';
  };
  const audits = names.map(async (name): Promise<NamespaceAudit> => {
    const own = byNamespace.get(name) ?? [];
    const levels = await Promise.all(own.map(levelOf));
    const passed = minBy(levels, strictness) ?? 'restricted';
    const blocking =
      passed === 'restricted'
        ? []
        : unique(own.filter((_, index) => levels[index] === passed).map(({ workload }) => idOf(workload)));
    const { enforced, ...judgedBy } = levelsIn(name, own, admission);
    const lacking = unique(
      unseen.filter(({ namespaces }) => namespaces?.includes(name) ?? true).map(({ what }) => what),
    );
    const workloads = decidingReviews(own);
    const refused = workloads.filter(({ verdict }) => !verdict.admitted);
    const count = (some: PodReview[]): number => unique(some.map(({ workload }) => idOf(workload))).length;
    const distinct = { workloads: count(workloads), refused: count(refused) };
    return {
      cluster: admission.cluster.name,
      name,
      workloads: workloads.length,
      enforced,
      ...judgedBy,
      passes: passed,
      strictest: lacking.length > 0 && strictness(passed) > strictness(enforced) ? enforced : passed,
      blockedBy: { count: blocking.length, workloads: blocking },
      refused: refused.length,
      ...(distinct.workloads < workloads.length && { distinct }),
      unseen: { count: lacking.length, items: lacking.slice(0, MAX_NAMED) },
    };
  });
  const all = await Promise.all(audits);
  // What is refused today is among the findings already, and comes first.
  const levels = new Map(
    all.flatMap(({ name, enforced, refused, passes = enforced }) => {
      const level = LEVELS[Math.max(strictness(passes), strictness(enforced)) + 1];
      return level && (refused === 0 || strictness(passes) >= strictness(enforced)) ? [[name, level] as const] : [];
    }),
  );
  const found = await blockers(
    whole,
    scan,
    // An environment that enforces the level already has its refusals among the findings.
    [...levels].flatMap(([name, level]) =>
      (byNamespace.get(name) ?? []).filter(
        ({ verdict }) =>
          verdict.results.psa?.allowed !== false || strictness(verdict.context.psa.enforce.level) < strictness(level),
      ),
    ),
    levels,
  );
  return all.map((one) => {
    const [level, findings] = [levels.get(one.name), found.get(one.name)];
    return level && findings ? { ...one, next: { level, findings } } : one;
  });
}
