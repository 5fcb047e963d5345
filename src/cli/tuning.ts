// Sets V8 up for one short run.

import { setFlagsFromString } from 'node:v8';

/** V8's defaults suit a server. A scan is over before most compiling pays off, and its heap only grows. */
export function tuneForOneScan(): void {
  const major = Number.parseInt(process.versions.v8, 10);
  // An unknown flag prints an error, so each is set only where it is known to exist.
  if (major === 11) setFlagsFromString('--interrupt-budget=3000000');
  if (major > 13) return;
  for (const flag of ['--heap-growing-percent=20', '--semi-space-growth-factor=16', '--no-parallel-scavenge'])
    setFlagsFromString(flag);
}
