// Turns a Flux Kustomization into a unit.

import { blamed, InputError } from '../../base/errors.ts';
import { at, stringAt } from '../../base/json.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { joinPath } from '../../tree/paths.ts';
import { type Folder, sourcePath } from '../gitops/git-source.ts';
import { lineOf, needed, ownLine, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { kustomizationIn } from '../kustomize/fields.ts';
import { componentsOverride, implied, type Kustomization, overridden, readKustomization } from '../kustomize/layer.ts';
import { gather, runBuild } from '../kustomize/render.ts';
import type { Found, Unit } from '../unit.ts';
import { openFluxSource } from './artifact.ts';
import { fluxDestination } from './destination.ts';
import { patchOverrides, withCommonMetadata } from './overrides.ts';
import { findRef, readRef } from './sources.ts';
import { Substitution, substitutionSources } from './substitution.ts';

/** For a folder with no kustomization.yaml Flux takes every YAML file below it, and every folder that has one. */
function resourcesBelow({ fileSource: { tree }, folder }: Folder): string[] {
  const folders: string[] = [];
  const files = tree.walk(
    folder,
    (entry) =>
      entry.endsWith('/') &&
      kustomizationIn(tree, joinPath(folder, entry)) !== undefined &&
      folders.push(entry.slice(0, -1)) > 0,
  );
  return [...folders, ...files.filter((file) => /\.ya?ml$/.test(file))].sort().map((path) => `./${path}`);
}

const SKIPS = { 'kustomize.toolkit.fluxcd.io/ssa': 'ignore', 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' };

function whySkipped({ value }: Manifest): string | undefined {
  const [key] =
    Object.entries(SKIPS).find(([name, word]) =>
      ['annotations', 'labels'].some((field) => stringAt(value, 'metadata', field, name)?.toLowerCase() === word),
    ) ?? [];
  return key && `Flux does not apply it, because of ${key}`;
}

function edited(base: Kustomization, { manifest }: ReleaseObject): Kustomization {
  const overrides = ['targetNamespace', 'images', 'namePrefix', 'nameSuffix'].map((key) => ({
    field: key === 'targetNamespace' ? 'namespace' : key,
    from: manifest,
    path: ['spec', key],
  }));
  const components = componentsOverride(base, manifest, ['spec']);
  return overridden(base, [...overrides, components, ...patchOverrides(manifest, ['spec'])]);
}

export function fluxKustomizationUnit(found: Found): Unit {
  const { manifest, namespace } = found;
  const source = readRef(at(manifest.value, 'spec', 'sourceRef'), namespace);
  return releaseUnit(
    found,
    {
      isReady: (release) =>
        [source, ...substitutionSources(release)].every(
          (ref) => findRef(release.catalog, ref) ?? (ref.kind === 'GitRepository' && ref.name === 'flux-system'),
        ),
    },
    async (release, session) => {
      session.deployTo(fluxDestination(release));
      const substitution = new Substitution(release);
      const entry = lineOf(release, 'spec', 'path');
      const path = sourcePath(stringAt(manifest.value, 'spec', 'path'));
      const place = await needed(ownLine(release, entry), openFluxSource(release, source, path, entry, session));
      const { fileSource, folder } = place;
      if (fileSource.tree.typeOf(folder) !== 'folder') throw new InputError(`${folder} is not a folder`, entry());
      const own = readKustomization(fileSource, folder);
      const resources = own ? undefined : blamed(entry, () => resourcesBelow(place));
      if (resources?.length === 0) return [];
      const base =
        own ??
        implied(
          fileSource,
          folder,
          { resources: resources ?? [] },
          { origin: manifest.origin, path: ['spec', 'path'] },
        );
      const built = await runBuild(await gather(edited(base, release), session), session, {
        origin: manifest.origin,
        path: ['spec', 'patches'],
      });
      return session.created(withCommonMetadata(substitution.apply(built, session), release), whySkipped);
    },
  );
}
