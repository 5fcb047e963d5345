// Judges a pod again under another level or grant.

import { ClusterAdmission } from '../admission/cluster-admission.ts';
import type { Verdict } from '../admission/verdict.ts';
import { groupBy, lazy, remember } from '../base/collections.ts';
import { assign, type JsonObject, objectAt } from '../base/json.ts';
import { type Definition, defineUnwritten } from '../cluster/definitions.ts';
import { type Level, PSA_PREFIX } from '../cluster/levels.ts';
import { labelPath } from '../cluster/namespace.ts';
import type { Platform } from '../cluster/platform.ts';
import { ClusterState } from '../cluster/state.ts';
import type { ClusterReview, PodReview } from './review.ts';

function accountOf({ verdict }: PodReview): string {
  const { namespace, account } = verdict.context.request;
  return `${namespace}/${account}`;
}

/** The namespace whose pods alone a definition can matter to. */
function homeOf({ type, namespace, manifest }: Definition): string | undefined {
  if (type === 'namespace') return manifest.name;
  return type === 'role' || type === 'binding' || type === 'account' ? namespace : undefined;
}

const shipped = new WeakMap<Platform, Definition[]>();

/** Judges workloads as if some objects were applied to their cluster, or as if it ran another release. */
export class WhatIf {
  private readonly admissions = new Map<string, ClusterAdmission>();
  private readonly byAccount: () => Map<string, PodReview[]>;
  private readonly byHome: () => Map<string | undefined, Definition[]>;

  constructor(private readonly reviewed: ClusterReview) {
    this.byAccount = lazy(() =>
      groupBy(
        reviewed.reviews.filter(({ unit, verdict }) => verdict.admitted && !unit.variant),
        accountOf,
      ),
    );
    this.byHome = lazy(() => groupBy(reviewed.admission.state.definitions, homeOf));
  }

  /** The admitted pods that share a pod's service account. */
  neighbours(review: PodReview): PodReview[] {
    return this.byAccount().get(accountOf(review)) ?? [];
  }

  private judge(review: PodReview, key: string, make: (known: Definition[]) => ClusterAdmission): Promise<Verdict> {
    const { namespace } = review.verdict.context.request;
    const known = (): Definition[] => [undefined, namespace].flatMap((home) => this.byHome().get(home) ?? []);
    const admission = remember(this.admissions, `${namespace}\0${key}`, () => make(known()));
    return admission.verdictOn(review.request, review.workload, review.unit);
  }

  /** Each object takes the place of every definition of its name. */
  applying(objects: JsonObject[], review: PodReview): Promise<Verdict> {
    return this.judge(review, JSON.stringify(objects), (known) => {
      const added = defineUnwritten(objects, 'repository');
      const kept = known.filter(
        ({ key, definedIn }) => definedIn === 'snapshot' || !added.some((one) => one.key === key),
      );
      return new ClusterAdmission(this.reviewed.admission.cluster, new ClusterState([...kept, ...added]));
    });
  }

  /** With the same engines and PSA settings, and the policies that the other release ships. */
  on(platform: Platform, review: PodReview): Promise<Verdict> {
    return this.judge(review, platform.label, (known) => {
      const definitions = [
        ...remember(shipped, platform, () => defineUnwritten(platform.objects)),
        ...known.filter(({ definedIn }) => definedIn !== 'platform'),
      ];
      return new ClusterAdmission({ ...this.reviewed.admission.cluster, platform }, new ClusterState(definitions));
    });
  }
}

/** The verdict in the pod's namespace, had it this enforce label. */
export function underLevel(whatIf: WhatIf, review: PodReview, level: Level): Promise<Verdict> {
  const { definition, request } = review.verdict.context;
  const current = definition?.manifest.value ?? {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: request.namespace },
  };
  return whatIf.applying([objectAt(assign(current, labelPath(`${PSA_PREFIX}enforce`), level))], review);
}
