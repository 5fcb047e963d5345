// Gives random and clock functions a steady result.

import { spendOnText } from './budget.ts';
import { integerOf } from './functions/call.ts';
import { Interpreter } from './interpreter.ts';
import { textOf } from './print.ts';
import type { Guard, Tag } from './tag.ts';
import { computed, NIL, OPAQUE, type Value } from './value.ts';

/** Takes the place of each character that differs from one render to the next. */
export const STAND_IN = 'x';
/** The functions whose result, or whose formatted time, has a stand-in. */
export const UNSTEADY_FUNCTIONS = ['randAlpha', 'randAlphaNum', 'randNumeric', 'uuidv4', 'now'];

function standInFor(name: string, [first = NIL, second = NIL]: Value[]): string | undefined {
  if (/^rand(?:Alpha|AlphaNum|Numeric)$/.test(name) && first.data !== OPAQUE) {
    const length = Math.max(0, integerOf(first));
    spendOnText(length);
    return STAND_IN.repeat(length);
  }
  if (name === 'uuidv4') return [8, 4, 4, 4, 12].map((length) => STAND_IN.repeat(length)).join('-');
  if (name === 'unixEpoch' && first.data === OPAQUE) return STAND_IN.repeat(10);
  // Go writes a date's layout with digits, as many as it prints.
  if ((name === 'date' || name === 'dateInZone') && second.data === OPAQUE)
    return textOf(first).replace(/\d/g, STAND_IN);
  return undefined;
}

/** Gives random and clock functions a fixed text of the right length. */
export class SteadyInterpreter extends Interpreter {
  protected override call(name: string, args: Value[], tag: Tag, guard: Guard | undefined): Value {
    const standIn = standInFor(name, args);
    return standIn === undefined ? super.call(name, args, tag, guard) : computed(standIn, args, tag);
  }
}
