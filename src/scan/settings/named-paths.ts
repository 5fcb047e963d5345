// Decides what a PATH brings into the scan. What the user names is read whatever its extension, .gitignore or links say.

import { sortedUnique } from '../../base/collections.ts';
import { asUsage, tolerant } from '../../base/errors.ts';
import { isDataFile, isUnder, joinPath, nameOf } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';

export interface NamedPaths {
  /** Those given, and wherever the links among and below them lead. */
  paths: string[];
  /** Files that are named themselves, or that a named link cannot reach. */
  named: Set<string>;
  /** Files that git does not list. */
  unlisted: string[];
}

export function expandPaths(tree: Tree, given: readonly string[]): NamedPaths {
  const paths = new Set(given);
  const named = new Set<string>();
  const unlisted: string[] = [];
  for (const path of paths) {
    if (path === '.') continue;
    const real = tolerant(() => tree.realPath(path));
    if (real !== undefined && real !== path) paths.add(real);
    else if (real === undefined || tree.typeOf(path) === 'file') named.add(path);
    else {
      const listed = tree.files().filter((file) => isUnder(file, path));
      // Such as an ignored folder of rendered manifests, or another repository.
      const isDependencies = (inner: string): boolean => nameOf(inner) === 'node_modules';
      const below = listed.some(isDataFile) ? [] : asUsage(() => tree.walk(path, isDependencies));
      for (const file of below) unlisted.push(joinPath(path, file));
      for (const link of listed.filter((file) => tree.entry(file)?.type === 'link')) {
        if (isDataFile(link) || tolerant(() => tree.typeOf(link)) !== 'file') paths.add(link);
      }
    }
  }
  return { paths: [...paths], named, unlisted };
}

/** The tree in which discovery sees the named files too, if it holds them. */
export function withNamedFiles(tree: Tree, { named, unlisted }: NamedPaths): Tree {
  const more = [...named, ...unlisted].filter((file) => tolerant(() => tree.typeOf(file) !== undefined) ?? true);
  return more.length > 0 ? tree.listing(sortedUnique([...tree.files(), ...more])) : tree;
}
