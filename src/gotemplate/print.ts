// Prints values as Go does.

import { spend, spendOnText } from './budget.ts';
import { joined, type Piece } from './rope.ts';
import type { Tag } from './tag.ts';
import { Dict, OPAQUE, type Value } from './value.ts';

function printNumber(number: number, float: boolean | undefined): string {
  if (!float || Math.abs(number) < 1e6) return String(number);
  return number.toExponential().replace(/e\+(\d)$/, 'e+0$1');
}

/** As Go's `%v` prints it. */
export function piecesOf(value: Value): readonly Piece[] {
  const { data, tag, pieces, methods } = value;
  spend();
  if (pieces) return pieces;
  if (typeof data === 'number') return [{ text: printNumber(data, value.float), tag }];
  if (data === null || data === OPAQUE) return [{ text: data === null ? '<nil>' : '', tag }];
  if (typeof data !== 'object') return [{ text: String(data), tag }];
  const own = methods?.get('String');
  if (own) return piecesOf(own([]));
  const parts =
    data instanceof Dict
      ? data.sorted().map(([name, item]) => [{ text: `${name}:`, tag: item.tag }, ...piecesOf(item)])
      : data.map(piecesOf);
  return [{ text: data instanceof Dict ? 'map[' : '[', tag }, ...separated(parts, ' ', tag), { text: ']', tag }];
}

export function textOf(value: Value): string {
  return typeof value.data === 'string' ? value.data : joined(piecesOf(value));
}

/** Text that a function adds. It takes no values key, or it would be mistaken for that key's value. */
export function filler(text: string, { template, line }: Tag): Piece {
  return { text, tag: { template, line, computed: true } };
}

export function separated(parts: (readonly Piece[])[], separator: string, call: Tag): Piece[] {
  const between = filler(separator, call);
  spend(parts.reduce((count, part) => count + part.length, 0));
  return parts.flatMap((part, index) => (index ? [between, ...part] : part));
}

export function quoted(pieces: readonly Piece[], call: Tag): Piece[] {
  spendOnText(joined(pieces).length);
  const escaped = pieces.map(({ text, tag }) => ({ text: JSON.stringify(text).slice(1, -1), tag }));
  return [filler('"', call), ...escaped, filler('"', call)];
}

/** Pads every line but the first. */
export function indented(pieces: readonly Piece[], width: number): Piece[] {
  spendOnText(width);
  const lineBreak = `\n${' '.repeat(width)}`;
  return pieces.map((piece) => {
    if (!piece.text.includes('\n')) return piece;
    const lines = piece.text.split('\n');
    spendOnText(lines.length * lineBreak.length);
    return { text: lines.join(lineBreak), tag: piece.tag };
  });
}
