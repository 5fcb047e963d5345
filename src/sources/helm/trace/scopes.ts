// Merges values across a chart and its subcharts, as helm does.

import {
  at,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  mergeDeep,
  nest,
  objectAt,
  type Path,
  put,
  stringAt,
} from '../../../base/json.ts';
import type { Chart, Dependency } from '../chart.ts';
import { isSwitchedOn } from '../dependencies.ts';
import { isUseOf } from '../templates.ts';

/** One use of a chart in a release. A dependency with two aliases has two. */
export interface Scope {
  chart: Chart;
  /** The alias, else the chart's name. */
  name: string;
  /** What helm puts before its file names, such as `stack/charts/metrics`. */
  folder: string;
  /** Where its values are in those of the top chart. */
  prefix: Path;
  dependency: Dependency | undefined;
  children: Scope[];
}

/** An `import-values` entry, as paths in the top chart's values. */
export interface Import {
  from: Path;
  to: Path;
}

export function scopeOf(chart: Chart, parent?: Omit<Scope, 'children'>, dependency?: Dependency): Scope {
  const name = dependency?.key ?? chart.name;
  const folder = parent ? `${parent.folder}/charts/${name}` : name;
  const scope = { chart, name, folder, prefix: parent ? [...parent.prefix, name] : [], dependency };
  const children = chart.subcharts.flatMap((subchart) => {
    const uses = chart.dependencies.filter((one) => isUseOf(one, subchart));
    return (uses.length ? uses : [undefined]).map((use) => scopeOf(subchart, scope, use));
  });
  return { ...scope, children };
}

/** Parents before their children. */
export function allScopes(scope: Scope): Scope[] {
  return [scope, ...scope.children.flatMap(allScopes)];
}

export function importsOf({ prefix, children }: Scope): Import[] {
  const keys = (dotted = ''): string[] => dotted.split('.').filter(Boolean);
  return children.flatMap((child) =>
    listAt(child.dependency?.value, 'import-values').map((entry) =>
      typeof entry === 'string'
        ? { from: [...child.prefix, 'exports', ...keys(entry)], to: prefix }
        : {
            from: [...child.prefix, ...keys(stringAt(entry, 'child'))],
            to: [...prefix, ...keys(stringAt(entry, 'parent'))],
          },
    ),
  );
}

/** A null deletes the default under it. In the keys of `passedOn` it stays, to delete the subchart's default too. */
function overDefaults(given: JsonObject, defaults: JsonObject, passedOn: string[] = []): JsonObject {
  const merged = { ...defaults };
  for (const [key, value] of Object.entries(given)) {
    const under = at(defaults, key);
    if (value === null && under !== undefined) delete merged[key];
    else if (passedOn.includes(key) || !isObject(value) || !isObject(under)) put(merged, key, mergeDeep(under, value));
    else put(merged, key, overDefaults(value, under));
  }
  return merged;
}

function withSubcharts(scope: Scope, given: JsonObject, defaults: JsonObject, imports: boolean): JsonObject {
  const names = scope.children.map(({ name }) => name);
  const values = overDefaults(given, defaults, names);
  for (const child of scope.children) {
    const own = objectAt(values, child.name);
    const global = mergeDeep(at(own, 'global'), objectAt(values, 'global'));
    put(values, child.name, coalesce(child, { ...own, global }, imports));
  }
  return values;
}

/** Imports read the charts' defaults only, and lose to the parent's own. */
function defaultsWithImports(scope: Scope): JsonObject {
  const own = objectAt(scope.chart.defaults.value);
  const imports = importsOf(scope);
  if (imports.length === 0) return own;
  const offered = withSubcharts(scope, {}, own, true);
  const inside = (path: Path): Path => path.slice(scope.prefix.length);
  const parts = imports.map(({ from, to }) => nest(inside(to), objectAt(offered, ...inside(from))));
  return objectAt([...parts.reverse(), own].reduce<Json>(mergeDeep, {}));
}

/** What templates see as `.Values`, given what the user's sources come to. */
export function coalesce(scope: Scope, given: JsonObject, imports = true): JsonObject {
  const defaults = imports ? defaultsWithImports(scope) : objectAt(scope.chart.defaults.value);
  return withSubcharts(scope, given, defaults, imports);
}

/** The scope without the dependencies that conditions or tags switch off. */
export function switchedOn(top: Scope, given: JsonObject): Scope {
  const values = top.children.length ? coalesce(top, given, false) : {};
  const prune = (scope: Scope): Scope => {
    const isOn = ({ dependency }: Scope): boolean =>
      !dependency || isSwitchedOn(dependency, objectAt(values, ...scope.prefix), objectAt(values, 'tags')) !== false;
    return { ...scope, children: scope.children.filter(isOn).map(prune) };
  };
  return prune(top);
}
