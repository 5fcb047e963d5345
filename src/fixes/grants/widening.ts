// Decides the ports, volumes and flags that the closest policy lacks, when it is the repository's or the cluster's own.

import { decisionOf, stagesOf } from '../../admission/chain.ts';
import { closestAttempt } from '../../admission/policies.ts';
import { distinctViolations } from '../../admission/shared/attempt.ts';
import { changed } from '../../base/changes.ts';
import { uniqueBy } from '../../base/collections.ts';
import { isObject, type Json, LIST_END, objectAt } from '../../base/json.ts';
import type { Change } from '../../base/origin.ts';
import { listed } from '../../base/words.ts';
import { describeDefinition } from '../../cluster/definitions.ts';
import type { PodReview } from '../../findings/review.ts';
import type { WhatIf } from '../../findings/what-if.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';
import { type Grant, grant } from './grant.ts';
import { POWER, reach } from './reach.ts';

function describeWidening({ path, value }: Change): string {
  const field = path.findLast((key) => typeof key === 'string' && key !== 'ranges');
  const shown = (item: Json | undefined): string => (isObject(item) ? `${Object.values(item)[0]}` : `${item}`);
  return path.at(-1) === LIST_END ? `add ${shown(value)} to ${field}` : `set ${field} to ${shown(value)}`;
}

/** Each addition to one list gets an index of its own, or they would be taken for one. */
function spread(changes: readonly Change[]): Change[] {
  return changes.map(({ path, value }) => {
    const earlier = changes
      .filter((other) => other.path.join() === path.join())
      .findIndex((other) => other.value === value);
    return { path: path.at(-1) === LIST_END ? [...path.slice(0, -1), LIST_END + earlier] : path, value };
  });
}

/** `isNarrow`: it gives the policy's other users no broad power. */
export async function wideningGrant(
  engine: PolicyEngine,
  review: PodReview,
  whatIf: WhatIf,
): Promise<(Grant & { isNarrow: boolean }) | undefined> {
  const { template, context, results } = review.verdict;
  const policy = context.view.get(engine, undefined, results[engine]?.closest ?? '');
  if (!policy || policy.definedIn === 'platform') return undefined;
  const decision = decisionOf(await stagesOf(template, context));
  const closest = decision && closestAttempt(decision);
  const violations = closest ? distinctViolations(closest) : [];
  if (!closest || violations.some(({ widen }) => !widen)) return undefined;
  const changes = uniqueBy(
    violations.flatMap(({ widen = [] }) => widen),
    (change) => JSON.stringify(change),
  );
  const verdict = await whatIf.applying([objectAt(changed(policy.manifest.value, spread(changes)))], review);
  const widened = verdict.context.view.get(engine, undefined, closest.policy);
  if (!verdict.admitted || !widened) return undefined;
  const release = context.cluster.platform.openshift ?? 0;
  const summary = `In ${describeDefinition(policy)}, ${listed(changes.map(describeWidening), 6)}`;
  const allowsRoot = violations.some(({ field, value }) => field === 'runAsUser' && value === '0');
  return {
    fix: grant(summary, { note: 'Everyone who may use that policy gets this too.' }),
    plan: policy.definedIn === 'repository' ? policy.manifest.origin.rewrite(spread(changes))[0] : undefined,
    isNarrow: !allowsRoot && reach(widened, release) - reach(policy, release) < POWER / 2,
  };
}
