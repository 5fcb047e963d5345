// A template's values, each with its source.

import { compareText, unique } from '../base/collections.ts';
import { type Json, type JsonObject, put } from '../base/json.ts';
import { spend } from './budget.ts';
import { joined, type Piece } from './rope.ts';
import { type Key, passing, switchesOf, type Tag, UNWRITTEN } from './tag.ts';

/** The result of a function that is unknown, or failed. It prints as nothing. */
export const OPAQUE = Symbol('opaque');

/** A map that is filled on first use: a template reads little of the values that it is given. */
export class Dict {
  private filled: Map<string, Value> | undefined;

  constructor(private readonly fill: () => Iterable<[string, Value]> = () => []) {}

  static of(entries: [string, Value][]): Dict {
    spend(entries.length);
    return new Dict(() => entries);
  }

  get entries(): Map<string, Value> {
    this.filled ??= new Map(this.fill());
    return this.filled;
  }

  /** In the order that Go prints and ranges over them. */
  sorted(): [string, Value][] {
    spend(this.entries.size);
    return [...this.entries].sort(([a], [b]) => compareText(a, b));
  }
}

export type Data = null | boolean | number | string | Value[] | Dict | typeof OPAQUE;

export interface Value {
  data: Data;
  tag: Tag;
  /** For a string with several sources. */
  pieces?: readonly Piece[];
  /** For an entry of a map whose key was written elsewhere than its value. */
  label?: Tag;
  /** Other values that decided this one, such as the condition of a `ternary`. */
  causes?: readonly Key[];
  /** Numbers read from YAML are Go's float64, which prints differently from an integer. */
  float?: boolean;
  methods?: ReadonlyMap<string, (args: Value[]) => Value>;
}

export const NIL: Value = { data: null, tag: UNWRITTEN };
const MAX_CAUSES = 16;
const MAX_PIECES_OF_A_FLAG = 3;

/** Each part of a values key's JSON is tagged with its own key. Any other tag covers all parts. */
export function fromJson(json: Json, tag: Tag): Value {
  if (typeof json !== 'object' || json === null) return { data: json, tag, float: typeof json === 'number' };
  const part = (item: Json, name: string | number): Value =>
    fromJson(item, tag.key && !tag.computed ? { key: tag.key.child(name), line: 1 } : tag);
  if (Array.isArray(json)) return { data: json.map(part), tag };
  return { data: new Dict(() => Object.entries(json).map(([name, item]) => [name, part(item, name)])), tag };
}

export function toJson({ data }: Value): Json {
  spend();
  if (Array.isArray(data)) return data.map(toJson);
  if (!(data instanceof Dict)) return data === OPAQUE ? null : data;
  const object: JsonObject = {};
  for (const [name, item] of data.sorted()) put(object, name, toJson(item));
  return object;
}

export function fromPieces(pieces: readonly Piece[], tag: Tag): Value {
  return { data: joined(pieces), tag, pieces };
}

export function isTruthy({ data }: Value): boolean {
  if (data instanceof Dict) return data.entries.size > 0;
  return Array.isArray(data) ? data.length > 0 : data !== OPAQUE && Boolean(data);
}

export function itemsOf({ data }: Value): Value[] {
  const items = Array.isArray(data) ? data : [];
  spend(items.length);
  return items;
}

export function entriesOf({ data }: Value): Map<string, Value> {
  return data instanceof Dict ? data.entries : new Map();
}

/** Every values key that had a part in the value. */
export function causesOf({ data, tag, pieces, causes = [] }: Value): Key[] {
  // What a helper printed as a block of text decides little, and would drown the values that do.
  if (pieces && pieces.length > MAX_PIECES_OF_A_FLAG && String(data).includes('\n')) return [...causes];
  if (!pieces && !tag.trail) return tag.key ? [...causes, tag.key] : [...causes];
  const tags = pieces?.slice(0, MAX_CAUSES).map((piece) => piece.tag) ?? [tag];
  const own = tags.flatMap((one) => (one.key ? [one.key, ...switchesOf(one)] : switchesOf(one)));
  return unique([...causes, ...own]).slice(0, MAX_CAUSES);
}

export function causedBy(value: Value, causes: readonly Key[]): Value {
  if (causes.length === 0) return value;
  return { ...value, causes: unique([...(value.causes ?? []), ...causes]).slice(0, MAX_CAUSES) };
}

/** A tag of the value, with the value's causes as a condition on its trail. */
export function withCauses(tag: Tag, { causes }: Value): Tag {
  return causes ? passing(tag, { causes }) : tag;
}

/** A function's result. It counts as written at the first values key among the arguments, else at the call. */
export function computed(data: Data, args: readonly Value[], call: Tag): Value {
  const keyOf = ({ tag, pieces }: Value): Key | undefined => tag.key ?? pieces?.find((one) => one.tag.key)?.tag.key;
  const key = args.map(keyOf).find(Boolean);
  const tag = key ? { key, line: 1, computed: true } : { ...call, computed: true };
  return causedBy({ data, tag }, args.flatMap(causesOf));
}
