import ignore from 'ignore';
import { InputError } from '../../base/errors.ts';
import { at, stringAt } from '../../base/json.ts';
import { ancestorsOf, joinPath, relativePath } from '../../tree/paths.ts';
import { type Folder, sourcePath } from '../gitops/git-source.ts';
import { lineOf, needed, ownLine, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { kustomizationIn } from '../kustomize/fields.ts';
import {
  implied,
  type Kustomization,
  overridden,
  readKustomization,
  withoutMissingComponents,
} from '../kustomize/layer.ts';
import { gather, runBuild } from '../kustomize/render.ts';
import type { Found, Unit } from '../unit.ts';
import { fluxDestination } from './destination.ts';
import { patchOverrides, withCommonMetadata } from './overrides.ts';
import { findRef, openFluxSource, readRef } from './sources.ts';
import { Substitution, substitutionSources } from './substitution.ts';

/** What the source controller leaves out of an artifact, unless the source has `ignore` rules of its own. */
const IGNORED_BY_DEFAULT = [
  '.github/',
  '.circleci/',
  '.travis.yml',
  '.gitlab-ci.yml',
  'appveyor.yml',
  '.drone.yml',
  'cloudbuild.yaml',
  'codeship-*.yml',
  '.goreleaser.yml',
  '.sops.yaml',
  '.flux.yaml',
];

/** For a folder with no kustomization.yaml Flux takes every YAML file below it, and every folder that has one. */
function resourcesBelow({ fileSource, folder }: Folder, sourceRules: string | undefined): string[] {
  const { tree } = fileSource;
  const rulesIn = (base: string): string =>
    (tree.typeOf(joinPath(base, '.sourceignore')) && fileSource.read(joinPath(base, '.sourceignore'))?.text) || '';
  const defaults = ignore().add(sourceRules ?? IGNORED_BY_DEFAULT);
  const isIgnored = (path: string, suffix: string): boolean =>
    defaults.ignores(path + suffix) ||
    ancestorsOf(path).some(
      (base) =>
        rulesIn(base) &&
        ignore()
          .add(rulesIn(base))
          .ignores(relativePath(base, path) + suffix),
    );
  const folders: string[] = [];
  const files = tree.walk(folder, (entry) => {
    const path = joinPath(folder, entry);
    const isFolder = entry.endsWith('/');
    if (isIgnored(path, isFolder ? '/' : '')) return true;
    return isFolder && kustomizationIn(tree, path) !== undefined && folders.push(entry.slice(0, -1)) > 0;
  });
  return [...folders, ...files.filter((file) => /\.ya?ml$/.test(file))].sort().map((path) => `./${path}`);
}

function edited(base: Kustomization, release: ReleaseObject): Kustomization {
  const fields = ['components', 'images', 'namePrefix', 'nameSuffix'].map((field) => [field, field] as const);
  const overrides = [['namespace', 'targetNamespace'] as const, ...fields].map(([field, key]) => ({
    field,
    from: release.manifest,
    path: ['spec', key],
  }));
  const result = overridden(base, [...overrides, ...patchOverrides(release.manifest, ['spec'])]);
  const skipsMissing = at(release.manifest.value, 'spec', 'ignoreMissingComponents') === true;
  return skipsMissing ? withoutMissingComponents(result) : result;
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
      const entry = lineOf(release, 'spec', 'path');
      const path = sourcePath(stringAt(manifest.value, 'spec', 'path'));
      const place = await needed(
        ownLine(release, entry),
        openFluxSource(release.catalog, source, path, entry, session),
      );
      const { fileSource, folder } = place;
      if (fileSource.tree.typeOf(folder) !== 'folder') throw new InputError(`${folder} is not a folder`, entry());
      const own = readKustomization(fileSource, folder);
      const resources = own
        ? undefined
        : resourcesBelow(place, stringAt(findRef(release.catalog, source)?.manifest.value, 'spec', 'ignore'));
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
      return withCommonMetadata(new Substitution(release).apply(built, session), release);
    },
  );
}
