// Decides what PATH asks for, and what can be left unrendered because of it.

import { remember } from '../base/collections.ts';
import { makesPods } from '../kube/kinds.ts';
import type { RenderedUnit } from '../sources/rendered-unit.ts';
import type { Candidate } from '../sources/source.ts';
import { folderOf, isUnder } from '../tree/paths.ts';
import { peekText } from '../tree/tree.ts';
import type { Discovery } from './discover.ts';

/** The units that lie under PATH or read from it, and the releases that those yield. */
export function isInScope(unit: RenderedUnit, paths: readonly string[]): boolean {
  if (paths.includes('.') || unit.top.type === 'generated') return true;
  const isCovered = (file: string): boolean => paths.some((path) => isUnder(file, path));
  return unit.chain.some((one) => isCovered(one.place().file)) || [...unit.output.inputs].some(isCovered);
}

/** Leaves out charts beyond PATH that can lend nothing to the units within it. */
export function neededCandidates(
  { candidates, kinds, revision: { tree } }: Discovery,
  paths: readonly string[],
): readonly Candidate[] {
  if (paths.includes('.')) return candidates;
  const lent = kinds.pattern((role) => !makesPods(role));
  // A kind that matters to other units, one that a template computes, or a dependency that may hold either.
  const mayLend = new RegExp(`kind["']?\\s*:?\\s*["']?(?:${lent}|\\w*List\\b|\\{\\{)|^dependencies:`, 'm');
  const needed = new Map<string, boolean>();
  const isNeeded = (folder: string): boolean =>
    paths.some((path) => isUnder(folder, path) || isUnder(path, folder)) ||
    tree
      .files()
      .some(
        (file) => isUnder(file, folder) && [mayLend, ...kinds.markers].some((one) => one.test(peekText(tree, file))),
      ) ||
    tree.list(`${folder}/charts`).length > 0;
  return candidates.filter(({ unit }) => {
    const folder = folderOf(unit.place().file);
    return unit.type !== 'chart' || unit.configured || remember(needed, folder, () => isNeeded(folder));
  });
}
