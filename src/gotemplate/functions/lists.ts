// Sprig's functions on lists.

import { compareText, uniqueBy } from '../../base/collections.ts';
import { piecesOf, textOf } from '../print.ts';
import { Dict, fromPieces, isTruthy, itemsOf, NIL, toJson, type Value } from '../value.ts';
import { deriving, type Functions, integerOf, type TemplateFunction } from './call.ts';
import { isSame } from './logic.ts';

/** A new list of items that keep their sources. */
function listing(work: (...args: Value[]) => Value[]): TemplateFunction {
  return (args, { tag }) => ({ data: work(...args), tag });
}

const list = listing((...items) => items);
const append = listing((items = NIL, item = NIL) => [...itemsOf(items), item]);

export const LISTS: Functions = {
  list,
  tuple: list,
  append,
  push: append,
  prepend: listing((items = NIL, item = NIL) => [item, ...itemsOf(items)]),
  concat: listing((...lists) => lists.flatMap(itemsOf)),
  rest: listing((items = NIL) => itemsOf(items).slice(1)),
  initial: listing((items = NIL) => itemsOf(items).slice(0, -1)),
  reverse: listing((items = NIL) => itemsOf(items).toReversed()),
  compact: listing((items = NIL) => itemsOf(items).filter(isTruthy)),
  uniq: listing((items = NIL) => uniqueBy(itemsOf(items), (item) => JSON.stringify(toJson(item)))),
  without: listing((items = NIL, ...unwanted) => itemsOf(items).filter((a) => !unwanted.some((b) => isSame(a, b)))),
  slice: listing((items = NIL, start, end) => itemsOf(items).slice(integerOf(start), end && integerOf(end))),
  sortAlpha: listing((items = NIL) => itemsOf(items).toSorted((a, b) => compareText(textOf(a), textOf(b)))),
  toStrings: listing((items = NIL) => itemsOf(items).map((item) => fromPieces(piecesOf(item), item.tag))),
  chunk: listing((size, items = NIL) => {
    const all = itemsOf(items);
    const length = Math.max(1, integerOf(size));
    return all.flatMap((_, index) =>
      index % length ? [] : { data: all.slice(index, index + length), tag: items.tag },
    );
  }),
  first: ([items = NIL]) => itemsOf(items)[0] ?? NIL,
  last: ([items = NIL]) => itemsOf(items).at(-1) ?? NIL,
  has: deriving((wanted = NIL, items = NIL) => itemsOf(items).some((item) => isSame(item, wanted))),
  len: deriving(({ data } = NIL) => {
    if (typeof data === 'string') return Buffer.byteLength(data);
    return data instanceof Dict ? data.entries.size : Array.isArray(data) ? data.length : 0;
  }),
};
