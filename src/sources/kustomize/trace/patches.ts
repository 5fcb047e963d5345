// Replays strategic merge and JSON patches.

import { at, isObject, type Json, listAt, stringAt } from '../../../base/json.ts';
import type { Address } from '../../../base/origin.ts';
import { below, childOf, copyOf, MERGE_KEYS, type Node, nodeAt, removeKey, replacing, textAt, toNode } from './node.ts';

const DIRECTIVE = '$patch';

function mergeList(old: Node, items: Node[], patch: Json[], source: Address, key: string): Node {
  const identities = patch.map((item) => `${at(item, key)}`);
  const merged = patch.flatMap((item, index) => {
    if (at(item, DIRECTIVE) === 'delete') return [];
    const counterpart = items.find((existing) => textAt(existing, key) === identities[index]);
    return [strategicMerge(counterpart, item, below(source, index), true)];
  });
  // Kustomize puts the patch's items first.
  return { ...old, data: [...merged, ...items.filter((item) => !identities.includes(textAt(item, key)))] };
}

/** @param builtIn custom resources have no merge keys, so their lists are replaced whole. */
export function strategicMerge(old: Node | undefined, patch: Json, source: Address, builtIn: boolean): Node {
  const mergeKey = builtIn ? MERGE_KEYS.get(`${source.path.at(-1)}`) : undefined;
  if (Array.isArray(patch)) {
    const replaces = patch.some((item) => at(item, DIRECTIVE) === 'replace' && Object.keys(item ?? {}).length === 1);
    if (old && Array.isArray(old.data) && mergeKey && !replaces)
      return mergeList(old, old.data, patch, source, mergeKey);
    const data = patch.flatMap((item, index) => (at(item, DIRECTIVE) ? [] : [toNode(item, below(source, index))]));
    return replacing(old, { data, at: source, others: [] });
  }
  if (!isObject(patch)) return replacing(old, toNode(patch, source));
  const merges = old?.data instanceof Map && patch[DIRECTIVE] !== 'replace';
  const data = new Map(merges && old.data instanceof Map ? old.data : []);
  const node: Node = merges ? { ...old, data, others: [...old.others, source] } : { data, at: source, others: [] };
  for (const [key, value] of Object.entries(patch)) {
    if (key.startsWith('$')) continue;
    const isRemoval = value === null || at(value, DIRECTIVE) === 'delete';
    if (!isRemoval) data.set(key, strategicMerge(data.get(key), value, below(source, key), builtIn));
    else removeKey(node, key, below(source, key));
  }
  return merges ? node : replacing(old, node);
}

function pointerPath(pointer: string | undefined): string[] {
  return (pointer ?? '')
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function take(root: Node, path: string[], by: Address): void {
  const parent = nodeAt(root, ...path.slice(0, -1));
  const key = path.at(-1) ?? '';
  if (Array.isArray(parent?.data)) parent.data.splice(Number(key), 1);
  else if (parent) removeKey(parent, key, by);
}

function place(root: Node, path: string[], node: Node, inserts: boolean): void {
  const parent = nodeAt(root, ...path.slice(0, -1));
  const key = path.at(-1) ?? '';
  if (parent?.data instanceof Map) parent.data.set(key, replacing(childOf(parent, key), node));
  else if (!Array.isArray(parent?.data)) return;
  else if (inserts) parent.data.splice(key === '-' ? parent.data.length : Number(key), 0, node);
  else parent.data.splice(Number(key), 1, replacing(childOf(parent, key), node));
}

/** Applies a JSON 6902 patch in place. */
export function jsonPatch(root: Node, operations: Json, source: Address): void {
  for (const [index, operation] of listAt(operations).entries()) {
    const op = stringAt(operation, 'op');
    const own = below(source, index);
    const path = pointerPath(stringAt(operation, 'path'));
    const from = pointerPath(stringAt(operation, 'from'));
    const moved = op === 'copy' || op === 'move' ? nodeAt(root, ...from) : undefined;
    if (op === 'remove' || op === 'move') take(root, op === 'move' ? from : path, below(own, 'path'));
    if (moved) place(root, path, { ...copyOf(moved), via: own }, true);
    if (op !== 'add' && op !== 'replace') continue;
    place(root, path, { ...toNode(at(operation, 'value') ?? null, below(own, 'value')), undo: own }, op === 'add');
  }
}
