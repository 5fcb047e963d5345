// Decides which lines a change touches.

import { diffArrays } from 'diff';
import { remember } from '../../base/collections.ts';
import type { Place } from '../../base/origin.ts';
import type { Commit } from '../../host/commit.ts';
import { peekText, type Tree } from '../../tree/tree.ts';

const MAX_EDITS = 5000;

/** Tells whether the change added or edited a line of the head. */
export function changedLines(base: Commit, head: Tree): (place: Place) => boolean {
  const known = new Map<string, Set<number>>();
  const linesOf = (file: string): Set<number> => {
    const [before = [], after = []] = [base.tree, head].map((tree) => peekText(tree, file).split('\n'));
    const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [];
    const flags = parts.flatMap(({ added, removed, count }) => (removed ? [] : Array<boolean>(count).fill(added)));
    return new Set(flags.flatMap((isNew, index) => (isNew ? [index + 1] : [])));
  };
  return ({ file, line }) => base.changed.has(file) && remember(known, file, () => linesOf(file)).has(line);
}
