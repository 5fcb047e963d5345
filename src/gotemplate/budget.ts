// Bounds the work of one evaluation.

/** An evaluation went past a limit. Unlike a function's own failure, this ends it. */
export class Exhausted extends Error {}

// Charts built on large helper libraries take up to a tenth of this for one template.
const MAX_STEPS = 1_000_000;
const MAX_CHARACTERS = 8 * 1024 * 1024;
const CHARACTERS_PER_STEP = 64;

// Evaluation is synchronous, so one meter serves all, and no helper needs it passed in.
let left = Infinity;
let total = 0;

/** All the steps taken so far, from which a caller can work out its own share. */
export function stepsTaken(): number {
  return total;
}

export function spend(steps = 1): void {
  total += Math.min(steps, MAX_STEPS) || 0;
  left -= steps;
  if (!(left >= 0)) throw new Exhausted('the template takes too many steps');
}

/** To be called before making a string of this length. */
export function spendOnText(length: number): void {
  if (length > MAX_CHARACTERS) throw new Exhausted('the template makes too long a string');
  spend(Math.max(0, length) / CHARACTERS_PER_STEP);
}

/** A `RangeError` is a stack that overflowed, as on a map that holds itself. */
export function isOverLimit(error: unknown): boolean {
  return error instanceof Exhausted || error instanceof RangeError;
}

/** The result of `work`, or undefined if it goes past a limit. */
export function metered<T>(work: () => T): T | undefined {
  const outer = left;
  left = MAX_STEPS;
  try {
    return work();
  } catch (error) {
    if (isOverLimit(error)) return undefined;
    throw error;
  } finally {
    left = outer;
  }
}
