import { blamed, blamedLater, InputError } from '../../base/errors.ts';
import type { Trace } from '../../base/origin.ts';
import { sameRepository, withoutCredentials } from '../../base/url.ts';
import type { GitReference } from '../../host/download/access.ts';
import { joinPath } from '../../tree/paths.ts';
import { FileSource } from '../file-source.ts';
import type { RenderSession } from '../session.ts';

export interface Folder {
  fileSource: FileSource;
  folder: string;
}

/** A source's path starts at its root, whether it is written `./apps`, `/apps` or `apps`. */
export function sourcePath(written: string | undefined): string {
  return joinPath((written ?? '').replace(/^\/+/, '') || '.');
}

/** A path that is gone from the trunk is an error to report; on another branch or tag it may well exist. */
function followsTrunk({ ref, range }: GitReference): boolean {
  return !range && (!ref || /^(?:refs\/heads\/)?(?:main|master)$/.test(ref));
}

/**
 * A git source means this repository when its path exists here and no git remote says otherwise.
 * @param source undefined when the object that gives the URL is not in the scan.
 */
export async function openGitSource(
  source: GitReference | undefined,
  path: string,
  entry: () => Trace,
  session: RenderSession,
): Promise<Folder> {
  const remotes = await session.context.remotes();
  const isNamed = source !== undefined && remotes.some((remote) => sameRepository(remote, source.url));
  const exists = blamed(entry, () => session.context.tree.typeOf(path)) !== undefined;
  const isLocal = !source || (exists ? isNamed || remotes.length === 0 : isNamed && followsTrunk(source));
  const fileSource = isLocal
    ? session.repository
    : FileSource.foreign(
        await blamedLater(entry, session.context.fetcher.git(source)),
        withoutCredentials(source.url),
        entry,
      );
  if (blamed(entry, () => fileSource.tree.typeOf(path))) return { fileSource, folder: fileSource.tree.realPath(path) };
  session.repository.dependOn(path);
  const where = !source
    ? 'this repository, and its source is not in the scan'
    : isLocal
      ? 'this repository'
      : withoutCredentials(source.url);
  throw new InputError(`${path} does not exist in ${where}`, entry());
}
