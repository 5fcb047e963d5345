/** A seeded source (mulberry32): the same seed gives the same workloads on every machine. */
export function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (min, max) => min + Math.floor(next() * (max - min + 1));
  const pick = (items) => items[between(0, items.length - 1)];
  return {
    between,
    pick,
    chance: (share) => next() < share,
    /** The value, or else undefined. */
    maybe: (share, value) => (next() < share ? value : undefined),
    times: (min, max, make) => Array.from({ length: between(min, max) }, (_, index) => make(index)),
    /** Up to `max` distinct items, and at least one. */
    some: (items, max) => [...new Set(Array.from({ length: between(1, max) }, () => pick(items)))],
  };
}
