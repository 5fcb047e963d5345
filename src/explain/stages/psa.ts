// Explains the PSA level and its checks.

import { SEVERITIES } from '../../admission/psa/admit.ts';
import { MODES } from '../../cluster/levels.ts';
import type { PodReview } from '../../findings/review.ts';
import type { Entry } from '../../report/explain/decision.ts';
import { entry, violationEntry } from './entries.ts';

const TITLE = 'Pod Security Admission';

/** Each mode's level, why it applies, and what it finds that an earlier mode has not. */
export function psaStage(review: PodReview): Entry[] {
  const { results, context, violations } = review.verdict;
  if (!context.cluster.engines.includes('psa')) return [];
  if (!results.psa) return [entry(TITLE, undefined, [entry('not reached')])];
  if (results.psa.exempt) return [entry(TITLE, undefined, [entry(`skipped: ${results.psa.reason}`)])];
  const modes = MODES.flatMap((mode) => {
    const { level, version, reason, causes } = context.psa[mode];
    if (mode !== 'enforce' && level === 'privileged') return [];
    const found = violations
      .filter(
        ({ rule, severity, mayRefuse }) =>
          rule.startsWith('psa/') && (mayRefuse ? 'error' : severity) === SEVERITIES[mode],
      )
      .map((one) => violationEntry(review, one));
    const [address] = causes.flatMap((cause) => ('address' in cause ? cause.address : []));
    const nothing = mode === 'enforce' ? 'the pod passes' : 'nothing more';
    return entry(`${mode} is ${level}:${version}: ${reason}`, address, found.length > 0 ? found : [entry(nothing)]);
  });
  return [entry(TITLE, undefined, modes)];
}
