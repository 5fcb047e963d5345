// Decides what an ApplicationSet's template becomes with one set of parameters.

import { at, isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import { within } from '../../base/origin.ts';
import { UNWRITTEN } from '../../gotemplate/tag.ts';
import { fromJson } from '../../gotemplate/value.ts';
import { selects } from '../../kube/selector.ts';
import type { Sourced } from '../../yaml/source.ts';
import { TemplateRunner } from '../gitops/templates/run.ts';
import { UNKNOWN } from '../gitops/unknown-values.ts';
import type { RenderSession } from '../session.ts';
import { DIALECTS } from './template.ts';

/** `go` is `goTemplate: true`, and `strict` adds `missingkey=error`; `plain` is the older `{{name}}` replacement. */
export type TemplateSyntax = 'go' | 'strict' | 'plain';

/** The parameters of one Application. In the plain syntax they are flat, under dotted names. */
export interface Parameters {
  values: JsonObject;
  /** The list elements and files that they were written in. */
  sources: Sourced[];
  /** Set when they stand in for a cluster, pull request or repository that is not known: a word for it. */
  standsFor?: string;
  /** A merge suggests this cluster, and it may not exist. */
  isGuess?: boolean;
}

export interface Generation {
  dialect: TemplateSyntax;
  session: RenderSession;
  /** The ApplicationSet's. */
  namespace: string;
  /** In a matrix: the first generator's parameters, which the second one's `values` may use. */
  inherited?: JsonObject;
}

/** Nested values under dotted keys, as the plain dialect and selectors see them. */
export function flatten(values: Json, prefix = ''): JsonObject {
  if (typeof values !== 'object' || values === null) return { [prefix]: `${values ?? ''}` };
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, inner]) => Object.entries(flatten(inner, prefix ? `${prefix}.${key}` : key))),
  );
}

/** A name below an open map is not known, where any other is absent. */
function lookUp(flat: JsonObject, name: string): Json | undefined {
  const isBelowOpen = (key: string): boolean => key.endsWith(UNKNOWN) && name.startsWith(key.slice(0, -UNKNOWN.length));
  return at(flat, name) ?? (Object.keys(flat).some(isBelowOpen) ? UNKNOWN : undefined);
}

/** A term about something that is not known may hold. */
export function maySelect(selector: Json | undefined, flat: JsonObject): boolean {
  const isKnown = (key: string): boolean => !`${lookUp(flat, key)}`.includes(UNKNOWN);
  const matchLabels = Object.fromEntries(
    Object.entries(objectAt(selector, 'matchLabels')).filter(([key]) => isKnown(key)),
  );
  const matchExpressions = listAt(selector, 'matchExpressions').filter((term) => isKnown(stringAt(term, 'key') ?? ''));
  return selects({ matchLabels, matchExpressions }, flat);
}

export function fillText(text: string, values: JsonObject, dialect: TemplateSyntax): string {
  if (!text.includes('{{')) return text;
  if (dialect === 'plain')
    return text.replace(/\{\{([^{}]*)\}\}/g, (whole, name: string) => `${lookUp(values, name.trim()) ?? whole}`);
  return new TemplateRunner().printText([{ text, tag: UNWRITTEN }], fromJson(values, UNWRITTEN), DIALECTS[dialect]);
}

/** Parameters go into strings and keys only. A key whose value is null is lost on the way. */
export function fill(template: Json, values: JsonObject, dialect: TemplateSyntax): Json {
  if (typeof template === 'string') return fillText(template, values, dialect);
  if (Array.isArray(template)) return template.map((item) => fill(item, values, dialect));
  if (!isObject(template)) return template;
  return Object.fromEntries(
    Object.entries(template).flatMap(([key, item]) =>
      item === null ? [] : [[fillText(key, values, dialect), fill(item, values, dialect)]],
    ),
  );
}

/** Gives a generator's parameters their dialect's form, and adds its `values`, which are templates too. */
export function completed(parameters: Parameters, generator: Sourced, { dialect, inherited }: Generation): Parameters {
  const inForm = (values: JsonObject): JsonObject => (dialect === 'plain' ? flatten(values) : values);
  const own = inForm(parameters.values);
  const written = objectAt(generator.value, 'values');
  if (Object.keys(written).length === 0) return { ...parameters, values: own };
  const added = inForm({ values: fill(written, { ...own, ...inherited }, dialect) });
  const source = { value: { values: written }, origin: generator.origin };
  return { ...parameters, values: { ...own, ...added }, sources: [source, ...parameters.sources] };
}

export function elementsOf({ value, origin }: Sourced): Parameters[] {
  const items = Array.isArray(value)
    ? value.map((item, index) => ({ value: item, origin: within(origin, index) }))
    : [{ value, origin }];
  return items.map((item) => ({ values: objectAt(item.value), sources: [item] }));
}

export const NOT_KNOWN = 'depends on a cluster, pull request or repository that is not known';
