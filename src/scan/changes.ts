import { diffArrays } from 'diff';
import { remember } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import { peekText } from '../sources/discover.ts';
import type { Invocation } from './invocation.ts';

const MOST_EDITS = 5000;

/** Tells whether the change added or edited a line of the head. */
export function changedLines({ base, head }: Invocation): (place: Place) => boolean {
  const known = new Map<string, Set<number>>();
  const linesOf = (file: string): Set<number> => {
    const [before = [], after = []] = [base?.tree ?? head.tree, head.tree].map((tree) =>
      peekText(tree, file).split('\n'),
    );
    const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? [];
    const flags = parts.flatMap(({ added, removed, count }) => (removed ? [] : Array<boolean>(count).fill(added)));
    return new Set(flags.flatMap((isNew, index) => (isNew ? [index + 1] : [])));
  };
  return ({ file, line }) => base?.changed.has(file) === true && remember(known, file, () => linesOf(file)).has(line);
}
