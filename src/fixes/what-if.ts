import type { Verdict } from '../admission/chain.ts';
import { ClusterAdmission } from '../admission/cluster-admission.ts';
import { groupBy, lazy, remember } from '../base/collections.ts';
import type { JsonObject } from '../base/json.ts';
import { defineUnwritten } from '../cluster/definitions.ts';
import { ClusterState } from '../cluster/state.ts';
import type { ClusterReview, PodReview } from '../findings/review.ts';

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
