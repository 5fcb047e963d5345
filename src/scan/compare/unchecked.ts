// Decides what is reported as unchecked, and which of it is proven to be as it was at the base.

import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { byPlace } from '../../base/origin.ts';
import { NEVER_AS_BEFORE } from '../../base/reasons.ts';
import { defaultStrictness } from '../../config/changed-targets.ts';
import { type Tightening, tighteningOf } from '../../findings/tightened.ts';
import type { Finding, Unchecked } from '../../report/report.ts';
import { destinationsOf } from '../../sources/destinations.ts';
import { inputDigest } from '../../sources/input-digest.ts';
import type { Problem } from '../../sources/problem.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import type { Tree } from '../../tree/tree.ts';
import type { ClusterScan } from '../admit/admit.ts';

function isTightened(unit: RenderedUnit, tree: Tree, { everywhere, namespaces, established }: Tightening): boolean {
  if (everywhere || namespaces.size === 0) return everywhere;
  return destinationsOf(unit, tree)?.some((name) => namespaces.has(name)) ?? established.size > 0;
}

/**
 * The head's units that the base could not check either: for a cause in the repository, with the same input, and
 * under a policy that is no tighter. Each of the base's excuses one of the head's.
 */
function unitsAsBefore(head: ClusterScan, base: ClusterScan): Set<RenderedUnit> {
  const baseIds = new Set(base.all.map(({ id }) => id));
  const judged = new Set(head.units);
  // A unit that both sides have and that is not reported is its own excuse.
  const unreported = new Set(head.all.flatMap((unit) => (!judged.has(unit) && baseIds.has(unit.id) ? unit.id : [])));
  const excusable = ({ id, top, output: { problems } }: RenderedUnit): boolean =>
    problems.length > 0 &&
    (!unreported.has(id) || problems.some(({ code }) => code === 'not-checked-out')) &&
    top.type !== 'generated' &&
    !problems.some(({ code }) => NEVER_AS_BEFORE.includes(code));
  const keyOf = (unit: RenderedUnit, { tree }: ClusterScan): string =>
    [inputDigest(unit, tree), unit.unlistedBy !== undefined, ...unit.output.problems.map(({ code }) => code)].join();
  const candidates = head.all.filter(excusable);
  if (candidates.length === 0 || defaultStrictness(head.target) > defaultStrictness(base.target)) return new Set();
  const counterparts = groupBy(base.all.filter(excusable), (unit) => keyOf(unit, base));
  const tightening = tighteningOf(base, head);
  // Of two copies, the one that the base had is the old one.
  const ordered = candidates.toSorted((a, b) => Number(baseIds.has(b.id)) - Number(baseIds.has(a.id)));
  return new Set(
    ordered.filter((unit) => counterparts.get(keyOf(unit, head))?.pop() && !isTightened(unit, head.tree, tightening)),
  );
}

/** Beyond PATH too, a file that is not checked out may hold any Namespace or policy. */
function reportedProblems({ all, units }: ClusterScan): [RenderedUnit, Problem][] {
  const inScope = new Set(units);
  return all.flatMap((unit) =>
    unit.output.problems.flatMap((problem): [RenderedUnit, Problem][] =>
      inScope.has(unit) || problem.code === 'not-checked-out' ? [[unit, problem]] : [],
    ),
  );
}

export function uncheckedOf(
  head: readonly ClusterScan[],
  severity: Unchecked['severity'],
  base: readonly ClusterScan[] = [],
): Unchecked[] {
  const entries = head.flatMap((scan, index) => {
    const asBefore = base[index] && unitsAsBefore(scan, base[index]);
    return reportedProblems(scan).map(([unit, { file, line, reason, code }]) => {
      const status = asBefore?.has(unit) ? 'existing' : 'new';
      const entry: Unchecked = {
        file,
        line,
        reason,
        unit: unit.id,
        status,
        severity: unit.unlistedBy ? 'warning' : severity,
        code,
      };
      // A chart's variants fail alike when it lacks a dependency; releases are each accounted for.
      return { entry, key: [file, line, reason, unit.type === 'release' ? unit.id : ''].join('\0') };
    });
  });
  entries.sort(
    (a, b) => Number(b.entry.status === 'new') - Number(a.entry.status === 'new') || byPlace(a.entry, b.entry),
  );
  return uniqueBy(entries, ({ key }) => key).map(({ entry }) => entry);
}

/** Where only the base is unchecked, nothing shows whether the head's findings are old. */
export function baseFailureNotes(base: readonly ClusterScan[], findings: readonly Finding[]): string[] {
  const failing = new Set(
    findings.flatMap(({ status, severity, unit }) => (status === 'new' && severity === 'error' ? unit : [])),
  );
  const notes = base
    .flatMap(({ all }) => all)
    .flatMap(({ id, output: { failure } }) =>
      failure && failing.has(id)
        ? `At the base, ${id} could not be checked, so all its findings count as new: ${failure.reason}`
        : [],
    );
  return unique(notes).slice(0, 5);
}
