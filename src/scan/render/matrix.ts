// Decides which entries of `charts` go to a cluster.

import type { Target } from '../../config/targets.ts';
import { type ChartRequest, requestOf } from '../../sources/helm/unit.ts';
import type { Unit } from '../../sources/unit.ts';

/**
 * An entry that names only clusters which the policy does not know yet goes nowhere, unless that would leave its chart
 * judged on none.
 */
export function goesTo({ name, fleet }: Target, units: readonly Unit[]): (unit: Unit) => boolean {
  const entries = units.flatMap((unit) => requestOf(unit) ?? []);
  const isPlaced = ({ clusters }: ChartRequest): boolean => !clusters || clusters.some((one) => fleet.includes(one));
  const placed = new Set(entries.filter(isPlaced).map(({ folder }) => folder));
  return (unit) => {
    const entry = requestOf(unit);
    return !entry?.clusters || fleet.length === 0 || entry.clusters.includes(name) || !placed.has(entry.folder);
  };
}
