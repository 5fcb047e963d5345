// Gathers the functions that templates can call, and adds Helm's own.

import { YamlError } from '../../yaml/parse.ts';
import { jsonPieces, yamlPieces } from '../encode.ts';
import { piecesOf, textOf } from '../print.ts';
import { Printed } from '../printed.ts';
import { Rope } from '../rope.ts';
import { causedBy, Dict, fromJson, fromPieces, NIL } from '../value.ts';
import { type Functions, splicing, type TemplateFunction } from './call.ts';
import { ENCODINGS } from './encodings.ts';
import { LISTS } from './lists.ts';
import { LOGIC } from './logic.ts';
import { MAPS } from './maps.ts';
import { NUMBERS } from './numbers.ts';
import { PATTERNS } from './patterns.ts';
import { TEXT } from './text.ts';
import { VERSIONS } from './versions.ts';

function firstDocument(rope: Rope): Rope {
  if (!rope.text.includes('---')) return rope;
  const start = /^(?:\s*#.*\n)*\s*---(?=\s)/.exec(rope.text)?.[0].length ?? 0;
  const end = rope.text.slice(start).search(/^---(?:\s|$)/m);
  return new Rope(rope.slice(start, end < 0 ? rope.text.length : start + end));
}

/** Helm's readers do not fail: they give the error in place of the map or list. */
function reading(wantsList: boolean): TemplateFunction {
  return ([text = NIL], { tag }) => {
    try {
      const value = new Printed(firstDocument(new Rope(piecesOf(text)))).toValue();
      if (value.data === null) return { data: wantsList ? [] : new Dict(), tag };
      if (wantsList ? Array.isArray(value.data) : value.data instanceof Dict) return causedBy(value, text.causes ?? []);
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
    }
    const reason = 'the text is not of the wanted type';
    return fromJson(wantsList ? [reason] : { Error: reason }, { ...tag, computed: true });
  };
}

const writeYaml = splicing(([value = NIL]) => yamlPieces(value));
const writeJson = splicing(([value = NIL]) => jsonPieces(value));

const HELM: Functions = {
  include: ([name = NIL, dot = NIL], { runtime, tag }) => {
    const pieces = runtime.include(textOf(name), dot);
    return pieces && fromPieces(pieces, tag);
  },
  tpl: splicing(([source = NIL, dot = NIL], { runtime }) => runtime.expand(piecesOf(source), dot)),
  // `helm template` sees no cluster.
  lookup: (_, { tag }) => ({ data: new Dict(), tag }),
  toYaml: writeYaml,
  toYamlPretty: writeYaml,
  toJson: writeJson,
  toRawJson: writeJson,
  toPrettyJson: writeJson,
  fromYaml: reading(false),
  fromJson: reading(false),
  fromYamlArray: reading(true),
  fromJsonArray: reading(true),
};

const NAMED = Object.entries({
  ...LOGIC,
  ...NUMBERS,
  ...TEXT,
  ...LISTS,
  ...MAPS,
  ...PATTERNS,
  ...ENCODINGS,
  ...VERSIONS,
  ...HELM,
});

const ALIASES: Record<string, string> = {
  base: 'osBase',
  dir: 'osDir',
  ext: 'osExt',
  clean: 'osClean',
  isAbs: 'osIsAbs',
  trimAll: 'trimall',
  max: 'biggest',
};

/** Each also has a `must` form, which differs only in failing louder. */
export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map(
  NAMED.flatMap(([name, implementation]): [string, TemplateFunction][] => [
    [name, implementation],
    [ALIASES[name] ?? name, implementation],
    [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, implementation],
  ]),
);

/** These only pass their arguments on, so one opaque argument leaves the rest known. */
export const TAKES_OPAQUE: ReadonlySet<string> = new Set(['dict', 'set', 'list', 'append', 'include']);
