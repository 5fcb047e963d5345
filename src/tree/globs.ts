// Matches globs, podgate's own and those of deployers.

import picomatch from 'picomatch';
import { ancestorsOf, folderOf, normalizePath } from './paths.ts';

export type Matcher = (text: string) => boolean;

export const MATCHES_NOTHING: Matcher = () => false;

export function globMatcher(pattern: string): Matcher {
  return picomatch(pattern, { dot: true, noextglob: true, nonegate: true });
}

/** What a deployer's glob syntax has beyond `*`, `?`, `[a-z]` and `\`. */
export interface GlobSyntax {
  /** `{a,b}`, which may hold one entry. */
  braces?: boolean;
  /** `[!a]`, beside `[^a]`. */
  bang?: boolean;
  /** What a star crosses folders with: `**` as a whole segment, or any wildcard at all. */
  crossing?: 'two-stars' | 'always';
}

const NO_SLASH = '\u0001';

/** With no options, Go's `path.Match`. What only picomatch gives a meaning, such as parentheses, is plain text. */
export function goGlobMatcher(pattern: string, { braces, bang, crossing }: GlobSyntax = {}): Matcher {
  const flat = (text: string): string => (crossing === 'always' ? text.replaceAll('/', NO_SLASH) : text);
  const listed = braces ? pattern.replace(/(?<!\\)\{([^{},]*)\}/g, '$1') : pattern;
  const translated = flat(listed).replace(/\\.|\[(?:\\.|[^\]])+\]|\*+|\.\.|[()|+@!"${}]/g, (token) => {
    if (token.startsWith('*')) return crossing === 'two-stars' ? token : '*';
    if (token.startsWith('[')) return token.replace(/^\[!/, bang ? '[^' : '[\\!');
    if (token === '..') return '\\.\\.';
    return token.startsWith('\\') || (braces && '{}'.includes(token)) ? token : `\\${token}`;
  });
  if (translated === '') return (text) => text === '';
  const matches = picomatch(translated, {
    dot: true,
    noextglob: true,
    nonegate: true,
    literalBrackets: false,
    fastpaths: false,
  });
  return (text) => matches(flat(text));
}

/** The folder that holds all that a glob can match. */
export function fixedFolderOf(pattern: string): string {
  return folderOf(`${pattern.replace(/[*?[{\\].*/s, '')}x`);
}

export function pathPattern(written: string): string {
  return normalizePath(written).replace(/^\/+/, '').normalize() || '.';
}

/** Matches a path that a pattern names, or that lies in a folder that one names. Patterns start at the root. */
export function pathMatcher(patterns: readonly string[]): Matcher {
  if (patterns.length === 0) return MATCHES_NOTHING;
  const literals = patterns.map(pathPattern);
  const matchers = literals.map(globMatcher);
  return (path) =>
    [path.normalize(), ...ancestorsOf(path.normalize())].some(
      (candidate) => literals.includes(candidate) || (candidate !== '.' && matchers.some((match) => match(candidate))),
    );
}
