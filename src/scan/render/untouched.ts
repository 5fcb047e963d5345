// Decides which of the head's renders can stand for the base's.

import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import type { Candidate } from '../../sources/source.ts';
import type { Unit } from '../../sources/unit.ts';
import { ancestorsOf, folderOf } from '../../tree/paths.ts';

function keyOf({ type, id }: Unit): string {
  return `${type}\0${id}`;
}

/** Complete, and standing for nothing but its own files. */
function isSelfContained({ type, parent, output }: RenderedUnit): boolean {
  const { next, problems, setAside, mayDefine } = output;
  return (
    (type === 'chart' || type === 'kustomization') &&
    !parent &&
    next.length + problems.length + setAside.length === 0 &&
    !mayDefine
  );
}

/** Gives the base's units the head's outputs, where no folder that they read from holds a change. */
export function reusingUntouched(
  candidates: readonly Candidate[],
  head: readonly RenderedUnit[],
  changed: ReadonlySet<string>,
  isShared: (file: string) => boolean,
): Candidate[] {
  const folders = new Set([...changed].flatMap(ancestorsOf));
  const isTouched = (file: string): boolean =>
    !isShared(file) || folders.has(folderOf(file)) || ancestorsOf(file).some((link) => changed.has(link));
  const untouched = head.filter(
    (one) => one.id === one.definition.id && isSelfContained(one) && ![...one.output.inputs].some(isTouched),
  );
  const outputs = new Map(untouched.map(({ definition, output }) => [keyOf(definition), output]));
  return candidates.map((candidate) => {
    const known = outputs.get(keyOf(candidate.unit));
    return known ? { ...candidate, unit: { ...candidate.unit, render: async () => known } } : candidate;
  });
}
