// Reads and builds JSON values by path.

export type Scalar = string | number | boolean | null;
export type Json = Scalar | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** Keys and list indices from a document's root to one field. */
export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads own keys only, so that a field named `constructor` is absent unless it was written. */
export function at(value: Json | undefined, ...path: Path): Json | undefined {
  let current = value;
  for (const key of path) {
    if (Array.isArray(current)) current = typeof key === 'number' ? current[key] : undefined;
    else if (isObject(current) && Object.hasOwn(current, key)) current = current[key];
    else return undefined;
  }
  return current;
}

/** Assigns an own key, even one named `__proto__`. */
export function put<T>(target: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

export function stringAt(value: Json | undefined, ...path: Path): string | undefined {
  const found = at(value, ...path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

export function objectAt(value: Json | undefined, ...path: Path): JsonObject {
  const found = at(value, ...path);
  return isObject(found) ? found : {};
}

export function listAt(value: Json | undefined, ...path: Path): Json[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function stringsAt(value: Json | undefined, ...path: Path): string[] {
  return listAt(value, ...path).filter((item) => typeof item === 'string');
}

/** The value itself and all that it holds, parents first, each with its path. */
export function nodesIn(value: Json | undefined, path: Path = []): [Path, Json][] {
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(objectAt(value));
  const inner = entries.flatMap(([key, item]) => nodesIn(item, [...path, key]));
  return value === undefined ? [] : [[path, value], ...inner];
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => key === path[index]);
}

/** `spec.containers[0].name`, with brackets around keys that hold dots or slashes. */
export function formatPath(path: Path): string {
  return path
    .map((key, index) => (typeof key === 'number' || /[./]/.test(key) ? `[${key}]` : index ? `.${key}` : key))
    .join('');
}

/** The smallest value that holds `value` at `path`. */
export function nest(path: Path, value: Json): Json {
  return path.reduceRight<Json>((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);
}

/** Merges maps key by key; any other value of `over` replaces. Neither input is changed. */
export function mergeDeep(under: Json | undefined, over: Json): Json {
  if (!isObject(under) || !isObject(over)) return over;
  const merged = { ...under };
  for (const [key, value] of Object.entries(over)) put(merged, key, mergeDeep(at(under, key), value));
  return merged;
}

/** An index beyond any real list: a change there appends. */
export const LIST_END = 1_000_000;

export function isAppending(key: Path[number] | undefined): boolean {
  return typeof key === 'number' && key >= LIST_END;
}

/** A copy of `target` with `value` at `path`. Lists grow with nulls, but `LIST_END` appends. */
export function assign(target: Json | undefined, path: Path, value: Json): Json {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  if (typeof key === 'string') return { ...objectAt(target), [key]: assign(at(target, key), rest, value) };
  const list = [...listAt(target)];
  const index = key >= LIST_END / 2 ? list.length : key;
  while (list.length < index) list.push(null);
  list[index] = assign(list[index], rest, value);
  return list;
}

/** As in a merge patch, where null removes a key. Lists stay as they are. */
export function withoutNulls(value: Json): Json {
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (inner === null ? [] : [[key, withoutNulls(inner)]])),
  );
}
