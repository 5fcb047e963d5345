import { at, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { runGoTemplate } from './template.ts';

/** `go` is `goTemplate: true`, and `strict` adds `missingkey=error`; `plain` is the older `{{name}}` replacement. */
export type TemplateSyntax = 'go' | 'strict' | 'plain';

/** Nested values under dotted keys, as the plain dialect and selectors see them. */
export function flatten(values: Json, prefix = ''): JsonObject {
  if (typeof values !== 'object' || values === null) return { [prefix]: `${values ?? ''}` };
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, inner]) => Object.entries(flatten(inner, prefix ? `${prefix}.${key}` : key))),
  );
}

export function fillText(text: string, values: JsonObject, dialect: TemplateSyntax): string {
  if (!text.includes('{{')) return text;
  if (dialect !== 'plain') return runGoTemplate(text, values, dialect === 'strict');
  const flat = flatten(values);
  return text.replace(/\{\{([^{}]*)\}\}/g, (whole, name: string) => `${at(flat, name.trim()) ?? whole}`);
}

/** Parameters go into strings and keys only. */
export function fill(template: Json, values: JsonObject, dialect: TemplateSyntax): Json {
  if (typeof template === 'string') return fillText(template, values, dialect);
  if (Array.isArray(template)) return template.map((item) => fill(item, values, dialect));
  if (!isObject(template)) return template;
  return Object.fromEntries(
    Object.entries(template).map(([key, item]) => [fillText(key, values, dialect), fill(item, values, dialect)]),
  );
}
