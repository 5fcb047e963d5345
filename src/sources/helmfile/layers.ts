// Reads fields from documents that helmfile lays over each other.

import { at, type Path } from '../../base/json.ts';
import { within } from '../../base/origin.ts';
import type { Sourced } from '../../yaml/source.ts';

/** The field in each layer that sets it. */
export function fieldsIn(layers: readonly Sourced[], ...path: Path): Sourced[] {
  return layers.flatMap((layer) => {
    const value = at(layer.value, ...path) ?? '';
    return value === '' ? [] : { value, origin: within(layer.origin, ...path) };
  });
}

/** A release's field. The last layer that sets it counts, but helmfile's merge takes `false` for unset. */
export function fieldIn(layers: readonly Sourced[], name: string): Sourced | undefined {
  const all = fieldsIn(layers, name);
  return all.findLast(({ value }) => value !== false) ?? all.at(-1);
}

/** A list's items in all the layers. */
export function itemsIn(layers: readonly Sourced[], ...path: Path): Sourced[] {
  return fieldsIn(layers, ...path).flatMap(({ value, origin }) =>
    // Where a whole list is not known, its one item says so.
    Array.isArray(value)
      ? value.map((item, index) => ({ value: item, origin: within(origin, index) }))
      : { value, origin },
  );
}
