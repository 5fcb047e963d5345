// Applies a JSON patch that a person wrote to what an operator builds.

import { isObject, type Path } from '../../base/json.ts';
import { embedded } from './embedded.ts';
import { ABSENT, built, type Draft, type Field } from './field.ts';

function changedAt(field: Field, [step = '', ...rest]: Path, operation: string, value: Field): Field | undefined {
  const { items } = field;
  const isList = Array.isArray(field.value);
  const key = !isList ? `${step}` : step === '-' ? items.length : Number(step);
  if (typeof key === 'number' ? !(key >= 0 && key <= items.length) : field.isSet && !isObject(field.value))
    return undefined;
  const inner =
    rest.length > 0 ? changedAt(field.at(key), rest, operation, value) : operation === 'remove' ? ABSENT : value;
  if (!inner) return undefined;
  if (typeof key === 'string') return field.with({ [key]: inner });
  return built(items.toSpliced(key, operation === 'add' && rest.length === 0 ? 0 : 1, inner));
}

function keysOf(pointer: string): Path {
  const steps = pointer.split('/').slice(1);
  return steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~')));
}

/** Undefined when the patch cannot be followed. */
export function jsonPatched(draft: Draft, text: Field): Field | undefined {
  const patch = embedded(text);
  if (!patch || (patch.isSet && !Array.isArray(patch.value))) return undefined;
  let result: Field | undefined = built(draft);
  for (const item of patch.items) {
    const operation = item.at('op').text ?? '';
    const path = keysOf(item.at('path').text ?? '');
    const isFollowed = ['add', 'replace', 'remove'].includes(operation);
    // What is copied or moved into the metadata is a name that the operator chose.
    if (operation === 'test' || (!isFollowed && path[0] === 'metadata')) continue;
    if (!result || !isFollowed) return undefined;
    const current: Field = result;
    // A model leaves out lists such as a container's variables. Such a list can gain an item, and has none to edit.
    const absent = path.findIndex(
      (key, depth) => (key === '-' || typeof key === 'number') && !current.at(...path.slice(0, depth)).isSet,
    );
    if (absent < 0) result = changedAt(current, path, operation, item.at('value'));
    else if (absent === path.length - 1 && operation !== 'remove')
      result = changedAt(current, path.slice(0, -1), operation, built([item.at('value')]));
  }
  return result;
}
