import { Judge, type Ruling } from '../admission/judge.ts';
import { groupBy, lazy, remember } from '../base/collections.ts';
import type { JsonObject } from '../base/json.ts';
import { defineUnwritten } from '../cluster/definitions.ts';
import { ClusterState } from '../cluster/state.ts';
import type { Assessment, Judged } from '../findings/draft.ts';

/** Judges workloads as if some objects were applied to their cluster. */
export class WhatIf {
  private readonly judges = new Map<string, Judge>();
  private readonly byNamespace: () => Map<string, Judged[]>;

  constructor(private readonly assessment: Assessment) {
    this.byNamespace = lazy(() => groupBy(assessment.judged, ({ workload }) => workload.namespace));
  }

  /** The other workloads of a workload's namespace. */
  neighbours(judged: Judged): Judged[] {
    return (this.byNamespace().get(judged.workload.namespace) ?? []).filter(
      (other) => other !== judged && !other.deployed.variant,
    );
  }

  /** Each object takes the place of every definition of its name. */
  applying(objects: JsonObject[], { workload, deployed }: Judged): Ruling {
    const { cluster, state } = this.assessment.judge;
    const judge = remember(this.judges, JSON.stringify(objects), () => {
      const added = defineUnwritten(objects, 'repository');
      const kept = state.definitions.filter(
        ({ key, definedIn }) => definedIn === 'snapshot' || !added.some((one) => one.key === key),
      );
      return new Judge(cluster, new ClusterState([...kept, ...added]));
    });
    return judge.judge(workload, deployed);
  }
}
