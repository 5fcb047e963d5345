// Takes away the conditions of a template that some edits leave with nothing to print.

import type { LineEdit } from '../base/origin.ts';
import { actionsIn } from '../gotemplate/actions.ts';

interface Control {
  index: number;
  word: string;
  rest: string;
}

/** Undefined unless the line is a control action and nothing else. */
function controlOn(line: string, index: number): Control | undefined {
  const [action] = actionsIn(line);
  if (!action || line.slice(action.open, action.close) !== line.trim()) return undefined;
  const [word, ...rest] = action.tokens;
  const last = rest.at(-1);
  return word && ['if', 'with', 'range', 'else', 'end'].includes(word.text)
    ? { index, word: word.text, rest: last ? line.slice(rest[0]?.offset, last.offset + last.text.length) : '' }
    : undefined;
}

/** The edits, and one more for each `if`, `with`, `range` or `else` that they empty. */
export function withoutEmptyBlocks(text: string, edits: readonly LineEdit[]): LineEdit[] {
  const [first] = edits;
  if (!first || !edits.some(({ remove, insert }) => remove > 0 && insert.length === 0)) return [...edits];
  const lines = text.split(/\r?\n/);
  const removed = new Set(
    edits.flatMap(({ line, remove }) => Array.from({ length: remove }, (_, index) => line - 1 + index)),
  );
  const filled = new Set(edits.flatMap(({ line, insert }) => (insert.length > 0 ? line - 1 : [])));
  const rewritten = new Map<number, string>();
  const gone = new Set(removed);
  /** The nearest line that stays, other than blank lines and comments, if it is a control action and nothing else. */
  const neighbour = (from: number, step: number): Control | undefined => {
    for (let index = from; index >= 0 && index < lines.length; index += step) {
      const line = rewritten.get(index) ?? lines[index] ?? '';
      if (filled.has(step > 0 ? index : index + 1)) return undefined;
      if (gone.has(index) || /^\s*(?:#|$)/.test(line)) continue;
      return controlOn(line, index);
    }
    return undefined;
  };
  const drop = (from: number, to: number): void => {
    for (let index = from; index <= to; index++) gone.add(index);
  };
  const tidy = (index: number): boolean => {
    const above = neighbour(index, -1);
    const below = neighbour(index, 1);
    if (!above || !below || above.word === 'end') return false;
    if (below.word === 'end') drop(above.index, above.word === 'else' ? below.index - 1 : below.index);
    else if (below.word === 'else' && below.rest === '' && above.word !== 'else' && !above.rest.includes(':=')) {
      const condition = /\s/.test(above.rest) ? `(${above.rest})` : above.rest;
      rewritten.set(
        below.index,
        (lines[below.index] ?? '').replace('else', () => `if not ${condition}`),
      );
      drop(above.index, below.index - 1);
    } else return false;
    return true;
  };
  for (const index of removed) while (tidy(index));
  const more = [...new Set([...gone, ...rewritten.keys()])].filter((index) => !removed.has(index));
  return [
    ...edits,
    ...more.map((index) => ({
      file: first.file,
      line: index + 1,
      remove: 1,
      insert: gone.has(index) ? [] : [rewritten.get(index) ?? ''],
    })),
  ];
}
