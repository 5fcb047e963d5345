// Decides each pod's verdict on one cluster.

import { ClusterAdmission } from '../admission/cluster-admission.ts';
import { unique } from '../base/collections.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { Definition } from '../cluster/definitions.ts';
import { ClusterState } from '../cluster/state.ts';
import type { ClusterReview, PodReview } from '../findings/review.ts';
import { assumptionsOf } from './assumptions.ts';
import { clusterOf, gatherDefinitions } from './cluster.ts';
import { podsOf, type RequestedPod } from './pods.ts';
import type { Rendering } from './render.ts';

/** Most changes leave policy alone, and then both revisions share their verdicts. */
function knowsTheSame({ cluster, state }: ClusterAdmission, other: Cluster, definitions: Definition[]): boolean {
  const identity = ({ manifest, key, definedIn, owner }: Definition): unknown[] => [
    manifest.value,
    key,
    definedIn,
    owner?.id,
    owner?.root,
    owner?.site,
  ];
  const own = state.definitions.flatMap(identity);
  const given = definitions.flatMap(identity);
  const settings = ({ psa: { defaults, exemptions, source } }: Cluster): string =>
    JSON.stringify([defaults, exemptions, source]);
  return (
    settings(cluster) === settings(other) &&
    own.length === given.length &&
    own.every((part, index) => part === given[index])
  );
}

/** One revision on one cluster: rendered and admitted. */
export interface ClusterScan extends ClusterReview, Readonly<Rendering> {
  readonly assumptions: readonly string[];
}

export function reviewPods(pods: readonly RequestedPod[], admission: ClusterAdmission): PodReview[] {
  return pods.map(({ workload, unit, request }) =>
    Object.freeze({ workload, unit, request, verdict: admission.verdictOn(request, workload.namespace, unit) }),
  );
}

/** Admits several revisions of one cluster by the same engines. */
export function admitAll(renderings: readonly Rendering[], shortcuts: boolean): ClusterScan[] {
  const gathered = renderings.map((rendering) => ({ rendering, definitions: gatherDefinitions(rendering) }));
  const knowsPsp = gathered.some(({ definitions }) =>
    definitions.some(({ type, definedIn, owner }) => type === 'psp' && definedIn !== 'platform' && !owner?.variant),
  );
  let previous: ClusterAdmission | undefined;
  return gathered.map(({ rendering, definitions }) => {
    const { cluster, assumptions } = clusterOf(rendering, knowsPsp);
    const admission =
      shortcuts && previous && knowsTheSame(previous, cluster, definitions)
        ? previous
        : new ClusterAdmission(cluster, new ClusterState(definitions), shortcuts);
    previous = admission;
    const reviews = Object.freeze(reviewPods(podsOf(rendering.units, rendering.discovery.podSources), admission));
    return Object.freeze({
      ...rendering,
      tree: rendering.context.tree,
      admission,
      reviews,
      assumptions: unique([...assumptions, ...assumptionsOf(rendering, cluster, reviews)]),
    });
  });
}
