// Judges a pod at other levels than the one that its namespace enforces.

import { LEVELS, type Level } from '../cluster/levels.ts';
import { preparedPod } from '../kube/defaulting.ts';
import { isReportable, replay } from '../workloads/addons/replay.ts';
import { stagesOf, type Verdict } from './chain.ts';
import { evaluatePsa } from './psa/evaluate.ts';
import type { Violation } from './violation.ts';

/** As the cluster would hand the pod to PSA, under every value of an injector's settings that may be reported. */
function judgeOf({ template, context }: Verdict): (level: Level) => Violation[] {
  const { server } = context.cluster.platform;
  const pods = replay((choose) => stagesOf(template, context, choose))
    .filter(isReportable)
    .map(({ result: { created, prepared = preparedPod(created, server) } }) => prepared);
  const { version } = context.psa.enforce;
  return (level) => pods.flatMap((pod) => evaluatePsa(pod, { level, version }, server.minor)?.violations ?? []);
}

export function violationsAt(verdict: Verdict, level: Level): Violation[] {
  return judgeOf(verdict)(level);
}

export function strictestFor(verdict: Verdict): Level {
  const judge = judgeOf(verdict);
  return LEVELS.findLast((level) => judge(level).length === 0) ?? 'privileged';
}
