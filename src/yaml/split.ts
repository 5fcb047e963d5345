// Splits a stream into documents.

/** One document's text, and where it starts in its stream. */
export interface Chunk {
  index: number;
  offset: number;
  line: number;
  text: string;
  /** Text after a `...` marker, which Kubernetes' clients drop without a word. */
  lost?: string;
}

export function countLines(text: string, from = 0, to = text.length): number {
  let count = 0;
  for (let found = text.indexOf('\n', from); found !== -1 && found < to; found = text.indexOf('\n', found + 1)) count++;
  return count;
}

/** Counts the lines before any offset by bisection, for a text that is asked about many times. */
export function lineCounter(text: string): (offset: number) => number {
  const ends = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  return (offset) => {
    let low = 0;
    let high = ends.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}

/** Where each top-level `{...}` starts, if the text is nothing but a run of them. */
function jsonObjectStarts(text: string): number[] {
  const starts: number[] = [];
  let depth = 0;
  let quoted = false;
  for (let position = 0; position < text.length; position++) {
    const character = text.charAt(position);
    if (quoted) {
      if (character === '\\') position++;
      else if (character === '"') quoted = false;
    } else if (character === '{') {
      if (depth++ === 0) starts.push(position);
    } else if (depth === 0) {
      if (character.trim()) return [0];
    } else if (character === '}') depth--;
    else if (character === '"') quoted = true;
  }
  return [0, ...starts.slice(1)];
}

/** Splits at `---` lines before parsing, as kubectl does, so that one broken document spares the others. */
export function splitDocuments(stream: string): Chunk[] {
  const chunks: Chunk[] = [];
  let line = 1;
  let counted = 0;
  const add = (start: number, written: string): void => {
    // Files that were saved on Windows and then joined each keep their byte order mark.
    const skipped = /^(?:[ \t]*(?:#.*)?\r?\n)?\ufeff/.exec(written.slice(0, 200))?.[0].length ?? 0;
    const offset = start + skipped;
    const text = written.slice(skipped);
    line += countLines(stream.slice(counted, offset));
    counted = offset;
    const end = text.includes('\n...') ? /\n\.\.\.(?=\s|$)/.exec(text) : null;
    const chunk = { index: chunks.length, offset, line, text };
    chunks.push(end ? { ...chunk, text: text.slice(0, end.index + 1), lost: text.slice(end.index + 4) } : chunk);
  };
  const addSection = (start: number, end: number): void => {
    const text = stream.slice(start, end);
    const starts = /^\s*\{\s*"/.test(text) && /\}\s*\{/.test(text) ? jsonObjectStarts(text) : [0];
    for (const [index, from] of starts.entries()) add(start + from, text.slice(from, starts[index + 1]));
  };
  let start = 0;
  for (const separator of stream.matchAll(/(?:^|\n)---(?=[\s#]|$)/g)) {
    const end = separator.index + separator[0].length;
    addSection(start, end - 3);
    start = end;
  }
  addSection(start, stream.length);
  return chunks;
}
