import { listed } from '../base/words.ts';
import { assess, type Survey } from '../scan/assess.ts';
import type { Invocation } from '../scan/invocation.ts';
import { renderSide } from '../scan/render.ts';
import { uncheckedOf } from '../scan/report.ts';

/** Renders and judges, but looks up no lines: only those of one workload will be needed. */
export async function surveysOf(invocation: Invocation): Promise<Survey[]> {
  const renderings = await renderSide(invocation, invocation.head);
  return renderings.flatMap((rendering) => assess(invocation, [rendering]));
}

/** Where a workload that was not found may still be. */
export function blindSpots(invocation: Invocation, surveys: Survey[]): string[] {
  const units = [...new Set(uncheckedOf(invocation, [], surveys).map(({ unit }) => unit))];
  return units.length > 0 ? [`It may be in ${listed(units)}, which could not be read; podgate scan says why.`] : [];
}
