import { minBy, remember } from '../base/collections.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { Owner } from '../cluster/definitions.ts';
import type { ClusterState } from '../cluster/state.ts';
import type { View } from '../cluster/view.ts';
import { serviceAccountOf } from '../kube/pod.ts';
import { type PodTemplate, readTemplate } from '../kube/template.ts';
import type { PodRequest } from '../workloads/pod-source.ts';
import { admit, type Verdict } from './chain.ts';
import { type AdmissionContext, admissionContextOf, type Requester } from './context.ts';
import type { Results } from './results.ts';

/** What is known for one requester in one view of the cluster. */
interface RequesterMemo {
  /** As first defined, then with each conflict settled in each other way. */
  contexts: AdmissionContext[];
  verdicts: Map<string, Verdict>;
}

const WEIGHTS = { error: 1_000_000, warning: 1000, notice: 1 };

function leniency({ admitted, violations }: Verdict): number {
  return violations.reduce((sum, { severity }) => sum - WEIGHTS[severity], admitted ? 0 : -WEIGHTS.error);
}

/** Admits the pods of one cluster. Identical pods in identical contexts share one verdict. */
export class ClusterAdmission {
  private readonly memos = new Map<View, Map<string, RequesterMemo>>();
  private readonly results = new Map<string, Results>();

  constructor(
    readonly cluster: Cluster,
    readonly state: ClusterState,
    private readonly shortcuts = true,
  ) {}

  private contextsOf(view: View, requester: Requester): AdmissionContext[] {
    const first = admissionContextOf(this.cluster, view, requester);
    const others = first.conflicts.flatMap((conflict) =>
      conflict.slice(1).map((other) => admissionContextOf(this.cluster, view.choosing(other), requester)),
    );
    return [first, ...others];
  }

  private worstVerdict(template: PodTemplate, contexts: AdmissionContext[]): Verdict {
    const worst = minBy(
      contexts.map((context) => admit(template, context)),
      leniency,
    ) as Verdict;
    // Most pods of a namespace get the same answer, and a large scan cannot afford a copy for each.
    const results = remember(this.results, JSON.stringify(worst.results), () => worst.results);
    return Object.freeze({ ...worst, results });
  }

  verdictOn({ pod, claims = [], bare, creator }: PodRequest, namespace: string, owner: Owner): Verdict {
    const template = readTemplate(pod, claims, bare);
    const account = serviceAccountOf(template.pod);
    const view = this.state.viewFor(owner, this.shortcuts);
    const { contexts, verdicts } = remember(
      remember(this.memos, view, () => new Map()),
      [namespace, account, creator?.user].join('\0'),
      () => ({ contexts: this.contextsOf(view, { namespace, account, creator }), verdicts: new Map() }),
    );
    const decide = (): Verdict => this.worstVerdict(template, contexts);
    return this.shortcuts ? remember(verdicts, JSON.stringify(template), decide) : decide();
  }
}
