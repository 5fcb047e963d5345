// Reads the lines of a template that write one entry.

import { at, type Path } from '../../../base/json.ts';
import type { Place } from '../../../base/origin.ts';
import { BLOCK_OPENERS, type TemplateLine, templateLines } from '../../../gotemplate/actions.ts';
import { namesIn, type Printed } from '../../../gotemplate/printed.ts';
import { actionsOf, type Tag } from '../../../gotemplate/tag.ts';
import { afterLine, columnOf } from '../../../yaml/splice.ts';
import type { Chart } from '../chart.ts';
import { templateOf } from '../templates.ts';

/** An entry of a printed document whose key, or dash, opens a line of a template in the repository. */
export interface WrittenEntry extends Place {
  /** The template's lines from `line` to the entry's end. */
  lines: string[];
  /** The template's lines before it. */
  above: TemplateLine[];
  /** What is before it on its line: spaces, and the dash of a list item whose first key it is. */
  lead: string;
}

/** How many blocks are open after the line; undefined if it ends or turns one that was opened before. */
function depthAfter({ words }: TemplateLine, before: number): number | undefined {
  let depth = before;
  for (const word of words) {
    if (BLOCK_OPENERS.includes(word)) depth++;
    else if (depth === 0 && (word === 'end' || word.startsWith('else'))) return undefined;
    else if (word === 'end') depth--;
  }
  return depth;
}

/** Whether a `with` or `range` that is open after some lines has moved the dot. */
export function movesDot(lines: readonly TemplateLine[]): boolean {
  const open: string[] = [];
  for (const word of lines.flatMap(({ words }) => words)) {
    if (word === 'end') open.pop();
    else if (word === 'else with') open.splice(-1, 1, 'with');
    else if (BLOCK_OPENERS.includes(word)) open.push(word);
  }
  return open.includes('with') || open.includes('range');
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** Where the entry that starts at `column` of the printed text ends. */
function printedEnd(text: string, start: number, column: number, isItem: boolean): number {
  let end = afterLine(text, start);
  for (let next = end; next < text.length; next = afterLine(text, next)) {
    const line = text.slice(next, afterLine(text, next));
    if (/^\s*(?:#|$)/.test(line)) continue;
    const holdsItem = !isItem && indentOf(line) === column && /^ *-\s/.test(line);
    if (indentOf(line) <= column && !holdsItem) break;
    end = afterLine(text, next);
  }
  return end;
}

/** The last line of `label`'s own template that printed a part of the text. Helpers count at their `include`. */
function lastLine(printed: Printed, start: number, end: number, label: Tag): number {
  const depth = actionsOf(label).length;
  let last = label.line;
  for (const { text, tag } of printed.rope.slice(start, end)) {
    const action = actionsOf(tag).at(-depth - 1);
    const line = action ? action.line : tag.line + text.trimEnd().split('\n').length - 1;
    if (text.trim() !== '' && (action ?? tag).template === label.template) last = Math.max(last, line);
  }
  return last;
}

/** Takes in the lines that close blocks left open, and skipped blocks that would have printed more of the entry. */
function wholeLines(
  all: TemplateLine[],
  first: number,
  last: number,
  belongs: (line: string) => boolean,
): string[] | undefined {
  let depth: number | undefined = 0;
  let taken: number | undefined;
  let holdsContent = false;
  for (const [offset, own] of all.slice(first).entries()) {
    const [index, line] = [first + offset, own.text];
    const isContent = !own.continues && !/^\s*(?:\{\{|#|$)/.test(line);
    if (index > last && isContent && !belongs(line)) break;
    depth = depthAfter(own, depth);
    if (depth === undefined) break;
    const padding = /\bn?indent (\d+)/.exec(line)?.[1];
    holdsContent ||= isContent || (padding !== undefined && belongs(`${' '.repeat(Math.min(200, Number(padding)))}-`));
    if (depth > 0 || index < last || all[index + 1]?.continues) continue;
    if (taken === undefined || holdsContent) taken = index + 1;
    holdsContent = false;
  }
  return taken === undefined ? undefined : all.slice(first, taken).map(({ text }) => text);
}

/** Undefined where the entry shares its line with others, comes from values, or is outside the repository. */
export function writtenEntry(chart: Chart, printed: Printed, path: Path): WrittenEntry | undefined {
  const name = path.at(-1);
  const { rope } = printed;
  const { key } = printed.markAt(path);
  const isItem = typeof name === 'number';
  const start = isItem ? rope.text.lastIndexOf('-', key - 1) : key;
  if (name === undefined || start < 0) return undefined;
  const column = columnOf(rope.text, start);
  const label = rope.tagAt(start);
  const found = label.computed || label.constant ? undefined : templateOf(chart, label.template ?? '');
  const opensLine = /^ *(?:- +)?$/.test(rope.text.slice(start - column, start));
  if (!found?.chart.fileSource.isLocal || !opensLine || (isItem && !/^-\s+["']?$/.test(rope.text.slice(start, key))))
    return undefined;
  const all = templateLines(found.chart.files.get(found.file)?.text ?? '');
  const opening = all[label.line - 1]?.text ?? '';
  const lead = (isItem ? /^ *(?=-(?:\s|$))/ : /^ *(?:- +)?/).exec(opening)?.[0];
  const isNamed = isItem || opening.slice(lead?.length).replace(/^["']/, '').startsWith(name);
  if (lead === undefined || !isNamed || isInFlow(printed, path)) return undefined;
  const isList = Array.isArray(at(printed.value, ...path));
  const belongs = (line: string): boolean =>
    indentOf(line) > lead.length || (isList && !isItem && indentOf(line) === lead.length && /^ *-/.test(line));
  const last = lastLine(printed, start, printedEnd(rope.text, start, column, isItem), label);
  const lines = wholeLines(all, label.line - 1, last - 1, belongs);
  const { file, line } = found.chart.home(found.file).trace(label.line);
  return lines && { file, line, lines, above: all.slice(0, label.line - 1), lead };
}

/** Whether the value at `path` is a map or list in block style. Only those can gain or lose one line. */
export function isBlock(printed: Printed, path: Path): boolean {
  const opening = printed.rope.text[path.length ? printed.markAt(path).value : printed.markAt([]).key];
  return namesIn(at(printed.value, ...path)).length > 0 && opening !== '{' && opening !== '[';
}

function isInFlow(printed: Printed, path: Path): boolean {
  return path.some((_, depth) => !isBlock(printed, path.slice(0, depth)));
}
