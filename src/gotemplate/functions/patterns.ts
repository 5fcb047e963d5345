// Sprig's regular expressions, under a time limit.

import { type Context, createContext, Script } from 'node:vm';
import { lazy, remember } from '../../base/collections.ts';
import { escapeRegExp } from '../../base/words.ts';
import { Exhausted, spend, spendOnText } from '../budget.ts';
import { textOf } from '../print.ts';
import { computed, NIL } from '../value.ts';
import { type Functions, integerOf, onText, type TemplateFunction } from './call.ts';

const MAX_MILLISECONDS = 1000;
const STEPS_PER_MATCH = 200;
const STEPS_PER_MILLISECOND = 1000;
const timer = lazy((): [Script, Context] => [new Script('work()'), createContext({})]);

/** Go's patterns match in linear time and JavaScript's need not, so a chart's own run under a time limit. */
export function inLimitedTime<T>(work: () => T): T {
  const [script, context] = timer();
  const started = performance.now();
  context.work = work;
  let result: T;
  try {
    result = script.runInContext(context, { timeout: MAX_MILLISECONDS });
  } catch (error) {
    const timedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw timedOut ? new Exhausted('a pattern takes too long to match') : error;
  }
  // Short waits are the machine's noise, and must not decide where an evaluation ends.
  const slowness = Math.max(0, performance.now() - started - 20);
  spend(STEPS_PER_MATCH + slowness * STEPS_PER_MILLISECOND);
  return result;
}

const CLASSES: Record<string, string> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  digit: '0-9',
  lower: 'a-z',
  upper: 'A-Z',
  space: '\\s',
  word: '\\w',
  xdigit: '0-9a-fA-F',
};

function compile(pattern: string): RegExp {
  const [opening = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern
    .slice(opening.length)
    .replaceAll('(?P<', '(?<')
    .replace(/\[:(\w+):\]/g, (whole, name: string) => CLASSES[name] ?? whole)
    .replace(/\\./g, (escaped) => (escaped === '\\A' ? '^' : escaped === '\\z' ? '$' : escaped));
  return new RegExp(source, `g${flags}`);
}

// The time limit costs more than most matches, and helpers match the same names again and again.
const recent = new Map<string, RegExpExecArray[]>();
const MAX_REMEMBERED = 1000;
const LONGEST_REMEMBERED = 1000;

function matches(pattern: string, text: string): RegExpExecArray[] {
  const match = (): RegExpExecArray[] => inLimitedTime(() => [...text.matchAll(compile(pattern))]);
  if (recent.size > MAX_REMEMBERED) recent.clear();
  const found = text.length > LONGEST_REMEMBERED ? match() : remember(recent, `${pattern}\0${text}`, match);
  spend(found.length);
  // Go ignores an empty match that touches the one before it.
  const endOf = (match: RegExpExecArray | undefined): number => (match ? match.index + match[0].length : -1);
  return found.filter((match, index) => match[0] !== '' || match.index !== endOf(found[index - 1]));
}

/** The texts in which one of Go's regular expressions finds a match. */
export function matchingTexts(pattern: string, texts: readonly string[]): string[] {
  const expression = compile(pattern);
  return inLimitedTime(() => texts.filter((text) => text.search(expression) >= 0));
}

/** The text before each match, and after the last. */
function gaps(text: string, found: RegExpExecArray[]): string[] {
  const starts = [0, ...found.map((match) => match.index + match[0].length)];
  return starts.map((start, index) => text.slice(start, found[index]?.index));
}

function replacing(expands: boolean): TemplateFunction {
  return onText((pattern = '', text = '', replacement = '') => {
    const found = matches(pattern, text);
    const expanded = found.map((match) => {
      spendOnText(replacement.length * Math.max(1, match[0].length));
      const group = (_: string, braced?: string, bare?: string): string =>
        match[Number(braced ?? bare)] ?? match.groups?.[braced ?? bare ?? ''] ?? '';
      return expands ? replacement.replace(/\$(?:\{(\w+)\}|(\w+))/g, group) : replacement;
    });
    return gaps(text, found)
      .map((gap, index) => gap + (expanded[index] ?? ''))
      .join('');
  });
}

function finding(work: (text: string, found: RegExpExecArray[], most: number) => string[]): TemplateFunction {
  return ([pattern = NIL, subject = NIL, count], { tag }) => {
    const most = integerOf(count) < 0 ? Infinity : integerOf(count);
    const texts = work(textOf(subject), matches(textOf(pattern), textOf(subject)), most);
    return { data: texts.map((text) => computed(text, [subject], tag)), tag };
  };
}

export const PATTERNS: Functions = {
  regexMatch: onText((pattern = '', text = '') => matches(pattern, text).length > 0),
  regexFind: onText((pattern = '', text = '') => matches(pattern, text)[0]?.[0] ?? ''),
  regexFindAll: finding((_, found, most) => found.slice(0, most).map(([text]) => text)),
  regexSplit: finding((text, found, most) => gaps(text, found.slice(0, most - 1))),
  regexReplaceAll: replacing(true),
  regexReplaceAllLiteral: replacing(false),
  regexQuoteMeta: onText((text = '') => escapeRegExp(text)),
};
