// Turns the paths that a user types into paths from the root.

import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { tolerant, UsageError } from '../base/errors.ts';
import type { Blob } from '../tree/blob.ts';
import { leavesRoot, pathFromRoot } from '../tree/paths.ts';
import type { Tree } from '../tree/tree.ts';
import { readBlob } from './disk.ts';

export interface Folders {
  root: string;
  cwd: string;
}

export function workingFolder(typed: string | undefined): string {
  if (typed !== undefined && !existsSync(typed)) throw new UsageError(`${typed} does not exist`);
  return realpathSync(typed ?? process.cwd());
}

/** A path that the user typed, from the repository root; undefined if it is outside. */
export function typedPath({ root, cwd }: Folders, typed: string): string | undefined {
  const absolute = resolve(cwd, existsSync(resolve(cwd, typed)) ? typed : typed.replaceAll('\\', '/'));
  const candidates = [absolute, ...(existsSync(absolute) ? [realpathSync(absolute)] : [])];
  return candidates.map((path) => pathFromRoot(root, path)).find((path) => !leavesRoot(path));
}

/** A PATH argument, from the repository root. */
export function scannedPath(folders: Folders, tree: Tree, typed: string): string {
  const path = typedPath(folders, typed);
  if (path === undefined)
    throw new UsageError(`${typed} is outside ${folders.root}; run podgate from its own repository or folder`);
  const exists = tolerant(() => tree.typeOf(path) !== undefined) ?? true;
  if (!exists) throw new UsageError(`${typed} does not exist`);
  return path;
}

export function readTyped({ cwd }: Folders, typed: string): Blob {
  return readBlob(resolve(cwd, typed), typed);
}
