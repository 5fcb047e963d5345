import picomatch from 'picomatch';
import { ancestorsOf, normalizePath } from './paths.ts';

export type Matcher = (text: string) => boolean;

export function globMatcher(pattern: string): Matcher {
  return picomatch(pattern, { dot: true, noextglob: true, nonegate: true });
}

/** Matches a path that a pattern names, or that lies in a folder that one names. Patterns start at the root. */
export function pathMatcher(patterns: readonly string[]): Matcher {
  if (patterns.length === 0) return () => false;
  const literals = patterns.map((pattern) => normalizePath(pattern).replace(/^\/+/, '').normalize() || '.');
  const matchers = literals.map(globMatcher);
  return (path) =>
    [path.normalize(), ...ancestorsOf(path.normalize())].some(
      (candidate) => literals.includes(candidate) || (candidate !== '.' && matchers.some((match) => match(candidate))),
    );
}
