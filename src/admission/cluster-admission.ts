// Gives the verdict on each pod of one cluster.

import { minBy, remember } from '../base/collections.ts';
import { surroundingsOf } from '../cluster/addons/surroundings.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { Owner } from '../cluster/definitions.ts';
import type { ClusterState } from '../cluster/state.ts';
import type { View } from '../cluster/view.ts';
import { serviceAccountOf } from '../kube/pod.ts';
import { readTemplate } from '../kube/template.ts';
import type { Scenario } from '../workloads/addons/replay.ts';
import type { PodRequest, Surroundings, Workload } from '../workloads/pod-source.ts';
import { admit } from './chain.ts';
import { type AdmissionContext, admissionContextOf, type Requester } from './context.ts';
import { predictedVerdict, withSettingEdits } from './predicted.ts';
import { reportedScenario, weighed } from './uncertainty.ts';
import type { Verdict } from './verdict.ts';

type JudgedScenario = Scenario<Verdict | undefined> & { request: PodRequest | undefined };

const WEIGHTS = { error: 1_000_000, warning: 1000, notice: 1 };

function leniency({ admitted, violations }: Verdict): number {
  return violations.reduce((sum, { severity }) => sum - WEIGHTS[severity], admitted ? 0 : -WEIGHTS.error);
}

/** Admits the pods of one cluster. */
export class ClusterAdmission {
  /** For each requester: as first defined, then with each conflict settled in each other way. */
  private readonly contexts = new Map<View, Map<string, AdmissionContext[]>>();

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

  /** What an operator finds in the cluster, as one unit sees it. */
  surroundingsFor(owner: Owner): Surroundings {
    return surroundingsOf(this.state.viewFor(owner, this.shortcuts), this.cluster.platform);
  }

  /** For one value of each unknown setting of the pod's operator. */
  private async soleVerdict(request: PodRequest, workload: Workload, unit: Owner): Promise<Verdict> {
    const { pod, claims = [], bare, creator, observed, namespace = workload.namespace } = request;
    const isPartial = Boolean(
      request.isRunning || request.isGuess || request.unseen || (request.model && !request.templatePath),
    );
    const template = {
      ...readTemplate(pod, claims, bare),
      owner: workload.manifest,
      isPartial,
      unit: { root: unit.root, file: unit.file },
    };
    if (observed) template.observed = { spec: observed.spec, wasOptedIn: observed.wasOptedIn };
    const account = serviceAccountOf(template.pod);
    const view = this.state.viewFor(unit, this.shortcuts);
    const contexts = remember(
      remember(this.contexts, view, () => new Map()),
      [namespace, account, creator?.user].join('\0'),
      () => this.contextsOf(view, { namespace, account, creator }),
    );
    const verdicts = await Promise.all(contexts.map((context) => admit(template, context)));
    return predictedVerdict(request, Object.freeze(minBy(verdicts, leniency) as Verdict));
  }

  /** The verdict, with the one of the request's alternatives that it speaks of. */
  async review(given: PodRequest, workload: Workload, unit: Owner): Promise<{ request: PodRequest; verdict: Verdict }> {
    const judge = async ({ choices, result: request }: Scenario<PodRequest | undefined>): Promise<JudgedScenario> => ({
      choices,
      request,
      result: request && (await this.soleVerdict(request, workload, unit)),
    });
    const scenarios = await Promise.all([
      judge({ choices: given.choices ?? [], result: given }),
      ...(given.alternatives ?? []).map(judge),
    ]);
    const chosen = reportedScenario(scenarios);
    const reported = chosen.request ? chosen : scenarios[0];
    const others = scenarios.filter((one) => one !== reported);
    const alternatives = others.map(({ choices, request: result }) => ({ choices, result }));
    const request =
      others.length > 0 ? { ...(reported.request ?? given), choices: reported.choices, alternatives } : given;
    const verdict = weighed(reported.result as Verdict, reported.choices, others);
    return { request: withSettingEdits(request, verdict), verdict };
  }

  async verdictOn(request: PodRequest, workload: Workload, unit: Owner): Promise<Verdict> {
    return (await this.review(request, workload, unit)).verdict;
  }
}
