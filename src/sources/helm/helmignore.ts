// Decides which files helm leaves out of a chart's folder. The rules only look like git's.

import { remember } from '../../base/collections.ts';
import { goGlobMatcher, type Matcher } from '../../tree/globs.ts';
import { nameOf } from '../../tree/paths.ts';

const ALWAYS = /^templates\/\.[^/]+\/?$/;

function ruleOf(line: string): Matcher {
  const [, negated, pattern = '', folderOnly] = /^(!?)(.*?)(\/?)$/.exec(line) ?? [];
  const matches = goGlobMatcher(pattern.replace(/^\//, ''));
  return (entry) => {
    const path = entry.replace(/\/$/, '');
    const isMatch = (!folderOnly || path !== entry) && matches(pattern.includes('/') ? path : nameOf(path));
    // `!` brings nothing back: it leaves out whatever does not match.
    return isMatch !== Boolean(negated);
  };
}

// Most charts have the same file, which `helm create` wrote.
const rules = new Map<string, Matcher>();

/** Takes a path within the chart, with a trailing slash for a folder. */
export function helmIgnore(text = ''): Matcher {
  const lines = text.split('\n').map((line) => line.trim());
  const own = lines
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => remember(rules, line, () => ruleOf(line)));
  return (entry) => ALWAYS.test(entry) || own.some((rule) => rule(entry));
}
