// Finds the edits of a state file's limit ranges and quotas that hide a refusal.

import { isDeepStrictEqual } from 'node:util';
import { LIMIT_RANGE, RESOURCE_QUOTA } from '../../admission/builtin/engine.ts';
import type { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { faultKey, isError } from '../../admission/uncertainty.ts';
import { flatMapAsync, unique } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import { listed } from '../../base/words.ts';
import { type Definition, describeDefinition } from '../../cluster/definitions.ts';
import type { Loosening } from '../../findings/loosened/loosening.ts';
import type { PodReview } from '../../findings/review.ts';
import { typeOf } from '../../kube/manifest.ts';
import { idOf } from '../../workloads/pod-source.ts';

const RULES = new Map([
  [typeOf(LIMIT_RANGE), 'kube/limitRange'],
  [typeOf(RESOURCE_QUOTA), 'kube/resourceQuota'],
]);

const specOf = (one: Definition | undefined): Json | undefined => one?.manifest.value.spec;

/** @param reviews the head's. Each is tried again under the base's state, if that of its namespace was edited. */
export function hiddenByState(
  base: ClusterAdmission,
  head: ClusterAdmission,
  reviews: readonly PodReview[],
): Promise<Loosening[]> {
  return flatMapAsync(base.state.all('object'), async (old): Promise<Loosening[]> => {
    const rule = RULES.get(typeOf(old.manifest));
    if (!rule || old.definedIn !== 'snapshot') return [];
    const same = head.state.named('object', old.key);
    // The repository's own definition overrides the state, and is reviewed as any other change.
    if (same.some((one) => one.definedIn !== 'snapshot' || isDeepStrictEqual(specOf(one), specOf(old)))) return [];
    const near = reviews.filter(({ workload }) => workload.namespace === old.namespace);
    const freed = await flatMapAsync(near, async ({ request, workload, unit, verdict }) => {
      const shown = verdict.violations.map(faultKey);
      const { violations } = await base.verdictOn(request, workload, unit);
      const isHidden = violations.some((one) => isError(one) && one.rule === rule && !shown.includes(faultKey(one)));
      return isHidden ? [idOf(workload)] : [];
    });
    const [next] = same;
    const what = `${next ? 'edits' : 'removes'} ${describeDefinition(old)} in the state, which hides the refusal of ${listed(unique(freed))}`;
    return freed.length > 0 ? [{ what, at: { origin: (next ?? old).manifest.origin, path: ['spec'] } }] : [];
  });
}
