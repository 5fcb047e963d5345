// Prints values as YAML and JSON, keeping where each part came from.

import { resolvePlain } from '../yaml/scalars.ts';
import { spend, spendOnText } from './budget.ts';
import { indented, piecesOf, quoted } from './print.ts';
import type { Piece } from './rope.ts';
import type { Tag } from './tag.ts';
import { Dict, isTruthy, OPAQUE, type Value, withCauses } from './value.ts';

const NOT_PLAIN = /^[\s,[\]{}#&*!|>'"%@`]|^[-?:](?:\s|$)|^---|^\.\.\.|:(?:\s|$)|\s#|\s$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what YAML must escape
const NEEDS_ESCAPES = /[\x00-\x08\x0b-\x1f]| \n|^[ \t\n].*\n|^\n/;

/** Quotes as Go's YAML does, since `tpl` must still find the actions in the result. */
function yamlString(text: string, pieces: readonly Piece[], tag: Tag, column: number): Piece[] {
  spendOnText(text.length);
  if (NEEDS_ESCAPES.test(text) || resolvePlain(text, 'kubectl') !== text) return quoted(pieces, tag);
  if (text.includes('\n')) {
    const chomping = text.endsWith('\n\n') ? '+' : text.endsWith('\n') ? '' : '-';
    const last = pieces.findLastIndex((piece) => piece.text !== '');
    const body = pieces.map((one, index) => (index === last ? { ...one, text: one.text.replace(/\n$/, '') } : one));
    return indented([{ text: `|${chomping}\n`, tag: { ...tag, computed: true } }, ...body], Math.max(2, column));
  }
  if (!NOT_PLAIN.test(text)) return [...pieces];
  const mark = { text: "'", tag };
  return [mark, ...pieces.map((piece) => ({ ...piece, text: piece.text.replaceAll("'", "''") })), mark];
}

function ownPieces(value: Value): readonly Piece[] {
  const { data, tag, causes } = value;
  const whole = data === null || data === OPAQUE ? 'null' : typeof data === 'number' ? String(data) : undefined;
  const pieces = whole === undefined ? piecesOf(value) : [{ text: whole, tag }];
  return causes ? pieces.map((piece) => ({ ...piece, tag: withCauses(piece.tag, value) })) : pieces;
}

function labelOf(value: Value): Tag {
  return withCauses(value.label ?? value.tag, value);
}

function writeYaml(value: Value, column: number, output: Piece[]): void {
  const { data, tag } = value;
  const add = (text: string, own = tag): number => output.push({ text, tag: own });
  const lineAt = (at: number): number => add(`\n${' '.repeat(at)}`, { ...tag, computed: true });
  spend(1 + column / 64);
  if (typeof data !== 'object' || data === null) {
    const pieces = ownPieces(value);
    for (const piece of typeof data === 'string' ? yamlString(data, pieces, tag, column) : pieces) output.push(piece);
  } else if (!isTruthy(value)) add(data instanceof Dict ? '{}' : '[]');
  else if (data instanceof Dict) {
    for (const [index, [name, item]] of data.sorted().entries()) {
      const label = labelOf(item);
      if (index > 0) lineAt(column);
      output.push(...yamlString(name, [{ text: name, tag: label }], label, column));
      const opensBlock = typeof item.data === 'object' && isTruthy(item);
      const inner = Array.isArray(item.data) ? column : column + 2;
      add(opensBlock ? ':' : ': ', label);
      if (opensBlock) lineAt(inner);
      writeYaml(item, inner, output);
    }
  } else {
    for (const [index, item] of data.entries()) {
      if (index > 0) lineAt(column);
      add('- ', item.tag);
      writeYaml(item, column + 2, output);
    }
  }
}

export function yamlPieces(value: Value): Piece[] {
  const output: Piece[] = [];
  writeYaml(value, 0, output);
  return output;
}

export function jsonPieces(value: Value, output: Piece[] = []): Piece[] {
  const { data, tag } = value;
  spend();
  if (typeof data !== 'object' || data === null) {
    for (const piece of typeof data === 'string' ? quoted(ownPieces(value), tag) : ownPieces(value)) output.push(piece);
    return output;
  }
  const isMap = data instanceof Dict;
  output.push({ text: isMap ? '{' : '[', tag });
  for (const [index, [name, item]] of (isMap ? data.sorted() : [...data.entries()]).entries()) {
    if (index > 0) output.push({ text: ',', tag });
    if (isMap) output.push({ text: `${JSON.stringify(name)}:`, tag: labelOf(item) });
    jsonPieces(item, output);
  }
  output.push({ text: isMap ? '}' : ']', tag });
  return output;
}
