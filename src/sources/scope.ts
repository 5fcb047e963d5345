// Decides what PATH asks for.

import { isUnder } from '../tree/paths.ts';
import type { RenderedUnit } from './rendered-unit.ts';

/** The units that lie under PATH or read from it, and the releases that those yield. */
export function isInScope(unit: RenderedUnit, paths: readonly string[]): boolean {
  if (paths.includes('.') || unit.top.type === 'generated') return true;
  const isCovered = (file: string): boolean => paths.some((path) => isUnder(file, path));
  const readsFromIt = ({ output }: RenderedUnit): boolean => [...output.inputs].some(isCovered);
  // Tracing a release to its line is costly, and the line is in a file that some unit above it reads.
  const liesInIt = (one: RenderedUnit): boolean =>
    (!one.parent || one.parent.chain.some(readsFromIt) || isCovered(one.top.place().file)) &&
    isCovered(one.place().file);
  return readsFromIt(unit) || unit.chain.some(liesInIt);
}
