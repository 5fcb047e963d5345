// Decides what PATH asks for.

import type { RenderedUnit } from '../sources/rendered-unit.ts';
import { isUnder } from '../tree/paths.ts';

/** The units that lie under PATH or read from it, and the releases that those yield. */
export function isInScope(unit: RenderedUnit, paths: readonly string[]): boolean {
  if (paths.includes('.') || unit.top.type === 'generated') return true;
  const isCovered = (file: string): boolean => paths.some((path) => isUnder(file, path));
  return unit.chain.some((one) => isCovered(one.place().file)) || [...unit.output.inputs].some(isCovered);
}
