// Decides what is reported as unchecked, and which of it is as it was at the base.

import { uniqueBy } from '../base/collections.ts';
import { byPlace } from '../base/origin.ts';
import type { Unchecked } from '../report/report.ts';
import type { Problem } from '../sources/problem.ts';
import type { RenderedUnit } from '../sources/rendered-unit.ts';
import type { ClusterScan } from './admit.ts';

/** Unchecked at the base for the same reason, and nothing that it reads has changed. */
function isAsBefore(
  unit: RenderedUnit,
  problem: Problem,
  twin: RenderedUnit | undefined,
  changed: ReadonlySet<string>,
): boolean {
  if (!twin || unit.top.type === 'generated' || twin.signature !== unit.signature) return false;
  const inputs = [...unit.output.inputs, ...twin.output.inputs];
  return (
    twin.output.problems.some(({ reason }) => reason === problem.reason) && !inputs.some((file) => changed.has(file))
  );
}

export function uncheckedOf(
  head: readonly ClusterScan[],
  severity: Unchecked['severity'],
  base: readonly ClusterScan[] = [],
  changed: ReadonlySet<string> = new Set(),
): Unchecked[] {
  const entries = head.flatMap(({ units }, index) => {
    const before = new Map(base[index]?.units.map((one) => [one.id, one]));
    return units.flatMap((unit) =>
      unit.output.problems.map((problem) => {
        const { file, line, reason } = problem;
        const status = isAsBefore(unit, problem, before.get(unit.id), changed) ? 'existing' : 'new';
        const entry: Unchecked = { file, line, reason, unit: unit.id, status, severity };
        // A chart's variants fail alike when it lacks a dependency; releases are each accounted for.
        return { entry, key: [file, line, reason, unit.type === 'release' ? unit.id : ''].join('\0') };
      }),
    );
  });
  entries.sort(
    (a, b) => Number(b.entry.status === 'new') - Number(a.entry.status === 'new') || byPlace(a.entry, b.entry),
  );
  return uniqueBy(entries, ({ key }) => key).map(({ entry }) => entry);
}
