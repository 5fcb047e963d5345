// The two kinds of error: in the repository, with its line, and in the usage.

import type { Place } from './origin.ts';
import type { ProblemCode } from './reasons.ts';

/** Something in the scanned input cannot be checked. It makes one unit unchecked; the scan goes on. */
export class InputError extends Error {
  constructor(
    message: string,
    readonly place?: Place,
    readonly code: ProblemCode = 'invalid',
    /** The key that a chart asks for. */
    readonly missingKey?: string,
  ) {
    super(message);
  }

  /** The same error, blamed on another line. */
  at(place: Place): InputError {
    return new InputError(this.message, place, this.code, this.missingKey);
  }
}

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

/** For input that the user named in a flag or the configuration: what is wrong with it stops the command. */
export function asUsage<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new UsageError(error.place ? `${error.place.file}:${error.place.line}: ${error.message}` : error.message);
  }
}

/** Gives an `InputError` that has no place of its own the line that led to it. */
export function placed(error: unknown, place: () => Place): unknown {
  return error instanceof InputError && !error.place ? error.at(place()) : error;
}

export function blamed<T>(place: () => Place, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw placed(error, place);
  }
}

export function blamedLater<T>(place: () => Place, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => Promise.reject(placed(error, place)));
}
