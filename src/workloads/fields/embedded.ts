// Reads the YAML or JSON that a string holds, such as a ConfigMap's key or a patch.

import { tolerant } from '../../base/errors.ts';
import { assign, isObject, type Json, objectAt } from '../../base/json.ts';
import type { Address, Origin } from '../../base/origin.ts';
import { embeddedHome, fileHome, readFirstDocument } from '../../yaml/source.ts';
import { built, type Field, fieldIn } from './field.ts';

/** The YAML writer is loaded only to make edits, and these few keys and values need none. */
function block(value: Json, indent = ''): string {
  return Object.entries(objectAt(value))
    .map(([key, inner]) =>
      isObject(inner)
        ? `${indent}${key}:\n${block(inner, `${indent}  `)}`
        : `${indent}${key}: ${JSON.stringify(inner)}\n`,
    )
    .join('');
}

/** For a string that is absent or empty: an edit writes it whole. */
function unwrittenText({ origin, path }: Address): Origin {
  return {
    locate: () => origin.locate(path),
    rewrite(changes) {
      const whole = changes.reduce<Json>((value, one) => assign(value, one.path, one.value ?? null), {});
      return origin.rewrite([{ path, value: block(whole) }]);
    },
  };
}

/** Undefined when the text is not valid. A field that is no string is returned as it is. */
export function embedded(field: Field): Field | undefined {
  const { text, value } = field;
  const { address, inSettings } = field.route([]);
  if (value !== undefined && typeof value !== 'string') return field;
  const parsed = text
    ? tolerant(() => readFirstDocument(address ? embeddedHome(address) : fileHome(''), text))
    : address && { value: undefined, origin: unwrittenText(address) };
  if (!address) return text && !parsed ? undefined : built(parsed?.value);
  return parsed && fieldIn(parsed).noting(() => ({ inSettings }));
}
