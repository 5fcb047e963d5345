// One kustomization, with what its deployer adds to it.

import { remember } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { at, isObject, type Json, type JsonObject, listAt, mergeDeep, objectAt, type Path } from '../../base/json.ts';
import { type Address, locate, type Origin, pinned, routed } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Blob } from '../../tree/blob.ts';
import { joinPath } from '../../tree/paths.ts';
import type { Sourced, TextHome } from '../../yaml/source.ts';
import type { FileSource } from '../file-source.ts';
import type { Capabilities } from '../unit.ts';
import { canonical, kustomizationIn } from './fields.ts';

/** A kustomization's own settings, before anything that it names is read. */
export interface Kustomization {
  fileSource: FileSource;
  folder: string;
  spec: JsonObject;
  origin: Origin;
  /** The file's bytes, while `spec` is still just what they say. */
  blob?: Blob;
  /** Objects that come from elsewhere, such as a release that is being post-rendered. */
  given?: RenderedObjects;
  /** What its deployer passes on to every chart of the build, in place of their own settings. */
  capabilities?: Capabilities;
}

export interface Text {
  blob: Blob;
  home: TextHome;
}

/** Objects that know their own origins. */
export interface RenderedObjects {
  blob: Blob;
  manifests: Manifest[];
}

/** A kustomization with all that it names. */
export interface Layer extends Kustomization {
  resources: (Layer | Text | RenderedObjects)[];
  components: Layer[];
  /** The configurations of built-in generators and transformers. */
  configs: Sourced[];
  /** Patches and other files, by the name written. */
  files: Map<string, Text>;
}

const specs = new WeakMap<Blob, { spec: JsonObject; isAsWritten: boolean }>();

/** The kustomization in a folder, if it has one. */
export function readKustomization(fileSource: FileSource, folder: string): Kustomization | undefined {
  const file = kustomizationIn(fileSource.tree, folder);
  const blob = file && fileSource.read(file);
  if (!file || !blob) {
    fileSource.read(joinPath(folder, 'kustomization.yaml'));
    return undefined;
  }
  fileSource.claim(file);
  const { value, origin } = fileSource.document(file, blob, 'kustomize');
  if (!isObject(value))
    throw new InputError(`the kustomization is ${value === null ? 'empty' : 'not a map'}`, origin.locate([]));
  const { spec, isAsWritten } = remember(specs, blob, () => {
    const normal = objectAt(canonical(value));
    return { spec: normal, isAsWritten: JSON.stringify(normal) === JSON.stringify(value) };
  });
  return { fileSource, folder, spec, origin, blob: isAsWritten ? blob : undefined };
}

/** A setting that a release lays over a kustomization. Lists are appended to, maps merged, anything else replaced. */
export interface Override {
  field: string;
  /** The object that holds the setting, and where. */
  from: Sourced;
  path: Path;
  /** For a list: which of its items are added. */
  keeps?: (item: Json, index: number) => boolean;
}

function withOverride(base: Kustomization, { field, from, path, keeps }: Override): Kustomization {
  const value = at(from.value, ...path);
  if (value === undefined || value === null || value === '') return base;
  const own = Array.isArray(value) ? listAt(base.spec, field) : [];
  const kept = [...listAt(value).entries()].filter(([index, item]) => keeps?.(item, index) ?? true);
  const merged = Array.isArray(value)
    ? [...own, ...kept.map(([, item]) => item)]
    : mergeDeep(at(base.spec, field), value);
  const origin = routed((asked): Address => {
    const [first, key, ...rest] = asked;
    const isOwn = typeof key === 'number' ? key < own.length : key !== undefined && at(value, key) === undefined;
    if (first !== field || isOwn) return { origin: base.origin, path: asked };
    return {
      origin: from.origin,
      path:
        key === undefined
          ? path
          : [...path, typeof key === 'number' ? (kept[key - own.length]?.[0] ?? key - own.length) : key, ...rest],
    };
  });
  return { ...base, spec: { ...base.spec, ...objectAt(canonical({ [field]: merged })) }, origin, blob: undefined };
}

/** The kustomization as Flux or Argo CD edits it before building. */
export function overridden(base: Kustomization, overrides: Override[]): Kustomization {
  return overrides.reduce(withOverride, base);
}

/** A kustomization that exists in no file, and is blamed on the object that asks for it. */
export function implied(fileSource: FileSource, folder: string, spec: JsonObject, asker: Address): Kustomization {
  return { fileSource, folder, spec, origin: pinned(() => locate(asker)) };
}

/** The `components` under `holder`, without those that are missing if it says `ignoreMissingComponents`. */
export function componentsOverride({ fileSource, folder }: Kustomization, from: Sourced, holder: Path): Override {
  const skipsMissing = at(from.value, ...holder, 'ignoreMissingComponents') === true;
  const exists = (item: Json): boolean => {
    const path = joinPath(folder, `${item}`);
    fileSource.dependOn(joinPath(path, 'kustomization.yaml'));
    return fileSource.tree.typeOf(path) !== undefined;
  };
  return { field: 'components', from, path: [...holder, 'components'], keeps: skipsMissing ? exists : undefined };
}
