import { listed } from '../../yaml/words.ts';
import { assess, type Survey } from '../pipeline/assess.ts';
import { renderSide } from '../pipeline/render.ts';
import { uncheckedOf } from '../pipeline/report.ts';
import type { Session } from '../pipeline/session.ts';

/** Renders and judges, but looks up no lines: only those of one workload will be needed. */
export async function surveysOf(session: Session): Promise<Survey[]> {
  const renderings = await renderSide(session, session.head);
  return renderings.flatMap((rendering) => assess(session, [rendering]));
}

/** Where a workload that was not found may still be. */
export function blindSpots(session: Session, surveys: Survey[]): string[] {
  const units = [...new Set(uncheckedOf(session, [], surveys).map(({ unit }) => unit))];
  return units.length > 0 ? [`It may be in ${listed(units)}, which could not be read; podgate scan says why.`] : [];
}
