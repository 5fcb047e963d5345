// Judges a pod at other levels than the one that its namespace enforces.

import { LEVELS, type Level } from '../cluster/levels.ts';
import { evaluatePsa } from './psa/evaluate.ts';
import type { Verdict } from './verdict.ts';
import type { Violation } from './violation.ts';

/** Under every value of an injector's settings that may be reported. */
export function violationsAt({ pods, context }: Verdict, level: Level): Violation[] {
  const standard = { level, version: context.psa.enforce.version };
  return pods.flatMap((pod) => evaluatePsa(pod, standard, context.cluster.platform.server.minor)?.violations ?? []);
}

export function strictestFor(verdict: Verdict): Level {
  return LEVELS.findLast((level) => violationsAt(verdict, level).length === 0) ?? 'privileged';
}
