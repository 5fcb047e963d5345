// Writes a fix as a patch of an overlay.

import { assign, at, type Json, type JsonObject, LIST_END, nest, type Path, stringAt } from '../../base/json.ts';
import type { Address, Change, Plan } from '../../base/origin.ts';

function pointer(path: Path): string {
  return path.map((key) => `/${`${key}`.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

function operations(document: Json, changes: Change[]): JsonObject[] {
  let current = document;
  const additions = changes.flatMap(({ path, value }) => {
    if (value === undefined) return [];
    const missing = path.findIndex((_, depth) => (at(current, ...path.slice(0, depth + 1)) ?? undefined) === undefined);
    const end = missing < 0 ? path.length : missing + 1;
    current = assign(current, path, value);
    return [
      { op: missing < 0 ? 'replace' : 'add', path: pointer(path.slice(0, end)), value: nest(path.slice(end), value) },
    ];
  });
  // Later items go first, so that no index shifts under another removal.
  const removals = changes.filter(({ value }) => value === undefined).map(({ path }) => pointer(path));
  removals.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  return [...additions, ...[...new Set(removals)].map((path) => ({ op: 'remove', path }))];
}

/** A Kustomize `patches` entry that makes the changes in a rendered object. */
export function patchEntry(
  document: Json,
  changes: Change[],
  name = stringAt(document, 'metadata', 'name') ?? '',
): JsonObject {
  const lines = operations(document, changes).map(
    (operation) => `- ${JSON.stringify(operation, null, 1).replace(/\n */g, ' ')}\n`,
  );
  return { target: { kind: at(document, 'kind') ?? '', name }, patch: lines.join('') };
}

/** The way to change a field whose own source cannot be edited: a new entry in the list of `patches`. */
export function patchPlans(document: Json, changes: Change[], patches: Address, name?: string): Plan[] {
  const plans = patches.origin.rewrite([
    { path: [...patches.path, LIST_END], value: patchEntry(document, changes, name) },
  ]);
  return plans
    .slice(0, 1)
    .map(({ edits }) => ({ edits, note: 'This adds a patch, and leaves the source of the field as it is.' }));
}
