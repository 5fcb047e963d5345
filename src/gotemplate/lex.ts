// Splits a template into text and actions.

import { spend } from './budget.ts';
import { TemplateSyntaxError } from './syntax.ts';

export interface Token {
  text: string;
  offset: number;
}

export interface Action {
  /** Where its braces start, and where they end. */
  open: number;
  close: number;
  /** Empty for a comment, and at the end of the template. */
  tokens: Token[];
}

/** Text, without the space that trim markers remove, and the action that follows it. */
export interface Section extends Action {
  start: number;
  end: number;
}

const NAME = '[\\w\\u0080-\\uffff]';
const TOKEN = new RegExp(
  [
    '[ \\t\\r\\n]-\\}\\}|\\}\\}|[ \\t\\r\\n]',
    '"(?:[^"\\\\\\n]|\\\\.)*"|`[^`]*`|\'(?:[^\'\\\\\\n]|\\\\.)+\'',
    // Go needs no space in `with.Values.x`.
    '(?:if|with|range)(?=\\.)',
    '[-+]?\\.?\\d(?:[eE][-+]|[\\w.])*',
    `:=|[=|(,]|(?:\\)|\\$${NAME}*|\\.?${NAME}+)(?:\\.${NAME}+)*|\\.`,
  ].join('|'),
  'y',
);

function isSpace(character: string | undefined): boolean {
  return character === ' ' || character === '\n' || character === '\t' || character === '\r';
}

/** Reads the action whose content starts at `from`. Returns where its braces end. */
function readAction(text: string, from: number, tokens: Token[]): number {
  let offset = from;
  if (text.startsWith('/*', offset)) {
    offset = text.indexOf('*/', offset + 2) + 2;
    if (offset < from) throw new TemplateSyntaxError('a comment is never closed');
  }
  for (;;) {
    TOKEN.lastIndex = offset;
    const token = TOKEN.exec(text)?.[0];
    if (token === undefined) throw new TemplateSyntaxError('an action is never closed, or holds a stray character');
    if (token === '}}' || (isSpace(token[0]) && token.length > 1)) return offset + token.length;
    if (!isSpace(token[0])) tokens.push({ text: token, offset });
    offset += token.length;
  }
}

export function lex(text: string): Section[] {
  const sections: Section[] = [];
  let start = 0;
  for (let open = text.indexOf('{{'); open >= 0; open = text.indexOf('{{', start)) {
    const trims = text[open + 2] === '-' && isSpace(text[open + 3]);
    const tokens: Token[] = [];
    const close = readAction(text, open + (trims ? 4 : 2), tokens);
    let end = open;
    while (trims && end > start && isSpace(text[end - 1])) end--;
    spend(1 + tokens.length);
    sections.push({ start, end, open, close, tokens });
    start = close;
    while (text[close - 3] === '-' && isSpace(text[close - 4]) && isSpace(text[start])) start++;
  }
  sections.push({ start, end: text.length, open: text.length, close: text.length, tokens: [] });
  return sections;
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** The value of a Go string or character literal. */
export function unquote(literal: string): string {
  const inner = literal.slice(1, -1);
  if (literal[0] === '`') return inner.replaceAll('\r', '');
  return inner.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|[0-7]{3}|.)/g, (_, code: string) => {
    if (code.length === 1) return ESCAPES[code] ?? code;
    return String.fromCodePoint(/^\d/.test(code) ? Number.parseInt(code, 8) : Number.parseInt(code.slice(1), 16));
  });
}
