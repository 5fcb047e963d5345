// A grant before its diff has been tried.

import type { Plan } from '../../base/origin.ts';
import type { Fix } from '../fix.ts';

export interface Grant {
  fix: Fix;
  /** How to make it in the repository. */
  plan?: Plan;
  /** Takes the summary's place once a render has shown that the plan works. */
  provenSummary?: string;
}

export function grant(summary: string, more: Partial<Fix> = {}): Fix {
  return { summary, kind: 'grant', verified: true, ...more };
}
