// Reads and merges the values that a user gives.

import { InputError } from '../../base/errors.ts';
import { assign, at, isObject, type Json, type JsonObject, mergeDeep, type Path } from '../../base/json.ts';
import type { Origin, Place } from '../../base/origin.ts';
import type { Blob } from '../../tree/blob.ts';
import type { Sourced, TextHome } from '../../yaml/source.ts';
import { documentsIn, type FileSource } from '../file-source.ts';

/** Values that a user gives a chart: a file, an inline block, or one `--set` assignment. */
export interface ValuesSource {
  value: JsonObject;
  /** Absent for `--set` on the command line, which has no line. */
  origin?: Origin;
  /** The original text, which helm is given in place of `value`. */
  blob?: Blob;
  /**
   * For an assignment, the path that it sets, whose list indices merge into earlier lists. Without helm's own
   * argument it is passed in a file.
   */
  set?: { argument?: string; path: Path };
  /** It belongs to a variant, which only tries the chart out. A fix goes there only if it set the bad value. */
  isTrial?: boolean;
  /** A null written here may never reach helm, so no fix writes one. */
  dropsNulls?: boolean;
  /** It is the chart's values file for OpenShift. Unless that is registered, it is empty and only takes fixes. */
  openshift?: 'registered' | 'unregistered' | 'absent';
}

/** One source for each document, as helm merges them in order. */
export function valuesFromText(home: TextHome, blob: Blob): (ValuesSource & Sourced)[] {
  const documents = documentsIn(home, blob);
  if (documents.length === 0) return [{ value: {}, origin: emptyOrigin(home) }];
  return documents.map(({ value, origin }) => {
    if (!isObject(value)) throw new InputError('a values file must hold a map', origin.locate([]));
    return { value, origin, blob: documents.length === 1 && blob.isUtf8 ? blob : undefined };
  });
}

function emptyOrigin(home: TextHome): Origin {
  return { locate: () => ({ ...home.trace(1), missing: true }), rewrite: (changes) => home.rewrite(0, changes) };
}

export function valuesFromFile(fileSource: FileSource, path: string, namedAt: () => Place): (ValuesSource & Sourced)[] {
  const blob = fileSource.require(path, namedAt);
  fileSource.claim(path);
  return valuesFromText(fileSource.home(path), blob);
}

/** What the user's sources come to, before the chart's defaults. */
export function mergeValues(sources: readonly ValuesSource[]): Json {
  return sources.reduce<Json>(
    (merged, { value, set }) =>
      set ? assign(merged, set.path, at(value, ...set.path) ?? null) : mergeDeep(merged, value),
    {},
  );
}

const MAX_INDEX = 65_536;

/** Splits at each separator that is not escaped or inside `{}`. */
function splitUnescaped(text: string, separator: string): string[] {
  const parts = [''];
  let inList = false;
  for (const [token] of text.matchAll(/\\.|./gs)) {
    if (token === '{' && parts.at(-1)?.endsWith('=')) inList = true;
    else if (token === '}') inList = false;
    if (token === separator && !inList) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, '$1');
}

function typed(text: string, asString: boolean): Json {
  if (text.startsWith('{') && text.endsWith('}')) {
    return splitUnescaped(text.slice(1, -1), ',').map((item) => typed(item, asString));
  }
  const word = text.toLowerCase();
  if (asString) return unescaped(text);
  if (word === 'true' || word === 'false' || word === 'null') return word === 'null' ? null : word === 'true';
  return /^(?:0|[-+]?[1-9]\d{0,17})$/.test(text) ? Number(text) : unescaped(text);
}

/** `a.b[0].c` as a path. */
export function parseValuesPath(text: string): Path {
  return splitUnescaped(text, '.').flatMap((segment) => {
    const [, key = '', indices = ''] = /^((?:\\.|[^[\\])*)((?:\[\d+\])*)$/s.exec(segment) ?? [];
    const numbers = [...indices.matchAll(/\d+/g)].map(Number);
    if (key === '' || numbers.some((index) => index > MAX_INDEX)) throw new InputError(`"${text}" is not a values key`);
    return [unescaped(key), ...numbers];
  });
}

/** Reads helm's `--set` syntax, such as `a.b=1,c[0]=x,d={y,z}`. */
export function valuesFromSet(text: string, origin?: Origin, asString = false): ValuesSource[] {
  return splitUnescaped(text, ',')
    .filter(Boolean)
    .map((assignment) => {
      const [, key, written] = /^((?:\\.|[^=\\])+)=(.*)$/s.exec(assignment) ?? [];
      if (key === undefined || written === undefined) throw new InputError(`"${assignment}" is not KEY=VALUE`);
      const path = parseValuesPath(key);
      const value = assign({}, path, typed(written, asString));
      const argument = `${asString ? '--set-string' : '--set'}=${assignment}`;
      return { value: isObject(value) ? value : {}, origin, set: { argument, path } };
    });
}
