// Gives the verdict on each pod of one cluster.

import { minBy, remember } from '../base/collections.ts';
import { surroundingsOf } from '../cluster/addons/surroundings.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { Owner } from '../cluster/definitions.ts';
import type { ClusterState } from '../cluster/state.ts';
import type { View } from '../cluster/view.ts';
import { serviceAccountOf } from '../kube/pod.ts';
import { type PodTemplate, readTemplate } from '../kube/template.ts';
import { isReportable, type World } from '../workloads/addons/replay.ts';
import type { PodRequest, Surroundings } from '../workloads/pod-source.ts';
import { admit, type Verdict } from './chain.ts';
import { type AdmissionContext, admissionContextOf, type Requester } from './context.ts';
import { reportedWorld, weighed } from './doubt.ts';
import { hasSelectors } from './injectors/injectors.ts';
import { predictedVerdict, withSettingEdits } from './predicted.ts';
import type { Results } from './results.ts';

/** What is known for one requester in one view of the cluster. */
interface RequesterMemo {
  /** As first defined, then with each conflict settled in each other way. */
  contexts: AdmissionContext[];
  verdicts: Map<string, Verdict>;
  readsLabels: boolean;
}

type JudgedWorld = World<Verdict | undefined> & { request: PodRequest | undefined };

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

  /** What an operator finds in the cluster, as one unit sees it. */
  surroundingsFor(owner: Owner): Surroundings {
    return surroundingsOf(this.state.viewFor(owner, this.shortcuts), this.cluster.platform);
  }

  /** For one value of each unknown setting of the pod's operator. */
  private soleVerdict(request: PodRequest, home: string, owner: Owner): Verdict {
    const { pod, claims = [], bare, creator, observed, namespace = home } = request;
    const template = readTemplate(pod, claims, bare);
    if (observed) template.observed = { spec: observed.spec, wasOptedIn: observed.wasOptedIn };
    const account = serviceAccountOf(template.pod);
    const view = this.state.viewFor(owner, this.shortcuts);
    const { contexts, verdicts, readsLabels } = remember(
      remember(this.memos, view, () => new Map()),
      [namespace, account, creator?.user].join('\0'),
      () => ({
        contexts: this.contextsOf(view, { namespace, account, creator }),
        verdicts: new Map(),
        readsLabels: hasSelectors(this.surroundingsFor(owner)),
      }),
    );
    // Labels differ from one workload to the next, and would keep any two from sharing a verdict.
    if (!readsLabels) template.labels = undefined;
    const decide = (): Verdict => this.worstVerdict(template, contexts);
    return predictedVerdict(request, this.shortcuts ? remember(verdicts, JSON.stringify(template), decide) : decide());
  }

  private worldsOf({ alternatives = [] }: PodRequest, namespace: string, owner: Owner): JudgedWorld[] {
    return alternatives.map(({ choices, result: request }) => ({
      choices,
      request,
      result: request && this.soleVerdict(request, namespace, owner),
    }));
  }

  verdictOn(request: PodRequest, namespace: string, owner: Owner): Verdict {
    const verdict = this.soleVerdict(request, namespace, owner);
    return request.alternatives?.length
      ? weighed(verdict, request.choices ?? [], this.worldsOf(request, namespace, owner))
      : verdict;
  }

  /** The verdict, with the one of the request's alternatives that it speaks of. */
  review(given: PodRequest, namespace: string, owner: Owner): { request: PodRequest; verdict: Verdict } {
    let request = given;
    if (given.alternatives?.some(isReportable)) {
      const own = { choices: given.choices ?? [], request: given, result: this.soleVerdict(given, namespace, owner) };
      const worlds: [JudgedWorld, ...JudgedWorld[]] = [own, ...this.worldsOf(given, namespace, owner)];
      const reported = reportedWorld(worlds);
      const alternatives = worlds
        .filter((one) => one !== reported)
        .map(({ choices, request: result }) => ({ choices, result }));
      if (reported.request) request = { ...reported.request, choices: reported.choices, alternatives };
    }
    const verdict = this.verdictOn(request, namespace, owner);
    return { request: withSettingEdits(request, verdict), verdict };
  }
}
