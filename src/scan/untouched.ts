import { isDeepStrictEqual } from 'node:util';
import type { Deployed } from '../sources/deployed.ts';
import type { Candidate } from '../sources/queue.ts';
import type { Unit } from '../sources/unit.ts';
import { ancestorsOf, folderOf } from '../tree/paths.ts';
import type { Invocation } from './invocation.ts';

function keyOf({ type, id }: Unit): string {
  return `${type}\0${id}`;
}

/** Complete, and standing for nothing but its own files. */
function isSelfContained({ unit, parent, children, output }: Deployed): boolean {
  const isRendered = unit.type === 'chart' || unit.type === 'kustomization';
  return (
    isRendered && !parent && children.length + output.problems.length + output.skipped.length === 0 && !output.postponed
  );
}

/** Gives the base's units the head's results, where no folder that they read from holds a change. */
export function reusingUntouched(
  { base, head }: Invocation,
  candidates: Candidate[],
  rendered: Deployed[],
): Candidate[] {
  if (!base || !isDeepStrictEqual(base.config.settings.charts, head.config.settings.charts)) return candidates;
  const folders = new Set([...base.changed].flatMap(ancestorsOf));
  const isTouched = (file: string): boolean =>
    folders.has(folderOf(file)) || ancestorsOf(file).some((link) => base.changed.has(link));
  const untouched = rendered.filter(
    (one) => one.id === one.unit.id && isSelfContained(one) && ![...one.output.inputs].some(isTouched),
  );
  const outputs = new Map(untouched.map(({ unit, output }) => [keyOf(unit), output]));
  return candidates.map((candidate) => {
    const known = outputs.get(keyOf(candidate.unit));
    const render: Unit['render'] = async (_, output) => void Object.assign(output, known);
    return known ? { ...candidate, unit: { ...candidate.unit, render } } : candidate;
  });
}
