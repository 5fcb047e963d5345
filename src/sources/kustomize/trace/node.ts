// A value whose parts remember who wrote them.

import { isObject, type Json, type Path, type Scalar } from '../../../base/json.ts';
import type { Address } from '../../../base/origin.ts';

/** A value that remembers who wrote it. */
export interface Node {
  data: Scalar | Node[] | Map<string, Node>;
  /** For a scalar its last writer; for a map or list its first. */
  at: Address;
  /** The other layers that write it, oldest first. */
  others: Address[];
  /** What to delete to undo `at`, when that is more than the value: a whole JSON patch operation. */
  undo?: Address;
  /** The replacement that copied it here. */
  via?: Address;
  /** Its value could not be worked out, only who set it. */
  unknown?: boolean;
  /** For each key that is gone: the patch that removed it, and what it held. */
  removed?: Map<string, { by: Address; gone: Node }>;
}

export function below({ origin, path }: Address, ...rest: Path): Address {
  return { origin, path: [...path, ...rest] };
}

export function toNode(value: Json, at: Address): Node {
  if (Array.isArray(value)) return { data: value.map((item, index) => toNode(item, below(at, index))), at, others: [] };
  if (!isObject(value)) return { data: value, at, others: [] };
  return {
    data: new Map(Object.entries(value).map(([key, item]) => [key, toNode(item, below(at, key))])),
    at,
    others: [],
  };
}

export function copyOf(node: Node): Node {
  const { data } = node;
  const copied =
    data instanceof Map
      ? new Map([...data].map(([key, item]) => [key, copyOf(item)]))
      : Array.isArray(data)
        ? data.map(copyOf)
        : data;
  return { ...node, data: copied, others: [...node.others] };
}

export function childOf(node: Node | undefined, key: string | number): Node | undefined {
  const data = node?.data;
  return data instanceof Map ? data.get(`${key}`) : Array.isArray(data) ? data[Number(key)] : undefined;
}

export function nodeAt(node: Node | undefined, ...path: Path): Node | undefined {
  return path.reduce(childOf, node);
}

export function textAt(node: Node | undefined, ...path: Path): string {
  const data = nodeAt(node, ...path)?.data;
  return data === undefined || typeof data === 'object' ? '' : `${data}`;
}

/** The map at `path`, created by `writer` where it is missing. */
export function mapAt(node: Node, path: string[], writer: Address): Map<string, Node> {
  if (!(node.data instanceof Map)) node.data = new Map();
  const [key, ...rest] = path;
  if (key === undefined) return node.data;
  const child = node.data.get(key) ?? toNode({}, writer);
  node.data.set(key, child);
  return mapAt(child, rest, writer);
}

/** Records that `next` takes the place of `old`, down to the fields that both have or that are now gone. */
export function replacing(old: Node | undefined, next: Node): Node {
  if (!old) return next;
  next.others = [...old.others, old.at];
  for (const [key, child] of old.data instanceof Map && next.data instanceof Map ? old.data : []) {
    const kept = childOf(next, key);
    if (kept) replacing(child, kept);
    else noteRemoval(next, key, child, next.at);
  }
  return next;
}

function noteRemoval(parent: Node, key: string, gone: Node | undefined, by: Address): void {
  if (gone) parent.removed = new Map(parent.removed).set(key, { by, gone });
}

/** Takes a key out of a map, and records who did. */
export function removeKey(parent: Node, key: string, by: Address): void {
  noteRemoval(parent, key, childOf(parent, key), by);
  if (parent.data instanceof Map) parent.data.delete(key);
}

/** The field that identifies the items of a built-in list. */
export const MERGE_KEYS = new Map([
  ...['containers', 'initContainers', 'ephemeralContainers', 'volumes', 'env', 'imagePullSecrets'].map(
    (list) => [list, 'name'] as const,
  ),
  ['ports', 'containerPort'],
  ['volumeMounts', 'mountPath'],
]);
