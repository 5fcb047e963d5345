// Text whose pieces know their sources.

import { spend, spendOnText } from './budget.ts';
import { type Tag, UNWRITTEN } from './tag.ts';

/** A run of text with one source. The tag is that of its first line. */
export interface Piece {
  text: string;
  tag: Tag;
}

const LINE_FEED = 10;

export function joined(pieces: readonly Piece[]): string {
  spend(pieces.length);
  spendOnText(pieces.reduce((length, { text }) => length + text.length, 0));
  let whole = '';
  for (const { text } of pieces) whole += text;
  return whole;
}

/** Text that can say where each of its characters was written. */
export class Rope {
  readonly text: string;
  private readonly starts: number[] = [];
  /** Readers move forward, so counting lines goes on from the last answer. */
  private cursor = { index: 0, offset: 0, lines: 0 };

  constructor(readonly pieces: readonly Piece[]) {
    this.text = joined(pieces);
    let start = 0;
    for (const { text } of pieces) {
      this.starts.push(start);
      start += text.length;
    }
  }

  private indexAt(offset: number): number {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  tagAt(offset: number): Tag {
    const index = this.indexAt(offset);
    const tag = this.pieces[index]?.tag ?? UNWRITTEN;
    if (tag.computed || tag.constant) return tag;
    if (this.cursor.index !== index || this.cursor.offset > offset) {
      this.cursor = { index, offset: this.starts[index] ?? 0, lines: 0 };
    }
    const { cursor, text } = this;
    spendOnText(offset - cursor.offset);
    for (; cursor.offset < offset; cursor.offset++) if (text.charCodeAt(cursor.offset) === LINE_FEED) cursor.lines++;
    return cursor.lines ? { ...tag, line: tag.line + cursor.lines } : tag;
  }

  slice(start: number, end: number): Piece[] {
    const pieces: Piece[] = [];
    for (let index = this.indexAt(start), from = start; from < end && index < this.pieces.length; index++) {
      const to = Math.min(end, this.starts[index + 1] ?? end);
      if (to > from) pieces.push({ text: this.text.slice(from, to), tag: this.tagAt(from) });
      from = to;
    }
    return pieces;
  }
}
