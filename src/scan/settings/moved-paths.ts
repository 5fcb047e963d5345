// Decides where the base kept the files that a change has moved under PATH.

import type { Commit } from '../../host/commit.ts';
import { isDataFile, isUnder, nameOf } from '../../tree/paths.ts';
import { peekText, type Tree } from '../../tree/tree.ts';

/** The base's files that are gone, and whose name or content has arrived under PATH. Findings still pair one for one. */
export function formerPaths(paths: readonly string[], head: Tree, { tree: base, changed }: Commit): string[] {
  if (paths.includes('.')) return [];
  const isCovered = (file: string): boolean => paths.some((path) => isUnder(file, path));
  const arrived = [...changed].filter((file) => isCovered(file) && isDataFile(file) && !base.entry(file));
  const names = new Set(arrived.map((file) => nameOf(file)));
  const texts = new Set(arrived.map((file) => peekText(head, file)));
  const gone = arrived.length > 0 ? [...changed].filter((file) => !head.entry(file) && !isCovered(file)) : [];
  return gone.filter((file) => isDataFile(file) && (names.has(nameOf(file)) || texts.has(peekText(base, file))));
}
