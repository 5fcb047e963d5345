// Replaces ranges of a text.

import { uniqueBy } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import type { LineEdit } from '../base/origin.ts';

/** Replaces the text from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function lineEndOf(text: string): string {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

export function lineStartOf(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStartOf(text, offset);
}

/** The start of the line after the one that holds `offset`, or the end of the text. */
export function afterLine(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

export function lineSplice(text: string, { line, remove, insert }: LineEdit): Splice {
  const skip = (from: number, lines: number): number => {
    let offset = from;
    for (let left = lines; left > 0 && offset < text.length; left--) offset = afterLine(text, offset);
    return offset;
  };
  const start = skip(0, line - 1);
  const eol = lineEndOf(text);
  const opening = start > 0 && text[start - 1] !== '\n' ? eol : '';
  return { start, end: skip(start, remove), text: opening + insert.map((inserted) => inserted + eol).join('') };
}

function indentOf(splice: Splice): number {
  return /^(?:\r?\n)?( *)/.exec(splice.text)?.[1]?.length ?? 0;
}

/** Sorted, without repeats. Of two insertions at one place the deeper comes first, as it ends the inner map. */
export function orderSplices(splices: readonly Splice[]): Splice[] {
  const changing = splices.filter(({ start, end, text }) => end > start || text !== '');
  const startsLine = (splice: Splice): number => Number(splice.text.includes('\n'));
  return uniqueBy(changing, (splice) => JSON.stringify([splice.start, splice.end, splice.text])).sort(
    (a, b) => a.start - b.start || a.end - b.end || startsLine(a) - startsLine(b) || indentOf(b) - indentOf(a),
  );
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = '';
  let position = 0;
  for (const { start, end, text: inserted } of orderSplices(splices)) {
    if (start < position) throw new InputError('cannot make two edits that overlap');
    result += text.slice(position, start) + inserted;
    position = end;
  }
  return result + text.slice(position);
}

/** The same splices, for a text in which everything stands `distance` characters later. */
export function shiftSplices(splices: readonly Splice[], distance: number): Splice[] {
  return splices.map((splice) => ({ ...splice, start: splice.start + distance, end: splice.end + distance }));
}
