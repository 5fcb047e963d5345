// Decides whether the server can speak for a pod. It has the state from before the merge.

import { isDeepStrictEqual } from 'node:util';
import { faultKey, isError } from '../admission/uncertainty.ts';
import type { Verdict } from '../admission/verdict.ts';
import { lazy, sortedUnique } from '../base/collections.ts';
import type { Json, JsonObject } from '../base/json.ts';
import { objectAt } from '../base/json.ts';
import type { ClusterReview, PodReview } from '../findings/review.ts';
import type { Manifest } from '../kube/manifest.ts';
import { holdsUnknown } from '../sources/gitops/unknown-values.ts';
import type { RenderedUnit } from '../sources/rendered-unit.ts';
import type { Answer } from './answer.ts';

/** Certain or not. A quota's total is no verdict on one pod, so it is left out. */
function errorsOf({ violations }: Verdict): string[] {
  return sortedUnique(violations.filter((one) => (isError(one) || one.mayRefuse) && !one.isOfOwner).map(faultKey));
}

/** Why a pod is not sent at all, if it is not. */
export function whyNotSent({ request, unit }: PodReview): string | undefined {
  if (unit.variant) return "it comes from a chart's sample values, which nothing deploys";
  if (request.isRunning) return 'it is only a record of a running pod';
  return request.model || request.unseen ? 'an operator makes its pod, which podgate only predicts' : undefined;
}

/** What the change brings that decides this pod, and that the server cannot have yet. */
export async function whyUnmerged(review: PodReview, base: ClusterReview): Promise<string | undefined> {
  const { request, workload, unit, verdict } = review;
  const before = await base.admission.verdictOn(request, workload, unit);
  const [old, current] = [before, verdict].map(({ context }) => context.definition?.manifest.value.metadata);
  const marksOf = (metadata: Json | undefined): JsonObject[] =>
    ['labels', 'annotations'].map((key) => objectAt(metadata, key));
  if (!isDeepStrictEqual(marksOf(old), marksOf(current)))
    return `this change ${old ? 'edits' : 'adds'} namespace "${workload.namespace}"`;
  return isDeepStrictEqual(errorsOf(before), errorsOf(verdict))
    ? undefined
    : 'this change edits a policy, grant or setting that decides it';
}

function objectsOf(units: readonly RenderedUnit[]): Manifest[] {
  return units.flatMap(({ output, variant }) => (variant ? [] : output.objects));
}

/** The objects of the repository's units, against those of the base. */
export class Repository {
  private readonly edited: () => Manifest[];

  constructor(
    private readonly units: readonly RenderedUnit[],
    baseUnits: readonly RenderedUnit[] | undefined,
    isPolicy: (object: Manifest) => boolean,
  ) {
    this.edited = lazy(() => {
      const [after = [], before = []] = baseUnits
        ? [units, baseUnits].map((all) => objectsOf(all).filter(isPolicy))
        : [];
      const only = (own: Manifest[], others: Manifest[]): Manifest[] => {
        const known = new Set(others.map(({ value }) => JSON.stringify(value)));
        return own.filter(({ value }) => !known.has(JSON.stringify(value)));
      };
      return [...only(after, before), ...only(before, after)];
    });
  }

  /** Why a refusal may end with the merge: it is for want of an object that is deployed with the pod, or by an edited policy. */
  whyRefusalMayEnd(
    { message, missing }: Extract<Answer, { outcome: 'refused' }>,
    review: PodReview,
  ): string | undefined {
    const { namespace } = review.workload;
    // Helm and Argo CD can create a namespace that no file declares.
    if (missing?.kind === 'Namespace') return `the cluster has no namespace "${missing.name}" yet`;
    const holds = (unit: RenderedUnit): boolean =>
      objectsOf([unit]).some(
        ({ kind, name, namespace: own = unit.namespace }) =>
          kind === missing?.kind && name === missing.name && (kind !== 'ServiceAccount' || own === namespace),
      );
    if (missing && this.units.some(holds))
      return `the cluster does not have the repository's ${missing.kind} "${missing.name}" yet`;
    if (holdsUnknown(review.request.pod)) return 'it holds a value that is encrypted or not in the repository';
    const words = new Set(message.match(/[\w.-]*\w/g));
    const policy = this.edited().find(({ name }) => words.has(name));
    return policy && `this change edits ${policy.kind} "${policy.name}", which refuses it today`;
  }
}
