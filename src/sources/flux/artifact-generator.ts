// Decides what an ArtifactGenerator's `copy` operations put where. They follow `cp -r`.

import { sortedUnique } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { type Json, listAt, stringAt, stringsAt } from '../../base/json.ts';
import { fixedFolderOf, goGlobMatcher } from '../../tree/globs.ts';
import { ancestorsOf, isUnder, joinPath, nameOf, relativePath } from '../../tree/paths.ts';
import type { FileSource } from '../file-source.ts';
import { sourcePath } from '../gitops/git-source.ts';
import { type Mount, without } from '../gitops/mounts.ts';
import type { Found } from '../unit.ts';
import { readRef, type SourceRef } from './sources.ts';

function withoutExcluded(source: FileSource, copy: Json, base: string): FileSource {
  const matchers = stringsAt(copy, 'exclude').map((pattern) =>
    goGlobMatcher(pattern, { braces: true, bang: true, crossing: 'two-stars' }),
  );
  if (matchers.length === 0) return source;
  const isExcluded = (path: string): boolean =>
    isUnder(path, base) &&
    [path, relativePath(base, path), nameOf(path)].some((one) => matchers.some((matches) => matches(one)));
  return source.narrowed(without(source.tree, isExcluded), 'is excluded from the artifact');
}

function mountsOf(source: FileSource, pattern: string, to: string): Mount[] {
  const from = sourcePath(pattern.replace(/(?:^|\/)\*\*$/, ''));
  const at = sourcePath(to);
  if (/[*?[]/.test(from)) {
    const base = fixedFolderOf(pattern);
    const paths = source.tree.walk(base).map((file) => joinPath(base, file));
    const matches = sortedUnique(paths.flatMap((path) => [path, ...ancestorsOf(path)])).filter(goGlobMatcher(pattern));
    return matches.map((match) => ({ at: joinPath(at, match), source, from: match }));
  }
  const type = source.tree.typeOf(from);
  if (!type) throw new InputError(`the ArtifactGenerator copies ${from}, which its source does not have`);
  const keepsName = !pattern.endsWith('**') && (type === 'folder' || to.endsWith('/'));
  return [{ at: keepsName ? joinPath(at, nameOf(from)) : at, source, from }];
}

/** @param wanted the path that a release asks of the artifact. */
export async function generatedMounts(
  { manifest: { value }, namespace }: Found,
  name: string,
  wanted: string,
  open: (ref: SourceRef, path: string) => Promise<FileSource>,
): Promise<Mount[]> {
  const artifact = listAt(value, 'spec', 'artifacts').find((one) => stringAt(one, 'name') === name);
  const copies = listAt(artifact, 'copy').map(async (copy) => {
    const [, alias, pattern = ''] = /^@([^/]+)\/(.*)$/.exec(stringAt(copy, 'from') ?? '') ?? [];
    const source = listAt(value, 'spec', 'sources').find((one) => stringAt(one, 'alias') === alias);
    if (!source) throw new InputError(`the ArtifactGenerator has no source with the alias ${alias}`);
    const strategy = stringAt(copy, 'strategy') ?? 'Overwrite';
    if (strategy !== 'Overwrite')
      throw new InputError(
        `the ArtifactGenerator's strategy ${strategy} is not supported; scan the artifact with --generator, and exclude this`,
        undefined,
        'unsupported',
      );
    const base = /[*?[]/.test(pattern) ? fixedFolderOf(pattern) : sourcePath(pattern);
    const files = await open(readRef(source, namespace), base === '.' ? wanted : base);
    return mountsOf(withoutExcluded(files, copy, base), pattern, stringAt(copy, 'to')?.replace(/^@artifact/, '') ?? '');
  });
  return (await Promise.all(copies)).flat();
}
