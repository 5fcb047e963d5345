export type Matcher = (text: string) => boolean;
export declare function globMatcher(pattern: string): Matcher;
/** Matches a path that a pattern names, or that lies in a folder that one names. Patterns start at the root. */
export declare function pathMatcher(patterns: readonly string[]): Matcher;
