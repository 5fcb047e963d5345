// Puts one tree together from parts of others, as a controller does when it builds an artifact. Nothing is copied.

import { lazy, remember, sortedUnique } from '../../base/collections.ts';
import { type InputError, tolerant } from '../../base/errors.ts';
import { isUnder, joinPath, relativePath } from '../../tree/paths.ts';
import { type Entry, Tree } from '../../tree/tree.ts';
import { FileSource } from '../file-source.ts';

/** A file or folder of some source, at a path of the new tree. A later mount covers an earlier one, file by file. */
export interface Mount {
  at: string;
  source: FileSource;
  from: string;
}

/** A part that cannot be had. Only what touches it fails. */
export interface MissingMount {
  at: string;
  error: InputError;
}

type Part = { at: string; tree: Tree; from: string } | MissingMount;

function rebased(path: string, from: string, to: string): string {
  return joinPath(to, relativePath(from, path));
}

function entriesIn(tree: Tree, folder: string): [string, Entry][] {
  const real = tree.realPath(folder);
  return tree.list(real).flatMap((name): [string, Entry][] => {
    const entry = tree.entry(joinPath(real, name));
    return entry ? [[name, entry]] : [];
  });
}

function entriesOf(part: Part, folder: string): [string, Entry][] {
  if (isUnder(folder, part.at)) {
    if ('error' in part) throw part.error;
    return entriesIn(part.tree, rebased(folder, part.at, part.from));
  }
  if (!isUnder(part.at, folder)) return [];
  const [name = '', ...deeper] = relativePath(folder, part.at).split('/');
  if (deeper.length > 0) return [[name, { type: 'folder' }]];
  if ('error' in part) return [[name, { type: 'unavailable', id: part.at, error: part.error }]];
  const entry = part.from === '.' ? { type: 'folder' as const } : part.tree.entry(part.tree.realPath(part.from));
  return entry ? [[name, entry]] : [];
}

function treeOf(parts: Part[]): Tree {
  const present = parts.filter((part) => 'tree' in part);
  const filesOf = ({ tree, from, at }: (typeof present)[number]): string[] =>
    tree.files().flatMap((file) => (isUnder(file, from) ? rebased(file, from, at) : []));
  return new Tree(
    (folder) => new Map(parts.flatMap((part) => entriesOf(part, folder))),
    lazy(() => sortedUnique(present.flatMap(filesOf))),
    (path) => present.some(({ tree, from, at }) => isUnder(path, at) && tree.isTracked(rebased(path, at, from))),
  );
}

// Every release of a source asks for the same view, and making its listings again for each would be quadratic.
const views = new WeakMap<Tree, Map<string, Tree>>();
const numbers = new WeakMap<Tree, number>();
let count = 0;

export function viewOf(tree: Tree, key: string, make: () => Tree): Tree {
  return remember(
    remember(views, tree, () => new Map()),
    key,
    make,
  );
}

export function mounted(mounts: readonly (Mount | MissingMount)[]): FileSource {
  const present = mounts.filter((mount) => 'source' in mount);
  const parts = mounts.map(
    (mount): Part => ('error' in mount ? mount : { at: mount.at, from: mount.from, tree: mount.source.tree }),
  );
  const key = JSON.stringify(
    parts.map((part) =>
      'error' in part
        ? [part.at, part.error.message]
        : [part.at, part.from, remember(numbers, part.tree, () => count++)],
    ),
  );
  const tree = present[0] ? viewOf(present[0].source.tree, key, () => treeOf(parts)) : treeOf(parts);
  const route = (path: string): { source: FileSource; path: string } | undefined => {
    const options = present.flatMap(({ at, source, from }) =>
      isUnder(path, at) ? { source, path: rebased(path, at, from) } : [],
    );
    return options.findLast((one) => tolerant(() => one.source.tree.typeOf(one.path))) ?? options.at(-1);
  };
  return FileSource.assembled(
    tree,
    route,
    present.every(({ source }) => source.isLocal),
  );
}

/** The tree without some of its entries. */
export function without(tree: Tree, isHidden: (path: string, isFolder: boolean) => boolean): Tree {
  return new Tree(
    (folder) =>
      new Map(
        entriesIn(tree, folder).filter(([name, { type }]) => !isHidden(joinPath(folder, name), type === 'folder')),
      ),
    lazy(() => tree.files().filter((file) => !isHidden(file, false))),
    tree.isTracked,
  );
}
