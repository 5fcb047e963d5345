// Decides what would admit a refused pod unchanged, the narrowest first.

import { INVALID } from '../admission/chain.ts';
import { findAsync, flatMapAsync } from '../base/collections.ts';
import { wayOf } from '../base/origin.ts';
import { LEVELS, PSA_PREFIX, strictness } from '../cluster/levels.ts';
import { labelPath } from '../cluster/namespace.ts';
import type { PodReview } from '../findings/review.ts';
import { underLevel, type WhatIf } from '../findings/what-if.ts';
import { isNamespacedSysctl } from '../kube/validation/host.ts';
import { SERVER_REFUSED } from '../server/verdict.ts';
import { planChanges } from './apply.ts';
import { bindingGrants } from './grants/binding.ts';
import { type Grant, grant } from './grants/grant.ts';
import { newerRelease } from './grants/release.ts';
import { wideningGrant } from './grants/widening.ts';
import { merged, type Offer, showChanges } from './offers.ts';
import type { PlanOptions, Refusal } from './plan.ts';
import { prove } from './prove.ts';
import type { Task } from './task.ts';
import type { Sandbox } from './trial.ts';

const ENFORCE = `${PSA_PREFIX}enforce`;

/** The strictest enforce label that admits the pod. */
async function labelGrant(review: PodReview, whatIf: WhatIf): Promise<Grant[]> {
  const { psa, request, definition } = review.verdict.context;
  const looser = LEVELS.slice(0, strictness(psa.enforce.level)).reverse();
  const level = await findAsync(looser, async (one) => (await underLevel(whatIf, review, one)).admitted);
  const reach =
    level === 'privileged'
      ? 'That switches Pod Security off for every pod there, so prefer a namespace of its own.'
      : 'That holds for every pod there.';
  const setsSysctl = review.verdict.violations.some(({ rule }) => rule === 'psa/sysctls');
  const note = setsSysctl ? `${reach} Each kubelet must also list the sysctl in allowedUnsafeSysctls.` : reach;
  if (!level) return [];
  const label = `namespace "${request.namespace}" ${ENFORCE}: ${level}`;
  // A module or chart that makes the Namespace may have a value for the label.
  const plans =
    definition?.owner && !definition.owner.file
      ? definition.manifest.origin.rewrite([{ path: labelPath(ENFORCE), value: level }])
      : [];
  const plan = plans.find((one) => wayOf(one) === 'value' && one.effects?.length === 1);
  const provenSummary = `Set ${plan?.effects?.[0]?.name}: ${level}, which labels ${label}`;
  return [{ fix: grant(`Label ${label}`, { note }), ...(plan && { plan, provenSummary }) }];
}

async function grantsFor({ review, errors }: Refusal, whatIf: WhatIf, keepsPolicy: boolean): Promise<Grant[]> {
  const { results, context, template } = review.verdict;
  const { engine } = context;
  if (errors.some(({ rule }) => rule === INVALID || rule === SERVER_REFUSED)) return [];
  // Admitted, the pod would still never start.
  if (template.pod.spec.securityContext?.sysctls?.some(({ name = '' }) => !isNamespacedSysctl(name))) return [];
  const newer = await newerRelease(review, whatIf);
  if (keepsPolicy) return newer;
  if (!engine || results[engine]?.allowed !== false) return [...(await labelGrant(review, whatIf)), ...newer];
  const bindings = await bindingGrants(engine, review, whatIf);
  const widening = await wideningGrant(engine, review, whatIf);
  const ordered = widening?.isNarrow ? [widening, ...bindings] : [...bindings, ...(widening ? [widening] : [])];
  return [...ordered.filter(({ fix }) => fix.verified), ...newer, ...ordered.filter(({ fix }) => !fix.verified)];
}

/**
 * The least that would admit each refused pod unchanged. Grants are only ever offered, never applied.
 * @param keepsPolicy offers nothing that loosens a level or a policy.
 */
export async function grantOffers(
  sandbox: Sandbox,
  whatIfs: ReadonlyMap<string, WhatIf>,
  refusals: readonly Refusal[],
  onError: PlanOptions['onError'],
  keepsPolicy: boolean,
): Promise<Offer[]> {
  const found = await flatMapAsync(refusals, async (whole) => {
    // A grant is tried on one pod, which shows nothing about a total of all its owner's pods.
    const refusal = { ...whole, errors: whole.errors.filter(({ violation }) => !violation?.isOfOwner) };
    if (refusal.errors.length === 0) return [];
    const whatIf = whatIfs.get(refusal.review.verdict.context.cluster.name);
    try {
      return (whatIf ? await grantsFor(refusal, whatIf, keepsPolicy) : []).map((one) => ({ ...one, ...refusal }));
    } catch (error) {
      onError(refusal.review, error);
      return [];
    }
  });
  // A grant is verified as objects. Its diff is shown only if the files, so edited, come to the same.
  const tasks = found.flatMap(({ plan, review, errors }): Task[] => {
    const option = plan && { ...plan, effects: [], isHardening: false, namesFile: false };
    return option ? [{ review, findings: errors, options: [option], touches: [] }] : [];
  });
  const { proven } = await prove(sandbox, tasks, { isOneBatch: true, onError });
  const working = new Set(proven.map(({ option }) => option.edits));
  return merged(
    found.map(({ fix: tried, plan, provenSummary, errors }) => {
      const fix = provenSummary && plan && working.has(plan.edits) ? { ...tried, summary: provenSummary } : tried;
      const { diff } = plan && working.has(plan.edits) ? showChanges(planChanges(sandbox.tree, plan.edits)) : {};
      return { fix: diff ? { ...fix, diff, manifest: undefined } : fix, findings: errors };
    }),
  );
}
