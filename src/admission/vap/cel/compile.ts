// Compiles an expression, after respelling what the CEL library takes differently from Kubernetes.

import type { ParseResult } from '@marcbachmann/cel-js';
import { lazy, remember } from '../../../base/collections.ts';
import { createEnvironment, MATCHES } from './library.ts';

const STRING_OR_COMMENT =
  /\b[bB]?[rR][bB]?(?:""".*?"""|'''.*?'''|"[^"]*"|'[^']*')|""".*?"""|'''.*?'''|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\/[^\n]*/gs;

const environment = lazy(createEnvironment);
const programs = new Map<string, ParseResult>();

/** The same length, with nothing in it that could be taken for code. */
export function codeOf(source: string): string {
  return source.replace(STRING_OR_COMMENT, (text) => ' '.repeat(text.length));
}

export function literalsOf(source: string): string[] {
  return (source.match(STRING_OR_COMMENT) ?? []).flatMap((text) => (/^["']/.test(text) ? text.slice(1, -1) : []));
}

export function usesAuthorizer(source: string): boolean {
  return /(?<![.\w])authorizer\b/.test(codeOf(source));
}

function closingOf(code: string, open: number): number {
  let depth = 0;
  for (let index = open; index < code.length; index++) {
    if (code[index] === '(') depth++;
    if (code[index] === ')' && --depth === 0) return index;
  }
  return code.length;
}

/** The library's `has()` takes only a chain of names, so `has(a[0].b)` becomes `(a[0]).?b.hasValue()`. */
function respelt(source: string): string {
  let text = source;
  // From the last, so that the positions of the others stay valid.
  for (const { index, 0: call, 1: name } of [...codeOf(source).matchAll(/\b(matches|has)\s*\(/g)].reverse()) {
    const [before, open] = [text.slice(0, index), index + call.length];
    if (name === 'matches') {
      text = `${before}${MATCHES}(${text.slice(open)}`;
      continue;
    }
    const code = codeOf(text);
    const close = closingOf(code, open - 1);
    const [, parent, field] = /^(.*[[(].*)\.\s*(\w+)\s*$/s.exec(code.slice(open, close)) ?? [];
    if (parent)
      text = `${before}(${text.slice(open, open + parent.length)}).?${field}.hasValue()${text.slice(close + 1)}`;
  }
  return text;
}

/** Throws for an expression that the library cannot parse or type. */
export function compile(source: string): ParseResult {
  return remember(programs, source, () => {
    const program = environment().parse(respelt(source));
    const { error } = program.check();
    if (error) throw error;
    return program;
  });
}
