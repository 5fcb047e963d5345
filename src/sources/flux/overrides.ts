// Applies the patches and metadata that Flux objects add.

import { at, type Json, listAt, mergeDeep, objectAt, type Path } from '../../base/json.ts';
import { pinned, routed } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Override } from '../kustomize/layer.ts';
import type { Found } from '../unit.ts';

/** The beta APIs also took patches as objects. Each becomes an entry of `patches`, blamed on its first line. */
function legacyPatches({ value, origin }: Manifest, path: Path, holdsTarget: boolean): Override {
  const patches = listAt(value, ...path).map(
    (entry): Json =>
      holdsTarget
        ? { target: objectAt(entry, 'target'), patch: JSON.stringify(listAt(entry, 'patch'), null, 1) }
        : { patch: JSON.stringify(entry, null, 1) },
  );
  const entries = routed((asked) => ({
    origin: pinned(() => origin.locate([...path, ...asked.slice(0, 1)])),
    path: [],
  }));
  return { field: 'patches', from: { value: patches.length > 0 ? patches : null, origin: entries }, path: [] };
}

/** The patches of a Kustomization's spec or of a post-renderer, in the order that kustomize applies them. */
export function patchOverrides(manifest: Manifest, holder: Path): Override[] {
  return [
    legacyPatches(manifest, [...holder, 'patchesStrategicMerge'], false),
    { field: 'patches', from: manifest, path: [...holder, 'patches'] },
    legacyPatches(manifest, [...holder, 'patchesJson6902'], true),
  ];
}

/** `commonMetadata` goes on each object itself, after everything else, and never on a pod template. */
export function withCommonMetadata(objects: Manifest[], { manifest: release }: Found): Manifest[] {
  const written = objectAt(release.value, 'spec', 'commonMetadata');
  const metadata = Object.fromEntries(
    ['labels', 'annotations'].flatMap((field) => (at(written, field) ? [[field, objectAt(written, field)]] : [])),
  );
  if (Object.keys(metadata).length === 0) return objects;
  return objects.map((object) => ({
    ...object,
    value: objectAt(mergeDeep(object.value, { metadata })),
    origin: routed((path) =>
      path.length > 2 && at({ metadata }, ...path) !== undefined
        ? { origin: release.origin, path: ['spec', 'commonMetadata', ...path.slice(1)] }
        : { origin: object.origin, path },
    ),
  }));
}
