// Conditions, comparisons and defaults.

import { spend } from '../budget.ts';
import { causedBy, causesOf, computed, Dict, isTruthy, NIL, toJson, type Value } from '../value.ts';
import { deriving, type Functions, numberOf, type TemplateFunction } from './call.ts';

export function isSame(a: Value, b: Value): boolean {
  spend();
  if (typeof a.data !== 'object' || typeof b.data !== 'object') return a.data === b.data;
  return JSON.stringify(toJson(a)) === JSON.stringify(toJson(b));
}

function ordered(holds: (order: number) => boolean): TemplateFunction {
  return deriving((a = NIL, b = NIL) => {
    if (typeof a.data !== 'string' || typeof b.data !== 'string') return holds(numberOf(a) - numberOf(b));
    return holds(a.data < b.data ? -1 : Number(a.data > b.data));
  });
}

/** The first argument that is set, else the last. Those passed over are its causes: setting one would change it. */
function firstSet(args: Value[]): Value {
  const index = args.findIndex(isTruthy);
  const chosen = args.at(index) ?? NIL;
  const [given = NIL] = args;
  // `.Values.a | default dict` still stands for the key a.
  if (index < 0 && chosen.data instanceof Dict && given.tag.key) return { ...chosen, tag: given.tag };
  return causedBy(chosen, args.slice(0, index).flatMap(causesOf));
}

function kindOf({ data, float }: Value): string {
  if (data === null) return 'invalid';
  if (typeof data === 'object') return data instanceof Dict ? 'map' : 'slice';
  if (typeof data === 'number') return float ? 'float64' : 'int';
  return typeof data === 'boolean' ? 'bool' : 'string';
}

const TYPES: Record<string, string> = { invalid: '<nil>', map: 'map[string]interface {}', slice: '[]interface {}' };

function typeOf(value: Value): string {
  return TYPES[kindOf(value)] ?? kindOf(value);
}

export const LOGIC: Functions = {
  and: (args) => {
    const last = { ...(args.at(-1) ?? NIL), causes: undefined };
    return args.find((arg) => !isTruthy(arg)) ?? causedBy(last, args.flatMap(causesOf));
  },
  or: (args) => args.find(isTruthy) ?? firstSet(args),
  not: deriving((value = NIL) => !isTruthy(value)),
  empty: deriving((value = NIL) => !isTruthy(value)),
  all: deriving((...args) => args.every(isTruthy)),
  any: deriving((...args) => args.some(isTruthy)),
  eq: deriving((first = NIL, ...others) => others.some((other) => isSame(first, other))),
  ne: deriving((a = NIL, b = NIL) => !isSame(a, b)),
  deepEqual: deriving((a = NIL, b = NIL) => isSame(a, b)),
  lt: ordered((order) => order < 0),
  le: ordered((order) => order <= 0),
  gt: ordered((order) => order > 0),
  ge: ordered((order) => order >= 0),
  default: ([fallback = NIL, given = NIL]) => firstSet([given, fallback]),
  coalesce: (args, { tag }) => (args.some(isTruthy) ? firstSet(args) : computed(null, args, tag)),
  ternary: ([yes = NIL, no = NIL, condition = NIL]) => causedBy(isTruthy(condition) ? yes : no, causesOf(condition)),
  required: ([, value]) => value,
  kindOf: deriving((value = NIL) => kindOf(value)),
  kindIs: deriving((kind = NIL, value = NIL) => kind.data === kindOf(value)),
  typeOf: deriving((value = NIL) => typeOf(value)),
  typeIs: deriving((type = NIL, value = NIL) => type.data === typeOf(value)),
  typeIsLike: deriving((type = NIL, value = NIL) => type.data === typeOf(value)),
};
