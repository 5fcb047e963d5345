// Decides which folders or files the `git` generator finds, and their parameters.

import { sortedUnique } from '../../../base/collections.ts';
import { InputError } from '../../../base/errors.ts';
import { at, type JsonObject, listAt, stringAt } from '../../../base/json.ts';
import type { Trace } from '../../../base/origin.ts';
import { fixedFolderOf, goGlobMatcher } from '../../../tree/globs.ts';
import { ancestorsOf, folderOf, isUnder, joinPath, nameOf } from '../../../tree/paths.ts';
import type { Tree } from '../../../tree/tree.ts';
import type { Sourced } from '../../../yaml/source.ts';
import { filesBelow } from '../../gitops/files-below.ts';
import { gitRoot } from '../../gitops/git-source.ts';
import { holdsUnknown } from '../../gitops/unknown-values.ts';
import {
  completed,
  elementsOf,
  flatten,
  type Generation,
  NOT_KNOWN,
  type Parameters,
  type TemplateSyntax,
} from '../parameters.ts';
import { gitReferenceOf } from '../revision.ts';
import { normalized } from '../template.ts';

function pathParameters(
  folder: string,
  file: string | undefined,
  prefix: string | undefined,
  dialect: TemplateSyntax,
): JsonObject {
  const names = {
    basename: nameOf(folder),
    basenameNormalized: normalized(nameOf(folder)),
    ...(file && { filename: file, filenameNormalized: normalized(file) }),
  };
  const segments = folder.split('/');
  const own: JsonObject =
    dialect !== 'plain'
      ? { path: { path: folder, segments, ...names } }
      : {
          path: folder,
          ...flatten({ path: names }),
          ...Object.fromEntries(segments.map((segment, index) => [`path[${index}]`, segment])),
        };
  return prefix ? { [prefix]: own } : own;
}

/** `git ls-files` gets the pattern: a star crosses folders, and a folder's name means all below it. */
function filesMatching(tree: Tree, written: string): string[] {
  const pattern = joinPath(written || '.');
  const matches = goGlobMatcher(pattern, { bang: true, crossing: 'always' });
  return filesBelow(tree, fixedFolderOf(pattern)).filter((file) => isUnder(file, pattern) || matches(file));
}

/** Not even two stars cross folders here, and hidden ones are not seen. */
function foldersMatching(tree: Tree, written: string): string[] {
  const pattern = written.replace(/^\.\//, '');
  const folders = sortedUnique(filesBelow(tree, fixedFolderOf(pattern)).flatMap(ancestorsOf));
  return folders.filter((folder) => !/(?:^|\/)\./.test(folder)).filter(goGlobMatcher(pattern));
}

export async function fromGit(generator: Sourced, generation: Generation): Promise<Parameters[]> {
  const { value, origin } = generator;
  const { dialect, session } = generation;
  const field = listAt(value, 'directories').length > 0 ? 'directories' : 'files';
  const patterns = (excludes: boolean): string[] =>
    listAt(value, field).flatMap((one) =>
      (at(one, 'exclude') === true) === excludes ? (stringAt(one, 'path') ?? '') : [],
    );
  const entry = (): Trace => origin.locate([field]);
  if (holdsUnknown(at(value, field)))
    throw new InputError(`the git generator's path ${NOT_KNOWN}`, entry(), 'unknown-value');
  const { files } = await gitRoot(
    gitReferenceOf(value, 'revision'),
    fixedFolderOf(joinPath(patterns(false)[0] || '.')),
    entry,
    session,
  );
  const matching = (pattern: string): string[] =>
    (field === 'files' ? filesMatching : foldersMatching)(files.tree, pattern);
  const excluded = new Set(patterns(true).flatMap(matching));
  const chosen = sortedUnique(patterns(false).flatMap(matching)).filter((path) => !excluded.has(path));
  const prefix = stringAt(value, 'pathParamPrefix');
  const sets = chosen.flatMap((path): Parameters[] => {
    if (field === 'directories') return [{ values: pathParameters(path, undefined, prefix, dialect), sources: [] }];
    const own = pathParameters(folderOf(path), nameOf(path), prefix, dialect);
    return elementsOf(files.document(path, files.require(path, entry))).map((one) => ({
      ...one,
      values: { ...(dialect === 'plain' ? flatten(one.values) : one.values), ...own },
    }));
  });
  return sets.map((one) => completed(one, generator, generation));
}
