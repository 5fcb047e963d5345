import { globMatcher, type Matcher } from '../../tree/globs.ts';

const NO_SLASH = '\u0001';

/** For `include`, `exclude` and the git generator's `files`, where a star also crosses folders. */
export function crossingMatcher(pattern: string): Matcher {
  const matches = globMatcher(pattern.replaceAll('/', NO_SLASH).replace(/\*+/g, '*'));
  return (path) => matches(path.replaceAll('/', NO_SLASH));
}

/** For the git generator's `directories`, where not even two stars do. */
export function folderMatcher(pattern: string): Matcher {
  return globMatcher(pattern.replace(/\*+/g, '*'));
}
