// Sprig's functions on maps.

import { spend } from '../budget.ts';
import { piecesOf, textOf } from '../print.ts';
import { enclosing } from '../tag.ts';
import { causedBy, causesOf, computed, Dict, entriesOf, isTruthy, NIL, type Value } from '../value.ts';
import type { Functions, TemplateFunction } from './call.ts';

function entry(name: Value, value: Value): [string, Value] {
  return [textOf(name), { ...value, label: piecesOf(name)[0]?.tag ?? name.tag }];
}

function sortedEntries({ data }: Value): [string, Value][] {
  return data instanceof Dict ? data.sorted() : [];
}

function deepCopy(value: Value): Value {
  const { data } = value;
  spend();
  if (Array.isArray(data)) return { ...value, data: data.map(deepCopy) };
  if (!(data instanceof Dict)) return value;
  return { ...value, data: Dict.of([...data.entries].map(([name, item]) => [name, deepCopy(item)])) };
}

/** As the mergo library does it: in place, and without `overwrite` a false or empty entry counts as unset. */
function mergeInto(target: Map<string, Value>, source: Map<string, Value>, overwrite: boolean): void {
  spend(1 + source.size);
  for (const [name, item] of source) {
    const old = target.get(name);
    if (old?.data instanceof Dict && item.data instanceof Dict && isTruthy(old)) {
      if (old.data !== item.data) mergeInto(old.data.entries, item.data.entries, overwrite);
    } else if (overwrite || (item.data !== null && !(old && isTruthy(old)))) target.set(name, item);
  }
}

function merging(overwrite: boolean): TemplateFunction {
  return ([first = NIL, ...sources]) => {
    const target = first.data instanceof Dict ? first : { ...first, data: new Dict() };
    for (const source of sources) mergeInto(entriesOf(target), entriesOf(source), overwrite);
    return target;
  };
}

function selecting(keepsNamed: boolean): TemplateFunction {
  return ([map = NIL, ...names]) => {
    const named = new Set(names.map(textOf));
    return { ...map, data: Dict.of(sortedEntries(map).filter(([name]) => named.has(name) === keepsNamed)) };
  };
}

export const MAPS: Functions = {
  dict: (args, { tag }) => {
    const entries = args.flatMap((name, index) => (index % 2 ? [] : [entry(name, args[index + 1] ?? NIL)]));
    return { data: Dict.of(entries), tag };
  },
  set: ([map = NIL, name = NIL, value = NIL], { guard }) => {
    const conditions = enclosing(guard).flatMap(({ causes }) => causes);
    entriesOf(map).set(...entry(name, causedBy(value, conditions)));
    return map;
  },
  unset: ([map = NIL, name = NIL]) => {
    entriesOf(map).delete(textOf(name));
    return map;
  },
  get: ([map = NIL, name = NIL], { runtime }) => {
    const found = runtime.member(map, textOf(name));
    return entriesOf(map).has(textOf(name)) ? found : { ...found, data: '' };
  },
  index: ([owner = NIL, ...names], { runtime }) =>
    names.reduce(
      (value, name) => runtime.member(value, typeof name.data === 'number' ? name.data : textOf(name)),
      owner,
    ),
  dig: (args, { runtime }) => {
    const [fallback = NIL, map = NIL] = args.slice(-2);
    let value = map;
    let present = true;
    for (const name of args.slice(0, -2).map(textOf)) {
      present &&= entriesOf(value).has(name);
      value = runtime.member(value, name);
    }
    return present ? value : causedBy(fallback, causesOf(value));
  },
  hasKey: ([map = NIL, name = NIL], { runtime, tag }) =>
    computed(entriesOf(map).has(textOf(name)), [runtime.member(map, textOf(name))], tag),
  pluck: ([name = NIL, ...maps], { tag }) => ({
    data: maps.flatMap((map) => entriesOf(map).get(textOf(name)) ?? []),
    tag,
  }),
  keys: (maps, { tag }) => ({
    data: maps.flatMap(sortedEntries).map(([name, item]) => computed(name, [item], tag)),
    tag,
  }),
  values: ([map = NIL], { tag }) => ({ data: sortedEntries(map).map(([, item]) => item), tag }),
  pick: selecting(true),
  omit: selecting(false),
  merge: merging(false),
  mergeOverwrite: merging(true),
  deepCopy: ([value = NIL]) => deepCopy(value),
};
