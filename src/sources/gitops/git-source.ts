// Decides whether a release's source is this repository, and opens it.

import { blamed, blamedLater, InputError } from '../../base/errors.ts';
import type { Trace } from '../../base/origin.ts';
import { sameRepository } from '../../base/url.ts';
import { parseVersion } from '../../gotemplate/functions/constraints.ts';
import type { ArtifactReference, ChartReference, GitReference } from '../../host/download/access.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import { FileSource } from '../file-source.ts';
import { unpacked } from '../helm/chart.ts';
import type { RenderSession } from '../session.ts';
import { mounted } from './mounts.ts';
import { UNKNOWN } from './unknown-values.ts';

export interface Folder {
  fileSource: FileSource;
  folder: string;
}

/** The root of a source, with what an error calls it. */
export interface SourceRoot {
  files: FileSource;
  name: string;
}

const HERE = 'this repository';

/** A source's path starts at its root, whether it is written `./apps`, `/apps` or `apps`. */
export function sourcePath(written: string | undefined): string {
  return joinPath((written ?? '').replace(/^\/+/, '') || '.');
}

/** The folder of this repository that `mirrors` says a URL holds. An entry may end in `//FOLDER`. */
export function mirroredFolder(url: string, { context }: RenderSession): string | undefined {
  const mirrors = (context.config.settings.mirrors ?? []).map((entry) => entry.split(/(?<!:)\/\//));
  const found = mirrors.find(([mirror = '']) => sameRepository(mirror, url));
  return found && sourcePath(found[1]);
}

export function repositoryRoot(folder: string, { repository }: RenderSession): SourceRoot {
  return { files: folder === '.' ? repository : mounted([{ at: '.', source: repository, from: folder }]), name: HERE };
}

/** A path that is gone from the trunk is an error to report; on another branch or tag it may well exist. */
function followsTrunk({ ref, range }: GitReference): boolean {
  return !range && (!ref || ref.includes(UNKNOWN) || /^(?:refs\/heads\/)?(?:main|master)$/.test(ref));
}

export async function downloadedGit(
  source: GitReference,
  entry: () => Trace,
  session: RenderSession,
): Promise<SourceRoot> {
  if (`${source.url} ${source.ref}`.includes(UNKNOWN))
    throw new InputError('its repository or revision is not known', entry(), 'unknown-value');
  const name = source.url;
  return {
    files: FileSource.foreign(await blamedLater(entry, session.context.fetcher.git(source)), name, entry),
    name,
  };
}

export async function downloadedArtifact(
  source: ArtifactReference,
  entry: () => Trace,
  session: RenderSession,
): Promise<SourceRoot> {
  const name = source.url;
  const tree = await unpacked(await blamedLater(entry, session.context.fetcher.artifact(source)), name, entry);
  return { files: FileSource.foreign(tree, name, entry), name };
}

/**
 * A git source means this repository when its path exists here and no git remote says otherwise.
 * @param source undefined when the object that gives the URL is not in the scan.
 */
export async function gitRoot(
  source: GitReference | undefined,
  path: string,
  entry: () => Trace,
  session: RenderSession,
): Promise<SourceRoot> {
  if (!source) return { files: session.repository, name: `${HERE}, and its source is not in the scan` };
  const remotes = await session.context.remotes();
  const mirrored = mirroredFolder(source.url, session);
  const isNamed = mirrored !== undefined || remotes.some((remote) => sameRepository(remote, source.url));
  const exists = blamed(entry, () => session.context.tree.typeOf(joinPath(mirrored ?? '.', path))) !== undefined;
  const isGuess = exists && source.url.includes(UNKNOWN);
  if (isGuess)
    session.assume('A source whose URL is not known is taken to be this repository, where its path exists here.');
  if (exists ? isNamed || isGuess || remotes.length === 0 : isNamed && followsTrunk(source))
    return repositoryRoot(mirrored ?? '.', session);
  return downloadedGit(source, entry, session).catch((error: unknown) => {
    if (!(error instanceof InputError) || !exists || path === '.') throw error;
    throw new InputError(
      `${error.message}. If that is this repository, list it under mirrors`,
      error.place,
      error.code,
    );
  });
}

export function folderIn({ files, name }: SourceRoot, path: string, entry: () => Trace): Folder {
  if (blamed(entry, () => files.tree.typeOf(path))) return { fileSource: files, folder: files.tree.realPath(path) };
  files.dependOn(path);
  throw new InputError(`${files.describeAbsent(path)} in ${name}`, entry());
}

export async function openGitSource(
  source: GitReference | undefined,
  path: string,
  entry: () => Trace,
  session: RenderSession,
): Promise<Folder> {
  return folderIn(await gitRoot(source, path, entry, session), path, entry);
}

/** The same artifact as a chart, which has only tags that are versions, and no filter. */
export function chartIn({ url, ref, range, filter }: ArtifactReference): ChartReference | undefined {
  // A tag spells a version's "+" as "_".
  const version = range ?? ref?.replace('_', '+');
  if (!version || filter || !(range || version.startsWith('sha256:') || parseVersion(version))) return undefined;
  const path = url.replace(/^oci:\/\//, '');
  return { repository: `oci://${folderOf(path)}`, name: nameOf(path), version };
}
