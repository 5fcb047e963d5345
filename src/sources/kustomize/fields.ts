// Knows which fields of a kustomization name files.

import { remember } from '../../base/collections.ts';
import { at, isObject, type Json, type JsonObject, listAt, type Path, put, stringAt } from '../../base/json.ts';
import { joinPath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function kustomizationIn(tree: Tree, folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => joinPath(folder, name)).find((path) => tree.typeOf(path) === 'file');
}

/** A `resource` is a file or a kustomization; a `config` holds generators or transformers; a `file` is only read. */
export type ReferenceRole = 'resource' | 'component' | 'config' | 'file';

/** A place in a kustomization that names a file, a folder or a URL. */
export interface Reference {
  role: ReferenceRole;
  path: Path;
  target: string;
  /** A generator's `KEY=` before the file name. */
  prefix: string;
}

const EACH = '*';
const GENERATOR_FIELDS = [['files', EACH], ['envs', EACH], ['env']];

/** Every field through which kustomize reads something. */
const KUSTOMIZATION_FIELDS: [ReferenceRole, string[]][] = [
  ['resource', ['resources', EACH]],
  ['resource', ['bases', EACH]],
  ['component', ['components', EACH]],
  ...['generators', 'transformers', 'validators'].map((field): [ReferenceRole, string[]] => ['config', [field, EACH]]),
  ...[
    ...['crds', 'configurations', 'patchesStrategicMerge'].map((field) => [field, EACH]),
    ...['patches', 'patchesJson6902', 'replacements'].map((field) => [field, EACH, 'path']),
    ...['configMapGenerator', 'secretGenerator'].flatMap((field) =>
      GENERATOR_FIELDS.map((rest) => [field, EACH, ...rest]),
    ),
    ['openapi', 'path'],
  ].map((path): [ReferenceRole, string[]] => ['file', path]),
];

const BUILTIN_FIELDS = [
  ['path'],
  ['paths', EACH],
  ['targetFilePath'],
  ['replacements', EACH, 'path'],
  ...GENERATOR_FIELDS,
].map((path): [ReferenceRole, string[]] => ['file', path]);

const CANONICAL = new Map(
  [...KUSTOMIZATION_FIELDS, ...BUILTIN_FIELDS]
    .flatMap(([, path]) => path)
    .concat('helmCharts', 'helmGlobals', 'helmChartInflationGenerator', 'namespace', 'patch', 'kind')
    .map((key) => [key.toLowerCase(), key]),
);

/** Kustomize matches field names in any case, so `Resources:` must not slip past. Values of charts stay as they are. */
export function canonical(value: Json, depth = 0): Json {
  if (Array.isArray(value)) return value.map((item) => canonical(item, depth));
  if (!isObject(value) || depth > 1) return value;
  const result: JsonObject = {};
  for (const [key, inner] of Object.entries(value)) {
    const known = CANONICAL.get(key.toUpperCase().toLowerCase());
    put(result, known ?? key, known ? canonical(inner, depth + 1) : inner);
  }
  return result;
}

function expand(value: Json | undefined, pattern: string[], path: Path = []): Path[] {
  const [key, ...rest] = pattern;
  if (value === undefined) return [];
  if (key === undefined) return [path];
  const keys: Path = key === EACH ? [...listAt(value).keys()] : [key];
  return keys.flatMap((next) => expand(at(value, next), rest, [...path, next]));
}

/** Some fields take either a file name or the YAML itself. */
export function isInline(text: string): boolean {
  return /\n|^\s*\{|:\s/.test(text.trim());
}

function references(value: Json, fields: [ReferenceRole, string[]][]): Reference[] {
  return fields.flatMap(([role, pattern]) =>
    expand(value, pattern).flatMap((path) => {
      const written = stringAt(value, ...path);
      const mayBeInline = role === 'config' || path[0] === 'patchesStrategicMerge' || path[0] === 'paths';
      if (!written || (mayBeInline && role !== 'config' && isInline(written))) return [];
      const prefix = pattern.includes('files') ? written.slice(0, written.indexOf('=') + 1) : '';
      return [{ role, path, prefix, target: written.slice(prefix.length) }];
    }),
  );
}

const known = new WeakMap<JsonObject, Reference[]>();

export function referencesOf(kustomization: JsonObject): Reference[] {
  return remember(known, kustomization, () => references(kustomization, KUSTOMIZATION_FIELDS));
}

/** The files that a built-in generator's or transformer's configuration names. */
export function referencesOfBuiltin(config: Json): Reference[] {
  return references(config, BUILTIN_FIELDS);
}
