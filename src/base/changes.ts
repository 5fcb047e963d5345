// Applies changes to a JSON value.

import { groupBy } from './collections.ts';
import { at, isObject, type Json, type JsonObject, type Path, put, startsWith } from './json.ts';
import type { Change } from './origin.ts';

/** The changes at or below `prefix`, with paths that start there. */
export function changesBelow(changes: readonly Change[], prefix: Path): Change[] {
  return changes
    .filter(({ path }) => startsWith(path, prefix))
    .map(({ path, value }) => ({ path: path.slice(prefix.length), value }));
}

/** A copy with the changes made, or undefined if it is removed. Indices are those before any removal. */
export function changed(original: Json | undefined, changes: readonly Change[]): Json | undefined {
  const whole = changes.findLast(({ path }) => path.length === 0);
  const value = whole ? whole.value : original;
  const deeper = changes.filter(({ path, value: wanted }) => {
    return path.length > 0 && (wanted !== undefined || at(value, ...path) !== undefined);
  });
  if (deeper.length === 0) return value;
  const parts = [...groupBy(deeper, ({ path }) => path[0] ?? '')].map(
    ([name, own]) => [name, changed(at(value, name), changesBelow(own, [name]))] as const,
  );
  if (typeof parts[0]?.[0] === 'number') {
    const list: (Json | undefined)[] = Array.isArray(value) ? [...value] : [];
    // An index beyond the end appends.
    for (const [index, item] of parts.sort(([a], [b]) => Number(a) - Number(b)))
      list[Math.min(Number(index), list.length)] = item;
    return list.filter((item) => item !== undefined);
  }
  const map: JsonObject = isObject(value) ? { ...value } : {};
  for (const [name, item] of parts) {
    if (item === undefined) delete map[name];
    else put(map, String(name), item);
  }
  return map;
}

export function withoutPath(value: Json, path: Path): Json {
  return changed(value, [{ path }]) ?? value;
}
