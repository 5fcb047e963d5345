import type { Place } from './origin.ts';

/** Something in the scanned input cannot be checked. It makes one unit unchecked; the scan goes on. */
export class InputError extends Error {
  readonly place: Place | undefined;

  constructor(message: string, place?: Place) {
    super(message);
    this.place = place;
  }
}

/** A chart is sound, but does not render until it is given a value. */
export class MissingValueError extends InputError {}

/** Bad flags or configuration. Nothing is scanned and no report is printed. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Undefined where the input is at fault. Any other error is podgate's own, and goes on. */
export function tolerant<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
