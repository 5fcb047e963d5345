// Holds a value to the types that the API decodes.

import { at, isObject, type Json, type JsonObject, type Path, put } from '../base/json.ts';
import { shortened } from '../base/words.ts';

/** Marks a map whose other fields are kept unchecked. */
const OPEN = Symbol('open');

/** The JSON types that the API demands. A one-item array is a list of that shape. */
export type Shape = 'boolean' | 'integer' | 'string' | 'any' | readonly [Shape] | Fields;

export interface Fields {
  readonly [field: string]: Shape;
  readonly [OPEN]?: true;
}

export function openMapOf(fields: Fields = {}): Fields {
  return { ...fields, [OPEN]: true };
}

/** A reason for the API to refuse an object. */
export interface FieldError {
  path: Path;
  message: string;
  /** Other fields that make it one. */
  others?: Path[];
  container?: string;
  /** What was surely meant, where that is plain. */
  meant?: Json;
}

function isList(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}

function describe(value: Json): string {
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return `the ${typeof value} ${shortened(JSON.stringify(value), 60)}`;
}

function meant(value: Json, shape: Shape): Json | undefined {
  if (typeof value === 'object') return undefined;
  if (shape === 'boolean')
    return /^(?:true|yes|on)$/i.test(`${value}`) || (/^(?:false|no|off)$/i.test(`${value}`) ? false : undefined);
  if (shape === 'integer') return /^\d+$/.test(`${value}`) ? Number(value) : undefined;
  if (shape === 'string') return typeof value === 'number' ? `${value}` : undefined;
  return isList(shape) && typeof value === (shape[0] === 'integer' ? 'number' : shape[0]) ? [value] : undefined;
}

/** What Go decodes a null list item to. */
function zeroOf(shape: Shape): Json {
  return shape === 'string' ? '' : shape === 'integer' ? 0 : {};
}

/**
 * The part of `value` that `shape` describes. Nulls, and the unknown fields of a closed map, are dropped, as they never take effect;
 * a value of the wrong type is dropped and recorded in `fieldErrors`.
 * @param isWhole false reads every map as closed.
 */
export function conform(
  value: Json | undefined,
  shape: Shape,
  path: Path,
  fieldErrors: FieldError[],
  isWhole = true,
): Json | undefined {
  if (value === undefined || value === null) return undefined;
  if (shape === 'any' || shape === typeof value || (shape === 'integer' && Number.isInteger(value))) return value;
  if (isList(shape) && Array.isArray(value)) {
    return value.map(
      (item, index) => conform(item, shape[0], [...path, index], fieldErrors, isWhole) ?? zeroOf(shape[0]),
    );
  }
  if (typeof shape === 'object' && !isList(shape) && isObject(value)) {
    const known: JsonObject = {};
    for (const field of Object.keys(value)) {
      const inner = Object.hasOwn(shape, field) ? shape[field] : isWhole && shape[OPEN] ? 'any' : undefined;
      const kept = inner && conform(at(value, field), inner, [...path, field], fieldErrors, isWhole);
      if (kept !== undefined) put(known, field, kept);
    }
    return known;
  }
  const wanted =
    typeof shape === 'string'
      ? { boolean: 'true or false', integer: 'an integer', string: 'a string' }[shape]
      : isList(shape)
        ? 'a list'
        : 'a map';
  const name = path.findLast((key) => typeof key === 'string');
  const subject = typeof path.at(-1) === 'number' ? `an item of ${name}` : name;
  fieldErrors.push({
    path,
    message: `${subject} is ${describe(value)}, but must be ${wanted}`,
    meant: meant(value, shape),
  });
  return undefined;
}
