// Replays replacements.

import { at, type Json, listAt, stringAt, stringsAt } from '../../../base/json.ts';
import type { Address } from '../../../base/origin.ts';
import { below, childOf, copyOf, type Node, replacing, textAt, toNode } from './node.ts';
import { isTarget, type Resource, recordIdentity } from './resource.ts';

/** `spec.containers.[name=app].image`, where brackets or a backslash protect dots. */
function splitFieldPath(text: string): string[] {
  const segments = text.match(/(?:\[[^\]]*\]|\\.|[^.])+/g) ?? [];
  return segments.map((segment) =>
    segment.includes('=') ? segment : segment.replace(/^\[(.*)\]$/, '$1').replaceAll('\\.', '.'),
  );
}

function keysOf({ data }: Node, segment: string): (string | number)[] {
  if (!Array.isArray(data)) return [segment];
  const [, field, value] = /^\[([^=]*)=(.*)\]$/.exec(segment) ?? [];
  if (segment !== '*' && field === undefined) return [Number(segment)];
  return [...data.keys()].filter(
    (index) => segment === '*' || textAt(data[index], ...(field ? [field] : [])) === value,
  );
}

function find(node: Node | undefined, [segment, ...rest]: string[]): Node | undefined {
  return !node || segment === undefined ? node : find(childOf(node, keysOf(node, segment)[0] ?? ''), rest);
}

function write(
  node: Node,
  [segment = '', ...rest]: string[],
  make: (old: Node | undefined) => Node,
  creator: Address | undefined,
): void {
  for (const key of keysOf(node, segment)) {
    const old = childOf(node, key);
    const next =
      rest.length === 0 ? (old || creator) && replacing(old, make(old)) : (old ?? (creator && toNode({}, creator)));
    if (!next) continue;
    if (node.data instanceof Map) node.data.set(`${key}`, next);
    else if (Array.isArray(node.data) && old) node.data[Number(key)] = next;
    if (rest.length > 0) write(next, rest, make, creator);
  }
}

/** Copies one replacement's source into its targets. The line to edit is then the source's. */
export function applyReplacement(resources: Resource[], replacement: Json, address: Address): void {
  const source = at(replacement, 'source');
  const literal = at(replacement, 'sourceValue');
  const owner = source ? resources.find((resource) => isTarget(resource, source)) : undefined;
  const found = literal
    ? toNode(literal, below(address, 'sourceValue'))
    : find(owner?.root, splitFieldPath(stringAt(source, 'fieldPath') ?? 'metadata.name'));
  for (const [index, target] of listAt(replacement, 'targets').entries()) {
    const isPartial = Boolean(at(source, 'options', 'delimiter') ?? at(target, 'options', 'delimiter'));
    const chosen = resources.filter(
      (one) => isTarget(one, at(target, 'select')) && !listAt(target, 'reject').some((other) => isTarget(one, other)),
    );
    for (const [position, fieldPath] of stringsAt(target, 'fieldPaths').entries()) {
      const via = below(address, 'targets', index, 'fieldPaths', position);
      const make = (): Node =>
        found
          ? { ...copyOf(found), via, unknown: isPartial || found.unknown }
          : { ...toNode(null, via), unknown: true };
      for (const resource of chosen)
        write(
          resource.root,
          splitFieldPath(fieldPath),
          make,
          at(target, 'options', 'create') === true ? via : undefined,
        );
    }
    for (const resource of chosen) recordIdentity(resource);
  }
}
