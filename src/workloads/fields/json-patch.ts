// Applies a JSON patch that a person wrote to what an operator builds.

import { isObject } from '../../base/json.ts';
import { embedded } from './embedded.ts';
import { ABSENT, built, type Draft, type Field } from './field.ts';

function changedAt(field: Field, [step = '', ...rest]: string[], operation: string, value: Field): Field | undefined {
  const { items } = field;
  const isList = Array.isArray(field.value);
  const key = !isList ? step : step === '-' ? items.length : Number(step);
  if (typeof key === 'number' ? !(key >= 0 && key <= items.length) : field.isSet && !isObject(field.value))
    return undefined;
  const inner =
    rest.length > 0 ? changedAt(field.at(key), rest, operation, value) : operation === 'remove' ? ABSENT : value;
  if (!inner) return undefined;
  if (typeof key === 'string') return field.with({ [key]: inner });
  return built(items.toSpliced(key, operation === 'add' && rest.length === 0 ? 0 : 1, inner));
}

/** The fields that admission reads, so far as a patch's path can name them. */
const MATTERS =
  /^(?:\/spec)?(?:\/(?:initC|c)ontainers(?:\/[\d-]+)?)?(?:$|\/(?:securityContext|host[A-Z]|ports|volumes|serviceAccount))/;

/** Undefined when the patch cannot be followed. Operations on other fields are left out. */
export function jsonPatched(draft: Draft, text: Field): Field | undefined {
  const patch = embedded(text);
  if (!patch || (patch.isSet && !Array.isArray(patch.value))) return undefined;
  let result: Field | undefined = built(draft);
  for (const item of patch.items) {
    const operation = item.at('op').text ?? '';
    const path = item.at('path').text ?? '';
    if (operation === 'test' || !MATTERS.test(path)) continue;
    if (!result || !['add', 'replace', 'remove'].includes(operation)) return undefined;
    const steps = path.split('/').slice(1);
    // The model leaves out a list that would hold nothing that admission reads.
    const isAppended: boolean =
      steps.at(-1) === '-' && !Array.isArray(result.at(...steps.slice(0, -1).map(asKey)).value);
    result = isAppended
      ? changedAt(result, steps.slice(0, -1), operation, built([item.at('value')]))
      : changedAt(result, steps, operation, item.at('value'));
  }
  return result;
}

function asKey(step: string): string | number {
  return /^\d+$/.test(step) ? Number(step) : step;
}
