// The two ways in which an operator lays what a person wrote over its defaults: replacing them, and merging.

import { unique } from '../../base/collections.ts';
import { at, isObject, type Json, LIST_END, type Path } from '../../base/json.ts';
import { built, type Draft, Field, type Route } from './field.ts';

function isOwn({ address, inSettings }: Route): boolean {
  return address !== undefined && !inSettings;
}

function seeded(slot: Field, value: Json | undefined): Field {
  const { address, seeds = [] } = slot.route([]);
  return address && value !== undefined ? slot.noting(() => ({ seeds: [...seeds, { ...address, value }] })) : slot;
}

/** `written` if it is there, even empty, and else the default. An edit keeps the default that it would replace. */
export function orElse(written: Field, fallback: Draft): Field {
  if (written.isSet) return written;
  const under = built(fallback);
  const slot = seeded(written, under.value);
  return new Field(under.value, (path) => {
    const route = under.route(path);
    const own = slot.route(path);
    return route.written || isOwn(route) || !own.address ? route : own;
  });
}

/** The lists whose items pair up, and the key by which they do. */
const MERGE_KEYS = new Map([
  ['containers', 'name'],
  ['initContainers', 'name'],
  ['volumes', 'name'],
  ['ports', 'containerPort'],
  ['volumeMounts', 'mountPath'],
]);

function mergeLists(under: Field, over: Field, key: string, isPatch: boolean): Field {
  const patches = new Map(over.items.map((item) => [item.at(key).value, item]));
  const known = new Set(under.items.map((item) => item.at(key).value));
  const paired = under.items.map((item, index) => {
    const { value: name = null } = item.at(key);
    return merge(item, patches.get(name) ?? seeded(over.at(LIST_END + index), { [key]: name }), isPatch);
  });
  const items = [...paired, ...over.items.filter((item) => !known.has(item.at(key).value))];
  return built(items.filter((item) => item.at('$patch').text !== 'delete'));
}

function merge(under: Field, over: Field, isPatch: boolean, name = 'containers'): Field {
  const key = MERGE_KEYS.get(name);
  if (key && Array.isArray(under.value) && Array.isArray(over.value ?? []))
    return mergeLists(under, over, key, isPatch);
  const isMap = isObject(under.value) && isObject(over.value ?? {}) && over.at('$patch').text !== 'replace';
  if (over.isSet && !isMap) return over;
  const here = (path: Path): Route => {
    const above = over.route(path);
    const below = under.route(path);
    if (above.written || below.written) return above.written ? above : below;
    // A patch is the last place to put a field; anywhere else the nearer place is the better.
    return (isPatch && isOwn(below)) || !above.address ? below : above;
  };
  if (!isMap) return new Field(under.value, here);
  const child = (inner: string): Field => merge(under.at(inner), over.at(inner), isPatch, inner);
  const isRemoved = (inner: string): boolean => isPatch && at(over.value, inner) === null;
  const children = new Map(
    unique([...under.keys, ...over.keys]).map((inner) => [inner, isRemoved(inner) ? over.at(inner) : child(inner)]),
  );
  return new Field(built(Object.fromEntries(children)).value, ([first, ...rest]) =>
    first === undefined ? here([]) : (children.get(`${first}`) ?? child(`${first}`)).route(rest),
  );
}

/** A strategic merge: maps join key by key, containers and volumes pair up by name, and other lists are replaced. A list given alone pairs up by name. */
export function merged(under: Draft, ...layers: Draft[]): Field {
  return layers.reduce<Field>((result, over) => merge(result, built(over), false), built(under));
}

/** The same for a patch, in which null removes a key. */
export function patched(under: Draft, patch: Field): Field {
  return patch.isSet ? merge(built(under), patch, true) : built(under);
}
