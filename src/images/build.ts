// What a repository says about how an image is built, whichever tool says it.

import { isObject, type Json, listAt } from '../base/json.ts';
import { joinPath } from '../tree/paths.ts';

export interface Build {
  /** The names that the image gets, with or without a tag. */
  images: string[];
  /** From the repository's root. */
  dockerfile: string;
  target?: string;
  args: Record<string, string>;
}

/** Stands for text that only the build's environment knows. */
export const UNKNOWN = '*';

export function textOf(value: Json | undefined): string | undefined {
  return value === undefined || typeof value === 'object' ? undefined : `${value}`;
}

/** From a map, or a list of `NAME=VALUE`. One without a value takes it from the environment. */
export function argsOf(written: Json | undefined, fill = (text: string): string => text): Build['args'] {
  const pairs = isObject(written)
    ? Object.entries(written).map(([name, value]) => [name, textOf(value)])
    : listAt(written).map((item) => /^([^=]*)(?:=(.*))?$/s.exec(`${item}`.trim())?.slice(1) ?? []);
  return Object.fromEntries(pairs.map(([name = '', value]) => [name, value === undefined ? UNKNOWN : fill(value)]));
}

export function dockerfileIn(folder: string, context = '.', name = 'Dockerfile'): string {
  return joinPath(folder, context || '.', name || 'Dockerfile');
}

const VARIABLE = /\$(?:(\w+)|\{(\w+)(?:(:?)([-+?])([^{}]*))?\})/g;

/** Fills in `$NAME`, `${NAME:-default}` and `${NAME:+other}`, as Docker, Compose and shells do. */
export function expand(text: string, lookUp: (name: string) => string | undefined, unset = UNKNOWN): string {
  const fill = (_: string, bare?: string, braced?: string, colon?: string, sign?: string, word = ''): string => {
    const value = lookUp(bare ?? braced ?? '');
    const isSet = value !== undefined && (value !== '' || !colon);
    if (value === UNKNOWN) return UNKNOWN;
    if (sign === '+') return isSet ? word : '';
    return isSet ? value : sign === '-' ? word : (value ?? unset);
  };
  // Each pass fills the innermost of nested defaults.
  return text
    .replace(VARIABLE, fill)
    .replace(VARIABLE, fill)
    .replace(/\$(?:\{[^}]*\}|\([^)]*\))/g, UNKNOWN)
    .slice(0, 1000);
}
