// Finds the line of each field in CUE text. It evaluates nothing: a field that is computed has its nearest written ancestor's.

import { minBy } from '../../base/collections.ts';
import { type Path, startsWith } from '../../base/json.ts';

export interface CueField {
  path: string[];
  line: number;
  /** Its value's text, to the end of the line. */
  rest: string;
}

const TOKEN =
  /\/\/.*|(#*)"""[\s\S]*?"""\1|"(?:[^"\\\n]|\\.)*"(?:[?!]?:)?|'(?:[^'\\\n]|\\.)*'|@\w+\([^)\n]*\)|[#\w$]+(?:[?!]?:)?|[{}[\],\n]/g;

export function cueFields(text: string): CueField[] {
  const fields: CueField[] = [];
  const open: string[][] = [];
  let path: string[] = [];
  let line = 1;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.endsWith(':') && !token.startsWith('//')) {
      const start = index + token.length;
      path = [...path, token.replace(/^"|"?[?!]?:$/g, '')];
      fields.push({ path, line, rest: text.slice(start, text.indexOf('\n', start) >>> 0).trim() });
    } else if (token === '{' || token === '[') open.push(path);
    else if (token === '}' || token === ']') path = open.pop() ?? [];
    else if (token === ',' || token === '\n') path = open.at(-1) ?? [];
    line += token.split('\n').length - 1;
  }
  return fields;
}

/** The first of the fields that come closest to `path`. Items of lists are not told apart. */
export function closestField<F extends CueField>(fields: readonly F[], path: Path): F | undefined {
  const keys = path.filter((key) => typeof key === 'string');
  return minBy(
    fields.filter((field) => startsWith(keys, field.path)),
    (field) => -field.path.length,
  );
}
