// Decides which findings lose their waiver through a change.

import { isDeepStrictEqual } from 'node:util';
import { locate } from '../base/origin.ts';
import type { Waiver } from '../config/config.ts';
import type { PendingFinding } from './pending.ts';
import { Waivers } from './waivers.ts';

/** The same findings. Those that the base's waivers cover, and the head's do not, are marked copies, and so have no counterpart. */
export function withWaiversRevoked(
  findings: readonly PendingFinding[],
  before: readonly Waiver[] = [],
  after: readonly Waiver[] = [],
  now: Date,
): readonly PendingFinding[] {
  if (before.every((old) => after.some((one) => isDeepStrictEqual(old, one)))) return findings;
  const [old, next] = [new Waivers(before, now), new Waivers(after, now)];
  const readsLines = [...before, ...after].some(({ path }) => path);
  return findings.map((finding) => {
    const file = readsLines ? locate(finding.at).file : '';
    return old.covering(finding, file) && !next.covering(finding, file) ? { ...finding, isUnwaived: true } : finding;
  });
}
