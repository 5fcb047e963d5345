// Finds the items that matter among many, by trying them together and splitting only the batches that fail.

type Batches<T> = readonly (readonly T[])[];

/** The first has the odd item. */
export function halves<T>(items: readonly T[]): [T[], T[]] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

/**
 * Tries the batches one at a time, and skips empty ones.
 * @param attempt returns what is left to try of its batch, such as its `halves`. That goes before the other batches.
 */
export async function bisect<T>(
  batches: Batches<T>,
  attempt: (batch: readonly T[]) => Batches<T> | Promise<Batches<T>>,
): Promise<void> {
  for (const batch of batches) if (batch.length > 0) await bisect(await attempt(batch), attempt);
}

/** Drops items, in runs where it can, for as long as the test holds without them. */
export async function leastThat<T>(
  holds: (items: readonly T[]) => boolean | Promise<boolean>,
  items: readonly T[],
): Promise<readonly T[]> {
  let least = items;
  await bisect(halves(items), async (batch) => {
    const without = least.filter((item) => !batch.includes(item));
    if (!(await holds(without))) return batch.length > 1 ? halves(batch) : [];
    least = without;
    return [];
  });
  return least;
}
