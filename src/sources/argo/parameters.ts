import { InputError } from '../../yaml/errors.ts';
import { at, isObject, type Json, type JsonObject } from '../../yaml/json.ts';
import { shortened } from '../../yaml/words.ts';
import { metered } from '../helm/template/budget.ts';
import { Interpreter } from '../helm/template/interpreter.ts';
import { joined } from '../helm/template/rope.ts';
import { TemplateSyntaxError } from '../helm/template/syntax.ts';
import { fromJson } from '../helm/template/value.ts';

/** `go` is `goTemplate: true`; `plain` is the older `{{name}}` replacement. */
export type Dialect = 'go' | 'plain';

/** What this output is trusted with. It decides a verdict, so any other function makes the set unchecked. */
const TRUSTED = new Set([
  ...['if', 'else', 'end', 'range', 'with', 'true', 'false', 'nil', 'and', 'or', 'not', 'eq', 'ne', 'len', 'index'],
  ...[
    'default',
    'ternary',
    'coalesce',
    'empty',
    'hasKey',
    'dig',
    'get',
    'dict',
    'list',
    'first',
    'last',
    'join',
    'splitList',
  ],
  ...[
    'print',
    'printf',
    'lower',
    'upper',
    'replace',
    'trunc',
    'trim',
    'trimPrefix',
    'trimSuffix',
    'contains',
    'hasPrefix',
  ],
  ...['hasSuffix', 'quote', 'squote', 'toString', 'toJson', 'toYaml', 'indent', 'nindent'],
]);

/** Nested values under dotted keys, as the plain dialect and selectors see them. */
export function flatten(values: Json, prefix = ''): JsonObject {
  if (typeof values !== 'object' || values === null) return { [prefix]: `${values ?? ''}` };
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, inner]) => Object.entries(flatten(inner, prefix ? `${prefix}.${key}` : key))),
  );
}

function runGoTemplate(text: string, values: JsonObject): string {
  const code = [...text.matchAll(/\{\{(.*?)\}\}/gs)].map(([, action = '']) =>
    action.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`|\/\*.*\*\//gs, ' '),
  );
  const untrusted = code
    .join(' ')
    .match(/(?<![\w.$])[A-Za-z]\w*/g)
    ?.find((word) => !TRUSTED.has(word));
  if (untrusted) throw new InputError(`the template function ${untrusted} is not supported`);
  const tag = { line: 1 };
  try {
    const result = metered(() =>
      joined(new Interpreter(() => undefined).expand([{ text, tag }], fromJson(values, tag))),
    );
    if (result !== undefined) return result;
  } catch (error) {
    if (!(error instanceof TemplateSyntaxError)) throw error;
  }
  throw new InputError(`this template cannot be evaluated: ${shortened(text, 80)}`);
}

export function fillText(text: string, values: JsonObject, dialect: Dialect): string {
  if (!text.includes('{{')) return text;
  if (dialect === 'go') return runGoTemplate(text, values);
  const flat = flatten(values);
  return text.replace(/\{\{([^{}]*)\}\}/g, (whole, name: string) => `${at(flat, name.trim()) ?? whole}`);
}

/** Parameters go into strings and keys only. */
export function fill(template: Json, values: JsonObject, dialect: Dialect): Json {
  if (typeof template === 'string') return fillText(template, values, dialect);
  if (Array.isArray(template)) return template.map((item) => fill(item, values, dialect));
  if (!isObject(template)) return template;
  return Object.fromEntries(
    Object.entries(template).map(([key, item]) => [fillText(key, values, dialect), fill(item, values, dialect)]),
  );
}
