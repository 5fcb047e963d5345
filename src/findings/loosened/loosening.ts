// One way in which a change relaxes the check.

import type { Address } from '../../base/origin.ts';

/** One way in which a change lets more in than the base did. */
export interface Loosening {
  /** What follows "this change ". */
  what: string;
  at: Address;
  /** The one namespace that it concerns, if it concerns only one. */
  namespace?: string;
  unit?: string;
  cluster?: string;
}
