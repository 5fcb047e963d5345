// Words a scan's progress, and says it seldom enough for a log.

import type { Progress } from '../config/options.ts';

const STAGES: Record<Progress['stage'], string> = {
  rendering: 'Rendering',
  confirming: 'Asking the cluster',
  searching: "Trying charts' optional settings",
  fixing: 'Verifying fixes',
};

export const LOG_INTERVAL_MS = 5000;

/** Says nothing during the first interval, so that a quick scan stays quiet. */
export function progressEvery(intervalMs: number, say: (line: string) => void): (progress: Progress) => void {
  let next = Date.now() + intervalMs;
  return ({ stage, done, total }) => {
    if (Date.now() < next) return;
    next = Date.now() + intervalMs;
    say(`${STAGES[stage]}: ${done} of ${total}`);
  };
}
