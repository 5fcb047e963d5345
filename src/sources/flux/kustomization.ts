import ignore from 'ignore';
import { ancestorsOf, joinPath, relativePath } from '../../repo/paths.ts';
import { InputError } from '../../yaml/errors.ts';
import { at, listAt, objectAt, stringAt } from '../../yaml/json.ts';
import { routed } from '../../yaml/origin.ts';
import { refuseDoubtful } from '../gitops/doubt.ts';
import { type Folder, sourcePath } from '../gitops/git-source.ts';
import { lineOf, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { kustomizationIn } from '../kustomize/fields.ts';
import { implied, type Kustomization, type Override, overridden, readKustomization } from '../kustomize/layer.ts';
import { builtManifests, gather, runBuild } from '../kustomize/render.ts';
import type { Unit } from '../unit.ts';
import { findRef, openFluxSource, readRef } from './sources.ts';
import { Substitution, substitutionSources } from './substitution.ts';

/** What the source controller leaves out of every artifact. */
const ALWAYS_IGNORED = [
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
function resourcesBelow({ space, folder }: Folder): string[] {
  const { tree } = space;
  const rulesIn = (base: string): string =>
    (tree.typeOf(joinPath(base, '.sourceignore')) && space.read(joinPath(base, '.sourceignore'))?.text) || '';
  const defaults = ignore().add(ALWAYS_IGNORED);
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
    const [path, isFolder] = [joinPath(folder, entry), entry.endsWith('/')];
    if (isIgnored(path, isFolder ? '/' : '')) return true;
    return isFolder && kustomizationIn(tree, path) !== undefined && folders.push(entry.slice(0, -1)) > 0;
  });
  return [...folders, ...files.filter((file) => /\.ya?ml$/.test(file))].sort().map((path) => `./${path}`);
}

/** `commonMetadata` goes on each object itself, after everything else, and never on a pod template. */
export function commonLabels({ manifest }: ReleaseObject): Override {
  const path = ['spec', 'commonMetadata', 'labels'];
  const pairs = objectAt(manifest.value, ...path);
  const value = Object.keys(pairs).length > 0 ? [{ pairs }] : null;
  return {
    field: 'labels',
    path: [],
    from: { value, origin: routed((asked) => ({ origin: manifest.origin, path: [...path, ...asked.slice(2)] })) },
  };
}

function edited(base: Kustomization, release: ReleaseObject): Kustomization {
  const fields = ['patches', 'components', 'images', 'namePrefix', 'nameSuffix'].map(
    (field) => [field, field] as const,
  );
  const overrides = [['namespace', 'targetNamespace'] as const, ...fields].map(([field, key]) => ({
    field,
    from: release.manifest,
    path: ['spec', key],
  }));
  const result = overridden(base, [...overrides, commonLabels(release)]);
  if (at(release.manifest.value, 'spec', 'ignoreMissingComponents') !== true) return result;
  const components = listAt(result.spec, 'components').filter((path) =>
    base.space.tree.typeOf(joinPath(base.folder, `${path}`)),
  );
  return { ...result, spec: { ...result.spec, components }, blob: undefined };
}

export function fluxKustomizationUnit(release: ReleaseObject): Unit {
  const { manifest, namespace, catalog } = release;
  const source = readRef(at(manifest.value, 'spec', 'sourceRef'), namespace);
  return releaseUnit(release, {
    site: stringAt(manifest.value, 'spec', 'kubeConfig', 'secretRef', 'name'),
    isReady: () =>
      [source, ...substitutionSources(release)].every(
        (ref) => findRef(catalog, ref) ?? (ref.kind === 'GitRepository' && ref.name === 'flux-system'),
      ),
    async render(context, output) {
      const entry = lineOf(release, 'spec', 'path');
      const place = await openFluxSource(
        catalog,
        source,
        sourcePath(stringAt(manifest.value, 'spec', 'path')),
        entry,
        context,
        output,
      );
      const { space, folder } = place;
      if (space.tree.typeOf(folder) !== 'folder') throw new InputError(`${folder} is not a folder`, entry());
      const own = readKustomization(space, folder);
      const resources = own ? undefined : resourcesBelow(place);
      if (resources?.length === 0) return;
      const base =
        own ??
        implied(space, folder, { resources: resources ?? [] }, { origin: manifest.origin, path: ['spec', 'path'] });
      const built = await runBuild(await gather(edited(base, release), context, output), context, {
        origin: manifest.origin,
        path: ['spec', 'patches'],
      });
      const substitution = new Substitution(release);
      const manifests = substitution.isActive
        ? substitution.apply(built, context, output)
        : builtManifests(built, context);
      refuseDoubtful(manifests);
      output.manifests = manifests;
    },
  });
}
