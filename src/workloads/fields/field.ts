// A value that knows where each of its parts is written, or would be. Models build their pods from these.

import { at, isObject, type Json, type JsonObject, type Path, put } from '../../base/json.ts';
import type { Address, Change, Origin } from '../../base/origin.ts';

/** What stands behind one path of a value. */
export interface Route {
  /** Where it is written, or where a person would write it. Absent if nobody can. */
  address?: Address;
  written: boolean;
  /** The address is in an operator's settings, not in a resource. */
  inSettings?: boolean;
  /** What has to be written with it, outermost first: a new entry's name, or the defaults that it would replace. */
  seeds?: (Address & { value: Json })[];
  /** It can be found, and not edited. */
  isFixed?: boolean;
  /** The setting that decides it, where it cannot be written. */
  decidedAt?: Address;
  /** The change of a setting that hardens it, where nothing else can. */
  cure?: Change;
  /** What to write so that this default goes. */
  removal?: Address & { value: Json };
}

/** A value to build, with fields of other objects in it. `false` leaves an item out of a list. */
export type Draft = Json | Field | undefined | readonly Draft[] | { readonly [key: string]: Draft };

const UNWRITTEN: Route = { written: false };

export class Field {
  constructor(
    /** Undefined when it is absent or null. */
    readonly value: Json | undefined,
    readonly route: (path: Path) => Route,
  ) {}

  get isSet(): boolean {
    return this.value !== undefined;
  }

  get text(): string | undefined {
    return typeof this.value === 'string' && this.value !== '' ? this.value : undefined;
  }

  get items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.at(index)) : [];
  }

  get keys(): string[] {
    return isObject(this.value) ? Object.keys(this.value) : [];
  }

  at(...path: Path): Field {
    return new Field(at(this.value, ...path) ?? undefined, (rest) => this.route([...path, ...rest]));
  }

  /** The item of a list that has this name. */
  named(name: string | undefined): Field | undefined {
    return this.items.find((item) => item.at('name').text === name);
  }

  /** Another value, which this field decides. */
  as(value: Json | undefined): Field {
    return new Field(value, () => this.route([]));
  }

  /** The same map with some keys replaced. An undefined one is removed. */
  with(fields: Record<string, Draft>): Field {
    const own = built(fields);
    const kept = Object.entries(isObject(this.value) ? this.value : {}).filter(([key]) => !Object.hasOwn(fields, key));
    return new Field({ ...Object.fromEntries(kept), ...(own.value as JsonObject) }, (path) =>
      Object.hasOwn(fields, path[0] ?? '') ? own.route(path) : this.route(path),
    );
  }

  /** Only these keys of a map. */
  pick(...keys: string[]): Record<string, Field> {
    return Object.fromEntries(keys.map((key) => [key, this.at(key)]));
  }

  /** The same value, with more said about each path. */
  noting(more: (route: Route, path: Path) => Partial<Route>): Field {
    return new Field(this.value, (path) => {
      const route = this.route(path);
      return { ...route, ...more(route, path) };
    });
  }
}

export function fieldIn({ value, origin }: { value: Json | undefined; origin: Origin }): Field {
  return new Field(value ?? undefined, (path) => ({ address: { origin, path }, written: at(value, ...path) != null }));
}

export function built(draft: Draft): Field {
  if (draft instanceof Field) return draft;
  if (typeof draft !== 'object' || draft === null) return new Field(draft ?? undefined, () => UNWRITTEN);
  if (Array.isArray(draft)) {
    const items = draft.flatMap((item: Draft) => (item === false ? [] : built(item))).filter(({ isSet }) => isSet);
    return new Field(
      items.map(({ value = null }) => value),
      ([index, ...rest]) => (typeof index === 'number' && items[index]?.route(rest)) || UNWRITTEN,
    );
  }
  const fields = new Map(Object.entries(draft).map(([key, inner]) => [key, built(inner)]));
  const value: JsonObject = {};
  for (const [key, field] of fields) if (field.value !== undefined) put(value, key, field.value);
  return new Field(value, ([key, ...rest]) => fields.get(`${key}`)?.route(rest) ?? UNWRITTEN);
}

export const ABSENT = built(undefined);

/** The fields at a dotted path, in which `*` stands for every item or key. Each comes with what the stars stood for. */
export function matching(field: Field, pattern: string): { field: Field; path: Path; names: string[] }[] {
  let found = [{ field, path: [] as Path, names: [] as string[] }];
  for (const step of pattern.split('.').filter(Boolean)) {
    found = found.flatMap((one) => {
      const isList = Array.isArray(one.field.value);
      const every: Path = isList ? [...one.field.items.keys()] : one.field.keys;
      return (step === '*' ? every : [isList && /^\d+$/.test(step) ? Number(step) : step]).map((key) => {
        const inner = one.field.at(key);
        const name = isList ? (inner.at('name').text ?? inner.at('groupName').text ?? `${key}`) : `${key}`;
        return { field: inner, path: [...one.path, key], names: step === '*' ? [...one.names, name] : one.names };
      });
    });
  }
  return found.filter((one) => one.field.isSet);
}

/** The same field, which can be found and not edited. */
export function unedited(field: Field): Field {
  return field.noting(({ address }) => ({
    isFixed: true,
    address: address && { ...address, origin: { locate: (path) => address.origin.locate(path), rewrite: () => [] } },
  }));
}
