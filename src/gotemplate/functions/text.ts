// Sprig's functions on text.

import { posix } from 'node:path';
import { spend, spendOnText } from '../budget.ts';
import { filler, indented, piecesOf, quoted, separated, textOf } from '../print.ts';
import { joined, type Piece, Rope } from '../rope.ts';
import type { Tag } from '../tag.ts';
import { computed, Dict, fromPieces, itemsOf, NIL, type Value } from '../value.ts';
import { type Call, type Functions, integerOf, numberOf, onText, splicing, type TemplateFunction } from './call.ts';

type Span = [start: number, end: number];

/** Keeps a span of the last argument. `span` also gets the text of the earlier ones. */
function cutting(span: (text: string, ...others: string[]) => Span): TemplateFunction {
  return splicing((args) => {
    const rope = new Rope(piecesOf(args.at(-1) ?? NIL));
    const [start, end] = span(rope.text, ...args.slice(0, -1).map(textOf));
    return rope.slice(Math.max(0, start), Math.min(end, rope.text.length));
  });
}

function withoutEnds(text: string, characters: string): Span {
  const dropped = new Set(characters);
  let start = 0;
  let end = text.length;
  while (start < end && dropped.has(text.charAt(start))) start++;
  while (end > start && dropped.has(text.charAt(end - 1))) end--;
  return [start, end];
}

function split([separator = NIL, value = NIL]: Value[], { tag }: Call, most = Infinity): Value[] {
  const rope = new Rope(piecesOf(value));
  const between = textOf(separator);
  const parts = rope.text.split(between);
  spend(parts.length);
  if (most > 0 && parts.length > most) parts.push(parts.splice(most - 1).join(between));
  let start = 0;
  return parts.map(({ length }) => {
    const pieces = rope.slice(start, start + length);
    start += length + between.length;
    return fromPieces(pieces, tag);
  });
}

function numbered(parts: Value[], tag: Tag): Value {
  return { data: Dict.of(parts.map((part, index) => [`_${index}`, part])), tag };
}

function replace(args: Value[], { tag }: Call): Piece[] {
  const [old = NIL, replacement = NIL, value = NIL] = args;
  const from = textOf(old);
  const to = textOf(replacement);
  const swap = (text: string): string => {
    const parts = text.split(from);
    spendOnText(text.length + parts.length * to.length);
    return parts.join(to);
  };
  const whole = swap(textOf(value));
  const pieces = piecesOf(value).map((piece) => ({ ...piece, text: swap(piece.text) }));
  const keepsLines = !from.includes('\n') && !to.includes('\n');
  return keepsLines && joined(pieces) === whole ? pieces : [{ text: whole, tag: computed(whole, [value], tag).tag }];
}

function formatted(verb: string, flags: string, value: Value, tag: Tag): readonly Piece[] {
  if (verb === 'q') return quoted(piecesOf(value), tag);
  if (value.data === null && verb !== 'v') return [filler(`%!${verb}(<nil>)`, tag)];
  const [width = '', places = '6'] = flags.replace(/^[-+# ]+/, '').split('.');
  if (!width && 'svdt'.includes(verb)) return piecesOf(value);
  spendOnText(Number(width));
  const fixed = verb === 'f' ? numberOf(value).toFixed(Math.min(20, Number(places))) : undefined;
  const text =
    fixed ?? (verb === 'x' || verb === 'o' ? integerOf(value).toString(verb === 'x' ? 16 : 8) : textOf(value));
  const padding = width.startsWith('0') ? '0' : ' ';
  const padded = flags.includes('-') ? text.padEnd(Number(width)) : text.padStart(Number(width), padding);
  return [{ text: padded, tag: computed(padded, [value], tag).tag }];
}

function printf([format = NIL, ...args]: Value[], { tag }: Call): Piece[] {
  const rope = new Rope(piecesOf(format));
  const parts: (readonly Piece[])[] = [];
  let start = 0;
  let next = 0;
  for (const match of rope.text.matchAll(/%([-+# \d.]{0,12})(?:\[(\d+)\])?([a-zA-Z%])/g)) {
    const [whole, flags = '', position, verb = ''] = match;
    if (position) next = Number(position) - 1;
    parts.push(rope.slice(start, match.index));
    parts.push(verb === '%' ? [filler('%', tag)] : formatted(verb, flags, args[next++] ?? NIL, tag));
    start = match.index + whole.length;
  }
  return separated([...parts, rope.slice(start, rope.text.length)], '', tag);
}

/** Go puts a space between operands when neither is a string. */
function print(args: Value[], { tag }: Call): Piece[] {
  const isText = (index: number): boolean => index < 0 || typeof args[index]?.data === 'string';
  return args.flatMap((arg, index) => [filler(isText(index) || isText(index - 1) ? '' : ' ', tag), ...piecesOf(arg)]);
}

function padding(prefix: string): TemplateFunction {
  return splicing(([width, value = NIL], { tag }) => {
    const columns = Math.max(0, integerOf(width));
    const pieces = indented(piecesOf(value), columns);
    return [filler(prefix + ' '.repeat(columns), tag), ...pieces];
  });
}

function eachPiece(change: (text: string) => string): TemplateFunction {
  return splicing(([value = NIL]) => piecesOf(value).map(({ text, tag }) => ({ text: change(text), tag })));
}

function spaced(wrap: (pieces: readonly Piece[], tag: Tag) => readonly Piece[]): TemplateFunction {
  return splicing((args, { tag }) => {
    const parts = args.filter(({ data }) => data !== null).map((arg) => wrap(piecesOf(arg), tag));
    return separated(parts, ' ', tag);
  });
}

function words(text: string): string[] {
  const parted = text.replace(/([a-z\d])([A-Z])/g, '$1 $2').replace(/([A-Z])([A-Z][a-z])/g, '$1 $2');
  return parted.toLowerCase().split(/[-_ ]/);
}

function titled(text: string): string {
  return text.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

export const TEXT: Functions = {
  print: splicing(print),
  printf: splicing(printf),
  println: splicing((args, { tag }) => [...separated(args.map(piecesOf), ' ', tag), filler('\n', tag)]),
  toString: splicing(([value = NIL]) => piecesOf(value)),
  quote: spaced(quoted),
  squote: spaced((pieces, tag) => [filler("'", tag), ...pieces, filler("'", tag)]),
  cat: spaced((pieces) => pieces),
  indent: padding(''),
  nindent: padding('\n'),
  trim: cutting((text) => withoutEnds(text, ' \t\r\n')),
  trimAll: cutting((text, characters = '') => withoutEnds(text, characters)),
  trimPrefix: cutting((text, prefix = '') => [text.startsWith(prefix) ? prefix.length : 0, text.length]),
  trimSuffix: cutting((text, suffix = '') => [0, text.length - (text.endsWith(suffix) ? suffix.length : 0)]),
  trunc: cutting((text, count) =>
    Number(count) < 0 ? [text.length + Number(count), text.length] : [0, Number(count)],
  ),
  substr: cutting((text, start, end) => [Number(start), Number(end) < 0 ? text.length : Number(end)]),
  replace: splicing(replace),
  lower: eachPiece((text) => text.toLowerCase()),
  upper: eachPiece((text) => text.toUpperCase()),
  join: splicing(([separator = NIL, list = NIL], { tag }) => {
    const items = (Array.isArray(list.data) ? itemsOf(list) : [list]).filter(({ data }) => data !== null);
    return separated(items.map(piecesOf), textOf(separator), tag);
  }),
  splitList: (args, call) => ({ data: split(args, call), tag: call.tag }),
  split: (args, call) => numbered(split(args, call), call.tag),
  splitn: ([separator = NIL, most, value = NIL], call) =>
    numbered(split([separator, value], call, integerOf(most)), call.tag),
  contains: onText((part = '', text = '') => text.includes(part)),
  hasPrefix: onText((prefix = '', text = '') => text.startsWith(prefix)),
  hasSuffix: onText((suffix = '', text = '') => text.endsWith(suffix)),
  repeat: onText((count, text = '') => {
    spendOnText(Number(count) * text.length);
    return text.repeat(Math.max(0, Number(count)));
  }),
  nospace: onText((text = '') => text.replace(/\s/g, '')),
  title: onText((text = '') => titled(text)),
  untitle: onText((text = '') => text.replace(/(?<=^|\s)[A-Z]/g, (letter) => letter.toLowerCase())),
  snakecase: onText((text = '') => words(text).join('_')),
  kebabcase: onText((text = '') => words(text).join('-')),
  camelcase: onText((text = '') => words(text).map(titled).join('')),
  base: onText((path = '') => posix.basename(path) || '.'),
  dir: onText((path = '') => posix.dirname(path)),
  ext: onText((path = '') => posix.extname(path)),
  clean: onText((path = '') => posix.normalize(path).replace(/(?<=.)\/$/, '')),
  isAbs: onText((path = '') => path.startsWith('/')),
  swapcase: onText((text = '') =>
    text.replace(/\p{L}/gu, (letter) =>
      letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase(),
    ),
  ),
  initials: onText((text = '') => text.match(/(?<!\S)\S/g)?.join('') ?? ''),
  abbrev: onText((width, text = '') =>
    Number(width) < 4 || text.length <= Number(width) ? text : `${text.slice(0, Number(width) - 3)}...`,
  ),
  plural: ([one = NIL, many = NIL, count]) => (integerOf(count) === 1 ? one : many),
};
