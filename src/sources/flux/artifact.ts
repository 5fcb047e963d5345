// Decides which files a Flux source's artifact holds, and where they come from.

import { unique } from '../../base/collections.ts';
import { InputError, tolerant } from '../../base/errors.ts';
import { at, type Json, listAt, stringAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import { sameRepository } from '../../base/url.ts';
import type { ArtifactReference, GitReference } from '../../host/download/access.ts';
import { ancestorsOf, isUnder, joinPath } from '../../tree/paths.ts';
import {
  downloadedArtifact,
  downloadedGit,
  type Folder,
  folderIn,
  gitRoot,
  mirroredFolder,
  repositoryRoot,
  type SourceRoot,
  sourcePath,
} from '../gitops/git-source.ts';
import { type MissingMount, type Mount, mounted } from '../gitops/mounts.ts';
import { lineOf, type ReleaseObject } from '../gitops/release.ts';
import { textOf } from '../helm/chart.ts';
import type { RenderSession } from '../session.ts';
import type { Found } from '../unit.ts';
import { generatedMounts } from './artifact-generator.ts';
import { withoutIgnored } from './source-ignore.ts';
import { describeRef, findRef, type SourceRef } from './sources.ts';

const MAX_DEPTH = 8;

function refField({ manifest: { value } }: Found, name: string): string | undefined {
  return textOf(at(value, 'spec', 'ref', name));
}

function urlOf(source: Found | undefined): string {
  const spec = at(source?.manifest.value, 'spec');
  return stringAt(spec, 'url') ?? [stringAt(spec, 'endpoint'), stringAt(spec, 'bucketName')].filter(Boolean).join('/');
}

function gitReference(source: Found): GitReference {
  const exact = refField(source, 'commit') ?? refField(source, 'name');
  const range = exact ? undefined : refField(source, 'semver');
  return {
    url: urlOf(source),
    submodules: at(source.manifest.value, 'spec', 'recurseSubmodules') === true,
    range,
    ref: range ? undefined : (exact ?? refField(source, 'tag') ?? refField(source, 'branch')),
  };
}

export function artifactReference(source: Found): ArtifactReference {
  const digest = refField(source, 'digest');
  const range = digest ? undefined : refField(source, 'semver');
  return {
    url: urlOf(source),
    ref: range ? undefined : (digest ?? refField(source, 'tag')),
    range,
    filter: range && refField(source, 'semverFilter'),
    mediaType: stringAt(source.manifest.value, 'spec', 'layerSelector', 'mediaType'),
  };
}

/** The folder of this repository that `mirrors` says an OCIRepository or Bucket holds. */
export function mirroredBy(source: Found | undefined, session: RenderSession): string | undefined {
  const names = [urlOf(source), stringAt(source?.manifest.value, 'spec', 'bucketName')];
  return names.map((name) => (name ? mirroredFolder(name, session) : undefined)).find(Boolean);
}

class Artifacts {
  constructor(
    private readonly release: ReleaseObject,
    private readonly entry: () => Trace,
    private readonly session: RenderSession,
  ) {}

  /** @param path what is wanted of it, which may show that the source is this repository. */
  async open(ref: SourceRef, path: string, depth = 0): Promise<SourceRoot> {
    if (depth > MAX_DEPTH) throw new InputError(`${describeRef(ref)} is built from itself`, this.entry());
    const source = findRef(this.release.catalog, ref);
    if (ref.kind === 'ExternalArtifact' && source) {
      const open = async (inner: SourceRef, wanted: string) => (await this.open(inner, wanted, depth + 1)).files;
      return { files: mounted(await generatedMounts(source, ref.name, path, open)), name: describeRef(ref) };
    }
    const root = await (ref.kind === 'GitRepository' ? this.git(source, path, depth) : this.pushed(ref, source, path));
    return { ...root, files: withoutIgnored(root.files, stringAt(source?.manifest.value, 'spec', 'ignore')) };
  }

  private async git(source: Found | undefined, path: string, depth: number): Promise<SourceRoot> {
    const includes = listAt(source?.manifest.value, 'spec', 'include');
    const placeOf = (include: Json): string =>
      sourcePath(stringAt(include, 'toPath') ?? stringAt(include, 'repository', 'name'));
    const isIncluded = includes.some((include) => isUnder(path, placeOf(include)) || isUnder(placeOf(include), path));
    const root = await gitRoot(source && gitReference(source), isIncluded ? '.' : path, this.entry, this.session);
    if (!source || includes.length === 0) return root;
    const mount = async (include: Json): Promise<Mount | MissingMount> => {
      const ref = {
        kind: 'GitRepository',
        namespace: source.namespace,
        name: stringAt(include, 'repository', 'name') ?? '',
      };
      const from = sourcePath(stringAt(include, 'fromPath'));
      try {
        const { files } = await this.included(ref, from, urlOf(source), depth);
        return { at: placeOf(include), source: files, from };
      } catch (error) {
        if (error instanceof InputError)
          return { at: placeOf(include), error: new InputError(error.message, undefined, error.code) };
        throw error;
      }
    };
    const mounts = await Promise.all(includes.map(mount));
    return { ...root, files: mounted([{ at: '.', source: root.files, from: '.' }, ...mounts]) };
  }

  private async included(ref: SourceRef, from: string, outer: string, depth: number): Promise<SourceRoot> {
    const source = findRef(this.release.catalog, ref);
    if (!source)
      throw new InputError(`needs ${describeRef(ref)}, which is not in the scan`, undefined, 'unknown-value');
    // Every repository has a root, so with no remote to go by, that path shows nothing.
    const isOther =
      from === '.' && !sameRepository(urlOf(source), outer) && mirroredBy(source, this.session) === undefined;
    if (!isOther || (await this.session.context.remotes()).length > 0) return this.open(ref, from, depth + 1);
    return downloadedGit(gitReference(source), this.entry, this.session);
  }

  /** CI pushes the repository, or the folder of it that holds Flux's own objects. */
  private folderHolding(path: string, source: Found | undefined): string | undefined {
    const { tree } = this.session.context;
    const holds = (folder: string): boolean => tolerant(() => tree.typeOf(joinPath(folder, path))) !== undefined;
    if (path === '.' || holds('.')) return path === '.' ? undefined : '.';
    const files = [this.release, ...(source ? [source] : [])].map((one) => lineOf(one, 'kind')().file);
    return unique(files.flatMap((file) => ancestorsOf(file).reverse())).find(holds);
  }

  private async pushed(ref: SourceRef, source: Found | undefined, path: string): Promise<SourceRoot> {
    const { session, entry } = this;
    const named = source ? `${describeRef(ref)} (${urlOf(source)})` : describeRef(ref);
    const mirrored = mirroredBy(source, session);
    const folder = mirrored ?? (ref.kind === 'ExternalArtifact' ? undefined : this.folderHolding(path, source));
    if (folder && !mirrored)
      session.assume(
        `${named} is taken to hold ${folder === '.' ? 'this repository' : `the folder ${folder}`}, since its releases' paths exist there.`,
      );
    if (folder) return repositoryRoot(folder, session);
    if (source && ref.kind === 'OCIRepository') return downloadedArtifact(artifactReference(source), entry, session);
    const needs = `needs ${path === '.' ? 'the manifests' : path} from ${named}`;
    if (!source) throw new InputError(`${needs}, which is not in the scan`, entry(), 'unknown-value');
    throw new InputError(
      `${needs}, and no bucket is read; list it under mirrors if it holds this repository, or scan it with --generator`,
      entry(),
      'unsupported',
    );
  }
}

/** The folder that a path names in a Flux source. */
export async function openFluxSource(
  release: ReleaseObject,
  ref: SourceRef,
  path: string,
  entry: () => Trace,
  session: RenderSession,
): Promise<Folder> {
  return folderIn(await new Artifacts(release, entry, session).open(ref, path), path, entry);
}
