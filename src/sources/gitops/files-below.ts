// Finds the files under a folder without reading the whole list for each release.

import { remember } from '../../base/collections.ts';
import { fixedFolderOf, goGlobMatcher } from '../../tree/globs.ts';
import { ancestorsOf, joinPath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import type { RenderSession } from '../session.ts';
import { UNDECIDED, UNKNOWN } from './unknown-values.ts';

const contents = new WeakMap<Tree, Map<string, string[]>>();

/** For each folder, the files at any depth below it. */
export function filesBelow(tree: Tree, folder: string): string[] {
  const index = remember(contents, tree, () => {
    const below = new Map<string, string[]>();
    for (const file of tree.files()) for (const above of ancestorsOf(file)) remember(below, above, () => []).push(file);
    return below;
  });
  return index.get(folder) ?? [];
}

/** Records every file that a path with unknown parts could be or hold, so that a change to one counts for the unit. */
export function dependOnPossible({ repository }: RenderSession, path: string): void {
  const pattern = joinPath(path.replace(/^\/+/, '').replaceAll(UNDECIDED, '*').replaceAll(UNKNOWN, '*') || '.');
  const matches = goGlobMatcher(pattern, { crossing: 'always' });
  for (const file of filesBelow(repository.tree, fixedFolderOf(pattern)))
    if ([file, ...ancestorsOf(file)].some((one) => one === pattern || matches(one))) repository.dependOn(file);
}
