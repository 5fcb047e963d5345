// Says where a workload that was not judged may be.

import { unique } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import { uncheckedOf } from '../scan/compare/unchecked.ts';

/** Where a workload that was not found may still be. */
export function whereElse(scans: readonly ClusterScan[]): string[] {
  const units = unique(uncheckedOf(scans, 'error').map(({ unit }) => unit));
  return units.length > 0 ? [`It may be in ${listed(units)}, which could not be read; podgate scan says why.`] : [];
}
