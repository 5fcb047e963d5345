// Looks a line up. A tracer that crashes costs the line, never the scan.

import type { Address, Trace } from '../../base/origin.ts';
import { approximately, locate } from '../../base/origin.ts';
import type { Unit } from '../../sources/unit.ts';

/** After a crash the unit's own line stands in, marked as approximate. */
export function tracedOr(address: Address, unit: Pick<Unit, 'place'>, onCrash?: (error: unknown) => void): Trace {
  try {
    return locate(address);
  } catch (error) {
    onCrash?.(error);
    return approximately(unit.place());
  }
}
