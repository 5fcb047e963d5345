// Finds security settings in values that no template reads.

import { isDeepStrictEqual } from 'node:util';
import { distance } from 'fastest-levenshtein';
import { minBy, remember } from '../../../base/collections.ts';
import { at, formatPath, isObject, type Json, listAt, type Path, stringAt } from '../../../base/json.ts';
import type { Origin } from '../../../base/origin.ts';
import { nearest } from '../../../base/words.ts';
import { spend } from '../../../gotemplate/budget.ts';
import { Key } from '../../../gotemplate/tag.ts';
import { sha256 } from '../../../tree/blob.ts';
import type { UnusedValue } from '../../unit.ts';
import type { Release } from '../release.ts';
import { bounded } from './evaluator.ts';
import { Library, programOf } from './library.ts';
import { Reach } from './reach.ts';
import { allScopes, importsOf, type Scope, scopeOf } from './scopes.ts';

/** Values that a user wrote for a chart, as against the chart's own defaults. */
interface Given {
  value: Json;
  origin: Origin;
  text: string | undefined;
  /** Where its root is in the top chart's values. */
  prefix: Path;
  /** The keys to look under, for a parent chart's values.yaml. */
  only?: string[];
}

interface Readable {
  root: Key;
  named: Set<Key>;
  whole: Set<Key>;
}

const SECURITY =
  /security(?:context|profile|polic|standard|level)|podsecurity|privileged$|privilegeesc|^host(?:network|pid|ipc|port|users)|^runas|^fsgroup|^capabilities$|seccomp|apparmor|selinux|readonlyroot|^supplementalgroups/i;
const OFTEN_MISSPELT = ['securityContext', 'podSecurityContext', 'containerSecurityContext'];

function looksSecurityRelated(name: string): boolean {
  return SECURITY.test(name.replace(/[-_]/g, '')) || (name.length > 12 && !!nearest(name, OFTEN_MISSPELT, 2));
}

/** Paths through maps only: what is in a list is read with the list. Globals are for any chart to read. */
function securityPaths(value: Json | undefined, path: Path): Path[] {
  return Object.entries(isObject(value) ? value : {}).flatMap(([name, item]) => {
    const isEmpty = item === null || (typeof item === 'object' && Object.keys(item).length === 0);
    if (name === 'global' || isEmpty) return [];
    return [...(looksSecurityRelated(name) ? [[...path, name]] : []), ...securityPaths(item, [...path, name])];
  });
}

function givenValues({ values }: Release, top: Scope): Given[] {
  const parents = allScopes(top).filter(({ chart, children }) => chart.fileSource.isLocal && children.length > 0);
  return [
    ...values.flatMap(({ value, origin, blob }) => (origin ? [{ value, origin, text: blob?.text, prefix: [] }] : [])),
    ...parents.map(({ chart, prefix, children }) => ({
      ...chart.defaults,
      text: chart.files.get('values.yaml')?.text,
      prefix,
      only: children.map(({ name }) => name),
    })),
  ];
}

function templatesIn(value: Json | undefined): string[] {
  spend();
  if (typeof value === 'string') return value.includes('{{') ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return [...(isObject(value) ? Object.keys(value) : []), ...Object.values(value)].flatMap(templatesIn);
}

function reachOf(scope: Scope, library: Library, root: Key, texts: string[]): Reach {
  const values = root.below(scope.prefix);
  const subcharts = scope.children.map(({ name }) => name);
  const reach = new Reach(library, values, subcharts);
  const { chart } = scope;
  const isLibrary = (other: Scope): boolean => stringAt(other.chart.metadata.value, 'type') === 'library';
  const borrowed = allScopes(scope).filter((other) => other === scope || isLibrary(other));
  for (const file of library.files.values()) {
    if (borrowed.includes(file.scope)) reach.program(programOf(file));
  }
  const plainFiles = [...chart.files].filter(
    ([path]) => !/^templates\/|^ci\/|^values.*\.ya?ml$|\.md(?:\.gotmpl)?$/.test(path),
  );
  const fileTexts = plainFiles.filter(([, blob]) => blob.bytes.includes('Values')).map(([, blob]) => blob.text);
  for (const text of [...texts, ...fileTexts]) reach.text(text);
  for (const { from } of importsOf(scope)) reach.whole.add(root.below(from));
  for (const entry of listAt(chart.metadata.value, 'dependencies')) {
    const name = stringAt(entry, 'alias') ?? stringAt(entry, 'name') ?? '';
    // A dependency that is switched off may not have been fetched.
    if (!subcharts.includes(name)) reach.whole.add(values.child(name));
  }
  for (const { conditions } of chart.dependencies) {
    for (const condition of conditions) reach.whole.add(values.below(condition.split('.')));
  }
  reach.whole.add(values.child('tags'));
  return reach;
}

function readableWith(top: Scope, texts: string[]): Readable | undefined {
  const library = new Library(top);
  const root = new Key();
  const readable: Readable = { root, named: new Set(), whole: new Set() };
  for (const scope of allScopes(top)) {
    const reach = bounded(() => reachOf(scope, library, root, texts));
    if (!reach) return undefined;
    for (const key of reach.whole) readable.whole.add(key);
    for (const key of [...reach.named, ...reach.whole, root.below(scope.prefix)]) {
      for (let above: Key | undefined = key; above; above = above.parent) readable.named.add(above);
    }
  }
  return readable;
}

// A chart's variants share their blobs, and mostly the answer.
const readables = new WeakMap<object, Map<string, Readable | undefined>>();

function readableKeys(release: Release, top: Scope): Readable | undefined {
  const scopes = allScopes(top);
  const all = [...release.values, ...scopes.map(({ chart }) => chart.defaults)];
  const texts = bounded(() => all.flatMap(({ value }) => templatesIn(value)));
  if (!texts) return undefined;
  const charts = scopes.map(({ folder, chart }) => [
    folder,
    chart.dependencies.map(({ conditions }) => conditions),
    [...chart.files].map(([path, { hash }]) => path + hash),
  ]);
  const known = remember(readables, top.chart.files.get('Chart.yaml') ?? top, () => new Map());
  return remember(known, sha256(JSON.stringify([charts, texts])), () => readableWith(top, texts));
}

/** Whether some template, in any branch, asks for the key by name. */
export function isAskedFor(release: Release, path: Path): boolean {
  const readable = readableKeys(release, scopeOf(release.chart));
  return readable?.named.has(readable.root.below(path)) === true;
}

/** The first key on the way down to `key` that nothing reads. */
function firstUnread({ named, whole }: Readable, key: Key): Key | undefined {
  const way: Key[] = [];
  for (let above: Key | undefined = key; above; above = above.parent) way.unshift(above);
  return way.some((one) => whole.has(one)) ? undefined : way.find((one) => !named.has(one));
}

/** The read key that was most likely meant: a like name in the same block, or the same name in a near one. */
function meantKey({ named }: Readable, key: Key, within: Key): Key | undefined {
  const name = String(key.name).toLowerCase();
  const written = formatPath(key.path);
  const isAlike = (other: string): boolean =>
    distance(name, other) <= 2 ||
    (Math.min(name.length, other.length) > 8 && (other.includes(name) || name.includes(other)));
  const candidates = [...named].filter(
    (other) => within.holds(other.parent) && isAlike(String(other.name).toLowerCase()),
  );
  return minBy(
    candidates,
    (other) => distance(written, formatPath(other.path)) + (other.parent === key.parent ? 0 : 100),
  );
}

function recurs(value: Json | undefined, within: Json, except: Path, path: Path = []): boolean {
  if (isDeepStrictEqual(path, except)) return false;
  const holdsAll =
    isObject(value) && isObject(within) && Object.keys(value).every((name) => Object.hasOwn(within, name));
  if (holdsAll || isDeepStrictEqual(value, within)) return true;
  const entries = typeof within === 'object' && within !== null ? Object.entries(within) : [];
  return entries.some(([name, item]) => recurs(value, item, except, [...path, name]));
}

/** A key may be there only to hold an anchor. Without the text, a value that shows up again is taken for one. */
function mayHoldAnchor({ value, text }: Given, path: Path): boolean {
  const own = at(value, ...path);
  if (text !== undefined && !/(?:^|[\s[{,])&[\w-]/.test(text)) return false;
  const parts = isObject(own) ? [own, ...Object.values(own)] : [own];
  return parts.some((part) => (text !== undefined || typeof part !== 'boolean') && recurs(part, value, path));
}

export function unusedValuesOf(release: Release): UnusedValue[] {
  const top = scopeOf(release.chart);
  const suspects = givenValues(release, top).flatMap((given) => {
    const paths =
      given.only?.flatMap((name) => securityPaths(at(given.value, name), [name])) ?? securityPaths(given.value, []);
    return paths.map((path) => ({ given, path }));
  });
  const readable = suspects.length > 0 ? readableKeys(release, top) : undefined;
  if (!readable) return [];
  const { root } = readable;
  const reported: [Given, Key][] = [];
  return suspects.flatMap(({ given, path }) => {
    const key = root.below([...given.prefix, ...path]);
    const unread = firstUnread(readable, key);
    if (!unread || reported.some(([other, above]) => other === given && above.holds(key))) return [];
    reported.push([given, key]);
    const meant = meantKey(readable, key, root.below(given.prefix));
    // Under a block that the chart does not know at all, the key may be meant for another chart that shares the file.
    const isMisspelt =
      meant?.parent && key.parent && distance(formatPath(meant.parent.path), formatPath(key.parent.path)) <= 2;
    if ((unread !== key && !isMisspelt) || mayHoldAnchor(given, path)) return [];
    const shown = meant && formatPath(meant.path.slice(given.prefix.length));
    return [{ key: formatPath(path), nearest: shown, trace: given.origin.locate(path) }];
  });
}
