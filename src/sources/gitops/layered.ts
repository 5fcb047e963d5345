// Merges documents key by key, and decides which of them wrote a field.

import { at, type Json, mergeDeep, type Path } from '../../base/json.ts';
import { routed } from '../../base/origin.ts';
import type { Sourced } from '../../yaml/source.ts';

function depthIn(value: Json, path: Path): number {
  const end = path.findIndex((_, depth) => at(value, ...path.slice(0, depth + 1)) === undefined);
  return end < 0 ? path.length : end;
}

/** A later one wins. A field that none has belongs to the last of those that come closest to it. */
export function layered([first, ...others]: readonly [Sourced, ...Sourced[]]): Sourced {
  if (others.length === 0) return first;
  const value = others.reduce((merged, layer) => mergeDeep(merged, layer.value), first.value);
  const origin = routed((path) => {
    const depth = depthIn(value, path);
    const holder = depth > 0 ? others.findLast((layer) => depthIn(layer.value, path) >= depth) : undefined;
    return { origin: (holder ?? first).origin, path };
  });
  return { value, origin };
}
