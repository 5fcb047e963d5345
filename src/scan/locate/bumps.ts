// Finds the remote charts whose version a change moves, and what each new version brings.

import { groupBy, uniqueBy } from '../../base/collections.ts';
import { locate, type Place, placeOf } from '../../base/origin.ts';
import type { PendingFinding } from '../../findings/pending.ts';
import type { PodReview } from '../../findings/review.ts';
import { containersOf } from '../../kube/pod.ts';
import type { Bump, BumpEffect, Finding } from '../../report/report.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import type { RemoteChart } from '../../sources/unit.ts';
import { idOf } from '../../workloads/pod-source.ts';
import type { ClusterScan } from '../admit/admit.ts';
import type { LocatedFindings } from './locate.ts';

type Move = Pick<Bump, 'chart' | 'from' | 'to' | 'file' | 'line'>;

function isAt(a: Place, b: Place): boolean {
  return a.file === b.file && a.line === b.line;
}

function versionsOf(charts: readonly RemoteChart[], name: string): string[] {
  return charts.flatMap((chart) => (chart.name === name ? chart.version : []));
}

/** A chart's own dependencies share its line, and come after it. */
function movesOf(unit: RenderedUnit, counterpart: RenderedUnit | undefined): Move[] {
  if (!counterpart || unit.output.problems.length > 0 || counterpart.output.failure) return [];
  const [after = [], before = []] = [unit.output.charts, counterpart.output.charts];
  const moves = after.flatMap(({ name, version, line }): Move[] => {
    const [old, current] = [versionsOf(before, name), versionsOf(after, name)];
    const from = old.find((one) => !current.includes(one));
    return from && !old.includes(version) ? [{ chart: name, from, to: version, ...placeOf(line()) }] : [];
  });
  return uniqueBy(moves, ({ file, line }) => `${file}:${line}`);
}

/** Undefined if another changed line has a part in the finding, which may then be the cause. */
function causeOf(finding: Finding, moves: readonly Move[]): Move | undefined {
  const places = [finding, ...finding.related];
  if (places.some((place) => place.changed && !moves.some((move) => isAt(move, place)))) return undefined;
  return moves.find((move) => places.some((place) => isAt(move, place))) ?? (moves.length === 1 ? moves[0] : undefined);
}

function effectOf(
  pending: PendingFinding,
  { fingerprint, approximate }: Finding,
  before: readonly PodReview[],
): BumpEffect {
  const { review, container, at } = pending;
  const counterparts = before.filter(({ workload }) => review && idOf(workload) === idOf(review.workload));
  const names = counterparts.flatMap(({ verdict }) =>
    containersOf(verdict.template.pod).map((one) => one.container.name),
  );
  const adds = counterparts.length === 0 ? 'workload' : container && !names.includes(container) ? 'container' : 'field';
  // The innermost condition around the field takes the least away.
  const switchKey = approximate ? undefined : locate(at).related.find((note) => note.switchKey)?.switchKey;
  return { fingerprint, adds, ...(switchKey && { switchKey }) };
}

export function bumpsOf(head: readonly ClusterScan[], base: readonly ClusterScan[], located: LocatedFindings): Bump[] {
  const refusals = groupBy(
    [...located.findings].filter(
      ([{ violation, condition }, { status }]) => violation && !condition && status === 'new',
    ),
    ([{ review }]) => review?.unit,
  );
  return head.flatMap(({ units, admission }, index) => {
    const counterparts = new Map(base[index]?.units.map((unit) => [unit.id, unit]));
    return units.flatMap((unit) => {
      const counterpart = counterparts.get(unit.id);
      const moves = movesOf(unit, counterpart);
      return moves.map((move): Bump => {
        const before = base[index]?.reviews.filter((review) => review.unit.id === unit.id) ?? [];
        const all = refusals.get(unit) ?? [];
        const own = all.filter(([, finding]) => causeOf(finding, moves) === move);
        return {
          ...move,
          unit: unit.id,
          cluster: admission.cluster.name,
          effects: own.map(([pending, finding]) => effectOf(pending, finding, before)),
          isClean: all.every(([, finding]) => ![move, undefined].includes(causeOf(finding, moves))),
        };
      });
    });
  });
}
