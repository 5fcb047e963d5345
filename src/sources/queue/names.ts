// Gives each unit an id of its own.

import { groupBy } from '../../base/collections.ts';
import type { QueueNode } from './node.ts';

/** Releases of one name are told apart by their cluster, then by the unit that yields them, then by number. */
export function uniqueIds(live: readonly QueueNode[]): Map<QueueNode, string> {
  const ids = new Map(
    live.map((one) => [one, one.parent && one.clusterName ? `${one.unit.id} (${one.clusterName})` : one.unit.id]),
  );
  const idOf = (node: QueueNode): string => ids.get(node) ?? node.unit.id;
  const suffixes = [
    (node: QueueNode): string => (node.parent ? idOf(node.top) : node.unit.type),
    (_: QueueNode, index: number): string => `${index + 1}`,
  ];
  for (const suffixOf of suffixes) {
    for (const [id, namesakes] of groupBy(live, idOf)) {
      if (namesakes.length === 1) continue;
      for (const [index, node] of namesakes.entries()) ids.set(node, `${id} (${suffixOf(node, index)})`);
    }
  }
  return ids;
}
