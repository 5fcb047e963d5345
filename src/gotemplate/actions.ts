// Says where a template's actions are, for those who edit its text or go by its lines.

import { lineCounter } from '../yaml/split.ts';
import { type Action, lex } from './lex.ts';
import { TemplateSyntaxError } from './syntax.ts';

/** The keywords that an `end` closes. */
export const BLOCK_OPENERS = ['if', 'with', 'range', 'define', 'block'];

export interface TemplateLine {
  text: string;
  /** The first word of each action that opens on it, such as `if` or `end`; or two, as in `else with`. */
  words: string[];
  /** It starts within an action, or a comment, that an earlier line opened. */
  continues: boolean;
}

/** Comments too, which have no tokens. None for a text that is no template. */
export function actionsIn(text: string): Action[] {
  try {
    return lex(text).slice(0, -1);
  } catch (error) {
    if (error instanceof TemplateSyntaxError) return [];
    throw error;
  }
}

export function templateLines(text: string): TemplateLine[] {
  const lines = text.split(/\r?\n/).map((line): TemplateLine => ({ text: line, words: [], continues: false }));
  const linesBefore = lineCounter(text);
  for (const { open, close, tokens } of actionsIn(text)) {
    const [first, ...rest] = lines.slice(linesBefore(open), linesBefore(close) + 1);
    const [word, next] = tokens.map((token) => token.text);
    if (word) first?.words.push(word === 'else' && next ? `else ${next}` : word);
    for (const line of rest) line.continues = true;
  }
  return lines;
}
