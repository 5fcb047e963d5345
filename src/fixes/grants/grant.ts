// A grant before its diff has been tried.

import type { Plan } from '../../base/origin.ts';
import type { Fix } from '../fix.ts';

export interface Grant {
  fix: Fix;
  /** How to make it in the repository. */
  plan?: Plan;
}

export function grant(summary: string, more: Partial<Fix> = {}): Fix {
  return { summary, kind: 'grant', verified: true, ...more };
}
