// Decides which files a path in a helmfile means: its own repository's, by a glob too, or a download's.

import { blamed, blamedLater, InputError } from '../../base/errors.ts';
import type { Trace } from '../../base/origin.ts';
import { fixedFolderOf, goGlobMatcher } from '../../tree/globs.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import { peekText, Tree } from '../../tree/tree.ts';
import { FileSource } from '../file-source.ts';
import { dependOnPossible, filesBelow } from '../gitops/files-below.ts';
import { downloadedGit, type Folder, sourcePath } from '../gitops/git-source.ts';
import { holdsUnknown } from '../gitops/unknown-values.ts';
import type { RenderSession } from '../session.ts';

export interface LocatedFile {
  fileSource: FileSource;
  path: string;
}

export function unsupported(what: string, line: Trace): InputError {
  return new InputError(
    `${what}; scan the output of helmfile template with --generator, and exclude this`,
    line,
    'unsupported',
  );
}

/** `git::URL@PATH?ref=REF`, the same with helm-git's `git+`, or a file's URL. */
async function download(target: string, line: () => Trace, session: RenderSession): Promise<LocatedFile> {
  const [, url, path, query] =
    /^git(?:::|\+)(\w+:\/\/[^/]+\/[^@?]+?)(?:(?:@|\/\/)([^?]*))?(?:\?(.*))?$/.exec(target) ?? [];
  if (url) {
    const { files } = await downloadedGit(
      { url, ref: new URLSearchParams(query).get('ref') ?? undefined },
      line,
      session,
    );
    return { fileSource: files, path: sourcePath(path) };
  }
  if (!/^https?:\/\//.test(target)) throw unsupported(`${target} cannot be downloaded`, line());
  const name = nameOf(target.replace(/\?.*/, ''));
  const tree = Tree.of([[name, await blamedLater(line, session.context.fetcher.file(target))]]);
  return { fileSource: FileSource.foreign(tree, target.slice(0, target.lastIndexOf('/')), line), path: name };
}

/** A helmfile that cannot be read may name any of the values files around it, so a change to one counts for it. */
export function dependOnValuesBelow({ fileSource, path }: LocatedFile): void {
  const { tree } = fileSource;
  for (const file of filesBelow(tree, folderOf(path)))
    if (/^[^.].*\.(?:ya?ml|gotmpl)$/.test(file) && !/^kind:/m.test(peekText(tree, file))) fileSource.dependOn(file);
}

export function isRemote(target: string): boolean {
  return /^\w+::|^[\w+]+:\/\//.test(target);
}

/** The files or folders that exist. */
export async function locateFiles(
  { fileSource, folder }: Folder,
  target: string,
  line: () => Trace,
  session: RenderSession,
): Promise<LocatedFile[]> {
  if (holdsUnknown(target)) {
    dependOnPossible(session, joinPath(folder, target));
    throw new InputError('this path depends on a value that is not in the repository', line(), 'unknown-value');
  }
  const found = isRemote(target)
    ? await download(target, line, session)
    : { fileSource, path: target.startsWith('/') ? target : joinPath(folder, target) };
  const { tree } = found.fileSource;
  found.fileSource.dependOn(found.path);
  if (!/[*?[]/.test(found.path)) return blamed(line, () => tree.typeOf(found.path)) ? [found] : [];
  const matches = filesBelow(tree, fixedFolderOf(found.path)).filter(goGlobMatcher(found.path));
  return matches.map((path) => ({ ...found, path }));
}
