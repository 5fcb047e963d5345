// Small tools for lists, maps and values that are worked out once.

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  const first = new Map<unknown, T>();
  for (const item of items) remember(first, keyOf(item), () => item);
  return [...first.values()];
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

interface Store<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The stored value for `key`, made on first use. */
export function remember<K, V>(store: Store<K, V>, key: K, make: () => NoInfer<V>): V {
  const known = store.get(key);
  if (known !== undefined || store.has(key)) return known as V;
  const made = make();
  store.set(key, made);
  return made;
}

export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** Code-unit order, which is what Go's sort gives for ASCII and is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sortedUnique(items: Iterable<string>): string[] {
  return unique(items).sort();
}

/** The first item with the lowest score. */
export function minBy<T>(items: Iterable<T>, score: (item: T) => number): T | undefined {
  let best: { item: T; score: number } | undefined;
  for (const item of items) {
    const value = score(item);
    if (!best || value < best.score) best = { item, score: value };
  }
  return best?.item;
}

/** As `flatMap`, with all the calls under way at once. */
export async function flatMapAsync<T, U>(items: Iterable<T>, map: (item: T) => Promise<readonly U[]>): Promise<U[]> {
  return (await Promise.all(Array.from(items, (item) => map(item)))).flat();
}

/** As `find`, testing one item at a time. */
export async function findAsync<T>(items: Iterable<T>, test: (item: T) => Promise<boolean>): Promise<T | undefined> {
  for (const item of items) if (await test(item)) return item;
  return undefined;
}
