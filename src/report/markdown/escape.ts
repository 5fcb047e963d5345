// Keeps repository text from acting as Markdown or HTML.

import { listed, shortened } from '../../base/words.ts';

// Names, paths and messages come from the scanned repository. They reach Markdown through this file only.

const MAX_PROSE = 1200;
const MAX_CODE = 300;
/** Control characters but tab and line feed, halves of surrogate pairs, and whatever reorders text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\p{Cs}\p{Bidi_Control}]/gu;
/** GitHub finds mentions, references, addresses and emoji after it undoes escapes. Only code is left alone. */
const ACTIVE_WORD = /@|#\d|gh-\d|:\/\/|www\.|:[\w+-]+:/i;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '`': '&#96;', '|': '&#124;' };

function oneLine(text: string, most: number): string {
  return shortened(text.replace(/\s+/g, ' ').trim(), most).replace(UNPRINTABLE, '\uFFFD');
}

function backticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

function escaped(text: string): string {
  // An underscore between letters emphasises nothing, and rule ids read better without a backslash.
  const special = /[&<>`|\\*[\]~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi;
  return text.replace(special, (character) => ENTITIES[character] ?? `\\${character}`);
}

export function code(text: string): string {
  const content = oneLine(text, MAX_CODE) || ' ';
  const ticks = backticksAround(content, 1);
  return content.includes('`') ? `${ticks} ${content} ${ticks}` : `${ticks}${content}${ticks}`;
}

function word(text: string): string {
  if (!ACTIVE_WORD.test(text)) return escaped(text);
  const [, before = '', core = '', after = ''] = /^(["(]*)(.*?)([").,;]*)$/.exec(text) ?? [];
  return before + code(core) + after;
}

/** One line of inert text. What the text itself puts between backticks stays code. */
export function prose(text: string): string {
  return oneLine(text, MAX_PROSE)
    .replace(/(?<!\S)`([^`]+)`([.,;:]?)(?!\S)|\S+/g, (all, quoted?: string, stop?: string) =>
      quoted ? code(quoted) + stop : word(all),
    )
    .replace(/^[-+=]|(?<=^\d+)[.)](?= |$)/, '\\$&');
}

/** Prose that begins and ends as a sentence does, unless its first word is a name. */
export function sentence(text: string): string {
  const capitalised = text.trim().replace(/^[a-z]+(?= )/, (first) => first.charAt(0).toUpperCase() + first.slice(1));
  return prose(/[.!?]$/.test(capitalised) ? capitalised : `${capitalised}.`);
}

export function link(label: string, url: string): string {
  const target = url.replace(
    /[\s()<>|\\`]/g,
    (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
  return `[${escaped(oneLine(label, MAX_CODE))}](${target})`;
}

/** Must stand at the start of a line, outside any list or quote. */
export function fenced(language: string, text: string): string {
  const content = text.replace(/\r\n/g, '\n').replace(UNPRINTABLE, '\uFFFD');
  const ticks = backticksAround(content, 3);
  return `${ticks}${language}\n${content}${content === '' || content.endsWith('\n') ? '' : '\n'}${ticks}`;
}

/** A bar ends a cell even inside code, and parsers disagree on how it is escaped there. */
export function row(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '¦')).join(' | ')} |`;
}

export function tableHead(cells: readonly string[]): string {
  return `${row(cells)}\n${row(cells.map(() => '---'))}`;
}

/** For the label of a fold, where Markdown is not read. */
export function html(text: string, most: number): string {
  const entities = (part: string): string => part.replace(/[&<>`|]/g, (character) => ENTITIES[character] ?? '');
  return oneLine(text, most).replace(/\S+/g, (one) =>
    ACTIVE_WORD.test(one) ? `<code>${entities(one)}</code>` : entities(one),
  );
}

export function codeList(names: readonly string[], most?: number): string {
  return listed(names.map(code), most);
}
