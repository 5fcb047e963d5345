import type { Verdict } from '../admission/chain.ts';
import { ClusterAdmission } from '../admission/cluster-admission.ts';
import { groupBy, lazy, remember } from '../base/collections.ts';
import { assign, type JsonObject, objectAt } from '../base/json.ts';
import { defineUnwritten } from '../cluster/definitions.ts';
import { type Level, PSA_PREFIX } from '../cluster/levels.ts';
import { labelPath } from '../cluster/namespace.ts';
import { ClusterState } from '../cluster/state.ts';
import type { ClusterReview, PodReview } from './review.ts';

/** Judges workloads as if some objects were applied to their cluster. */
export class WhatIf {
  private readonly admissions = new Map<string, ClusterAdmission>();
  private readonly byNamespace: () => Map<string, PodReview[]>;

  constructor(private readonly reviewed: ClusterReview) {
    this.byNamespace = lazy(() => groupBy(reviewed.reviews, ({ workload }) => workload.namespace));
  }

  /** The other workloads of a workload's namespace. */
  neighbours(review: PodReview): PodReview[] {
    return (this.byNamespace().get(review.workload.namespace) ?? []).filter(
      (other) => other !== review && !other.unit.variant,
    );
  }

  /** Each object takes the place of every definition of its name. */
  applying(objects: JsonObject[], { request, workload, unit }: PodReview): Verdict {
    const { cluster, state } = this.reviewed.admission;
    const admission = remember(this.admissions, JSON.stringify(objects), () => {
      const added = defineUnwritten(objects, 'repository');
      const kept = state.definitions.filter(
        ({ key, definedIn }) => definedIn === 'snapshot' || !added.some((one) => one.key === key),
      );
      return new ClusterAdmission(cluster, new ClusterState([...kept, ...added]));
    });
    return admission.verdictOn(request, workload.namespace, unit);
  }
}

/** The verdict in the pod's namespace, had it this enforce label. */
export function underLevel(whatIf: WhatIf, review: PodReview, level: Level): Verdict {
  const { definition, request } = review.verdict.context;
  const current = definition?.manifest.value ?? {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: request.namespace },
  };
  return whatIf.applying([objectAt(assign(current, labelPath(`${PSA_PREFIX}enforce`), level))], review);
}
