// Decides what an ApplicationSet's Go templates have beyond Sprig.

import { InputError } from '../../base/errors.ts';
import { deriving, onText } from '../../gotemplate/functions/call.ts';
import { textOf } from '../../gotemplate/print.ts';
import { NIL, type Value } from '../../gotemplate/value.ts';
import type { Dialect } from '../gitops/templates/interpreter.ts';

const MAX_NAME = 253;
const SLUG_LENGTH = 50;

/** Argo CD's `normalize`: a DNS name. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9.-]/g, '-')
    .slice(0, MAX_NAME)
    .replace(/^[-.]+|[-.]+$/g, '');
}

/** A name cut to `most` characters, at a word's end if that is wanted. */
export function slugOf(name: string, most: number, atWord = true): string {
  const slug = normalized(name).replace(/[-.]+/g, '-');
  if (slug.length <= most) return slug;
  const wordEnd = atWord ? slug.lastIndexOf('-', most) : -1;
  return slug.slice(0, wordEnd < 0 ? most : wordEnd);
}

/** Takes the greatest length, then whether to cut at a word's end, then the name; only the name is required. */
function slugified(args: Value[]): string {
  const [length, atWord] = args.slice(0, -1).map(({ data }) => data);
  return slugOf(textOf(args.at(-1) ?? NIL), typeof length === 'number' ? length : SLUG_LENGTH, atWord !== false);
}

const LENIENT: Dialect = {
  lacks: ['include', 'tpl', 'lookup', 'required', 'env', 'expandenv', 'getHostByName'],
  functions: {
    normalize: onText((name = '') => normalized(name)),
    slugify: deriving((...args) => slugified(args)),
  },
};

const STRICT: Dialect = {
  ...LENIENT,
  missingKey(name) {
    throw new InputError(`the template uses ${name}, which the generator does not give (missingkey=error)`);
  },
};

export const DIALECTS = { go: LENIENT, strict: STRICT };
