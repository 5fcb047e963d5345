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
  const start = Date.now();
  let next = start + intervalMs;
  let count = '';
  let steps = 0;
  return ({ stage, done, total }) => {
    const latest = `${STAGES[stage]}: ${done} of ${total}`;
    // A chart's fixes are tried together, so the count can stand still for many trials.
    steps = latest === count ? steps + 1 : 1;
    count = latest;
    const now = Date.now();
    if (now < next) return;
    next = now + intervalMs;
    say(`${count}${steps > 1 ? ` done, at step ${steps}` : ''} (${Math.round((now - start) / 1000)} s)`);
  };
}
