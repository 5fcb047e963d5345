// Groups things that share a key.

import { groupBy } from '../base/collections.ts';

/** The groups that are linked, directly or through others, by sharing a key. */
export function connected<T>(items: readonly T[], keysOf: (item: T) => string[]): T[][] {
  const parents = new Map<string, string>();
  const find = (key: string): string => {
    let root = key;
    for (let above = parents.get(root); above !== undefined; above = parents.get(root)) root = above;
    if (root !== key) parents.set(key, root);
    return root;
  };
  const keyed = items.map((item, index) => ({ item, keys: [...keysOf(item), `\0${index}`] }));
  for (const {
    keys: [first = '', ...rest],
  } of keyed)
    for (const key of rest) if (find(key) !== find(first)) parents.set(find(key), find(first));
  return [...groupBy(keyed, ({ keys }) => find(keys[0] ?? '')).values()].map((group) => group.map(({ item }) => item));
}
