// Finds the fields that a Kyverno rule read. The CLI's report has them only in its messages, and not for every kind of rule.

import { unique, uniqueBy } from '../../base/collections.ts';
import { assign, at, type Json, listAt, nodesIn, type Path, stringAt } from '../../base/json.ts';
import { CONTAINER_LISTS } from '../../kube/pod.ts';
import type { AdmissionContext } from '../context.ts';
import { isStandIn } from '../policy-engines/context.ts';
import type { Subject } from '../policy-engines/subjects.ts';
import { blamedFields } from '../vap/cel/blame.ts';
import { evaluate } from '../vap/cel/evaluate.ts';
import { inputsOf } from '../vap/inputs.ts';
import type { KyvernoRule } from './rules.ts';

/** Whether the rule still fails on an altered object. */
export type Retry = (object: Json) => Promise<string | undefined>;

/** Such as `containers[*]` or `[initContainers, containers][]`. */
const PROJECTION = 'ontainers\\]?\\[\\*?\\]';

/** A label's key may hold a slash itself. */
function pointerPath(pointer: string): Path {
  const [, head = pointer, key] = /^(.*?\/metadata\/(?:labels|annotations))\/(.+?)\/?$/.exec(pointer) ?? [];
  const keys = head.split('/').filter(Boolean);
  return [...keys.map((one) => (/^\d+$/.test(one) ? Number(one) : one)), ...(key ? [key] : [])];
}

function dottedPath(text: string): Path {
  return Array.from(text.matchAll(/\\?"([^"\\]+)\\?"|\[(\d+)\]|\w+/g), ([word, quoted, index]) =>
    index ? Number(index) : (quoted ?? word),
  );
}

/** Of the alternatives of `anyPattern`, the one that went deepest. */
function patternPath(message: string): Path | undefined {
  const paths = Array.from(message.matchAll(/failed at path (\/\S*)/g), ([, pointer = '']) => pointerPath(pointer));
  return paths.sort((a, b) => b.length - a.length)[0];
}

/** The field that some conditions read after a start, if there is just one. A function's name is no field. */
function soleField(conditions: Json | undefined, start: string): Path | undefined {
  const steps = new RegExp(`${start}((?:(?:\\[\\*?\\])?\\.(?:\\w+\\b(?!\\()|\\\\"[^"\\\\]+\\\\"))+)`, 'g');
  const reads = JSON.stringify(conditions ?? null).matchAll(steps);
  const paths = uniqueBy(
    Array.from(reads, ([, rest = '']) => rest),
    String,
  );
  // Below a projection, it is not known which item is meant.
  return paths.length === 1 ? dottedPath(paths[0]?.replace(/\[.*/, '') ?? '') : undefined;
}

function celFields(
  spec: Json | undefined,
  list: string,
  subject: Subject,
  context: AdmissionContext,
): (Path | undefined)[] {
  const inputs = inputsOf(spec, subject, context, null);
  const failing = listAt(spec, list)
    .map((one) => stringAt(one, 'expression') ?? '')
    .find((source) => {
      const outcome = evaluate(source, inputs);
      return outcome.type === 'value' && outcome.value === false;
    });
  return failing ? blamedFields(failing, inputs, subject.template) : [];
}

/** The message of a loop or a projection does not say which element failed, so each container or volume is tried by itself. */
async function loopFields({ body }: KyvernoRule, subject: Subject, message: string, retry: Retry): Promise<Path[]> {
  const { object, template = [] } = subject;
  const loops = listAt(body, 'validate', 'foreach');
  const deny = at(body, 'validate', 'deny');
  const words = new Set(JSON.stringify(deny ?? loops.map((loop) => at(loop, 'list'))).match(/\w+/g));
  const names = words.has('volumes') ? ['volumes'] : CONTAINER_LISTS.filter((name) => words.has(name));
  const lists = names.map((name): Path => [...template, 'spec', name]).filter((list) => at(object, ...list));
  const items = lists.flatMap((list) => listAt(object, ...list).map((item, index) => ({ list, item, index })));
  const empty = lists.reduce<Json>((rest, list) => assign(rest, list, []), object);
  const isOfItems = loops.every((loop) =>
    /(?:ontainers|volumes)[\][\s]*(?:\|\|.*)?$/.test(stringAt(loop, 'list') ?? ''),
  );
  const conditions = loops.map((loop) => at(loop, 'deny') ?? null);
  const read = deny ? soleField(deny, PROJECTION) : soleField(conditions, '\\belement');
  const found = await Promise.all(
    items.map(async ({ list, item, index }) => {
      const own = items.length === 1 ? message : await retry(assign(empty, list, [item]));
      return own === undefined ? [] : [[...list, index, ...((isOfItems && (patternPath(own) ?? read)) || [])]];
    }),
  );
  return found.flat();
}

/** None where they cannot be told. */
export async function fieldsOf(
  rule: KyvernoRule,
  subject: Subject,
  context: AdmissionContext,
  message: string,
  retry: Retry,
): Promise<(Path | undefined)[]> {
  const validate = at(rule.body, 'validate');
  if (rule.isCel) return celFields(rule.body, 'validations', subject, context);
  if (at(validate, 'cel')) return celFields(at(validate, 'cel'), 'expressions', subject, context);
  const isProjected = new RegExp(PROJECTION).test(JSON.stringify(at(validate, 'deny') ?? null));
  if (at(validate, 'foreach') || isProjected) return loopFields(rule, subject, message, retry);
  if (at(validate, 'podSecurity')) {
    const named = message.matchAll(/(?:\[|, )((?:spec|metadata)(?:\.\w+|\[\d+\])+)/g);
    return unique(Array.from(named, ([, text = '']) => text)).map(dottedPath);
  }
  const field = patternPath(message) ?? soleField(at(validate, 'deny'), 'request\\.object');
  return field && field.length > 1 ? [field] : [];
}

/** Whether the rule names a field whose value is not known, together with its parent. */
export function mayReadStandIn({ body }: KyvernoRule, { object }: Subject): boolean {
  const unknown = nodesIn(object).flatMap(([path, value]) =>
    typeof value === 'string' && isStandIn(value) ? [path.filter((key) => typeof key === 'string')] : [],
  );
  const text = unknown.length > 0 ? JSON.stringify({ ...body, match: null, exclude: null }) : '';
  return unknown.some((keys) => keys.slice(-2).every((key) => text.includes(key)));
}
