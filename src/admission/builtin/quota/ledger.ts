// Decides which workloads share each quota, and what each takes of it.

import { groupBy, minBy, remember } from '../../../base/collections.ts';
import { mayShareCluster } from '../../../cluster/cluster-ids.ts';
import type { Definition, Owner } from '../../../cluster/definitions.ts';
import { times } from '../../../kube/quantity.ts';
import { type ResourceList, sumOf } from '../../../kube/resources.ts';
import { LIKELIEST } from '../../../workloads/addons/replay.ts';
import { idOf, type PodRequest, type Workload } from '../../../workloads/pod-source.ts';
import type { Verdict } from '../../verdict.ts';
import { RESOURCE_QUOTA } from '../engine.ts';
import { inForce, mayNotApply } from '../in-force.ts';
import { sizeOf } from '../sizes.ts';
import { type Replicas, replicasOf } from './replicas.ts';
import { counts } from './scopes.ts';
import { hardOf, usageOf } from './usage.ts';

export interface Admitted {
  workload: Workload;
  unit: Owner;
  request: PodRequest;
  verdict: Verdict;
}

/** What one workload takes of one quota. */
export interface Claim extends Replicas {
  pod: Admitted;
  id: string;
  quota: Definition;
  /** Of one pod, at the least, and with the likeliest values of what is not known. */
  sure: ResourceList;
  likely: ResourceList;
}

/** The claims on one quota that are deployed together, and those of them for which it speaks. */
export interface Ledger {
  quota: Definition;
  claims: Claim[];
  own: Claim[];
}

function claimsOf(pod: Admitted): Claim[] {
  const { workload, unit, request, verdict } = pod;
  const { manifest } = workload;
  if (manifest.isTest || manifest.upgradeOf || unit.unlistedBy || request.isRunning) return [];
  const asker = { pod: verdict.pods[0], context: verdict.context, template: verdict.template, choose: LIKELIEST };
  return inForce(RESOURCE_QUOTA, asker).flatMap((quota) => {
    const size = sizeOf(asker);
    if (mayNotApply(quota, asker) || !counts(quota, asker.pod, size)) return [];
    const least = sizeOf({ ...asker, choose: () => 1 });
    const isInjectionSure = !verdict.injectors?.some(({ uncertainty }) => uncertainty);
    const containers = least.containers.filter(({ isInjected }) => isInjectionSure || !isInjected);
    const replicas = replicasOf(manifest);
    const isContested = verdict.context.view.closest('object', quota.key).some((one) => specOf(one) !== specOf(quota));
    return {
      ...replicas,
      nature: isContested && replicas.nature === 'steady' ? 'likely' : replicas.nature,
      pod,
      id: `${idOf(workload)}\0${request.role}`,
      quota,
      sure: usageOf(quota, asker.pod, { ...least, containers }),
      likely: usageOf(quota, asker.pod, size),
    };
  });
}

function specOf({ manifest }: Definition): string {
  return JSON.stringify(manifest.value.spec);
}

export function totalOf(claims: readonly Claim[], measure: 'sure' | 'likely'): ResourceList {
  return sumOf(
    ...claims.map((claim) => new Map([...claim[measure]].map(([key, one]) => [key, times(one, claim.count)]))),
  );
}

/** The largest part that it takes of any resource, in millionths. */
export function shareOf({ quota, sure, count }: Claim): number {
  const hard = hardOf(quota);
  const parts = [...sure].map(([key, { nanos }]) => Number((nanos * 1_000_000n) / (hard.get(key)?.nanos || 1n)));
  return count * Math.max(0, ...parts);
}

/** Units that deploy the same workload are alternatives, as the overlays of two environments are. */
function deployedWith(unit: Owner, claims: readonly Claim[], isRival: (root: string) => boolean): Claim[] {
  const isBeside = ({ pod: { unit: other } }: Claim): boolean =>
    other.root === unit.root
      ? mayShareCluster(other.clusterId, unit.clusterId)
      : !other.variant &&
        !isRival(other.root) &&
        (other.family === undefined || other.family !== unit.family) &&
        // One that names no cluster may go to any, but the others must not be summed across clusters.
        (!other.clusterId || (Boolean(unit.clusterId) && mayShareCluster(other.clusterId, unit.clusterId)));
  return [...groupBy(claims.filter(isBeside), ({ id }) => id).values()].flatMap(
    (same) => same.find(({ pod }) => pod.unit.id === unit.id) ?? minBy(same, shareOf) ?? [],
  );
}

export function ledgersOf(pods: readonly Admitted[]): Ledger[] {
  const byQuota = groupBy(pods.flatMap(claimsOf), ({ quota }) => `${quota.key}\0${specOf(quota)}`);
  return [...byQuota.values()].flatMap((claims) => {
    const rivals = new Map<string, Set<string>>();
    for (const same of groupBy(claims, ({ id }) => id).values())
      for (const { pod } of same)
        for (const other of same) remember(rivals, pod.unit.root, () => new Set()).add(other.pod.unit.root);
    // Each unit that brings its own copy of the quota is an environment of its own.
    const bringers = new Set(
      claims.flatMap(({ quota, pod }) => (quota.owner?.root === pod.unit.root ? pod.unit.root : [])),
    );
    // Most units see the same company, which is then worked out once.
    const viewpoints = groupBy(claims, ({ pod: { unit } }) =>
      unit.family || unit.variant || bringers.has(unit.root) || (rivals.get(unit.root)?.size ?? 0) > 1
        ? `unit ${unit.id}`
        : `cluster ${unit.clusterId}`,
    );
    return [...viewpoints.values()].map((own) => {
      const {
        quota,
        pod: { unit },
      } = own[0];
      const isRival = (root: string): boolean =>
        rivals.get(unit.root)?.has(root) === true || (bringers.has(root) && bringers.size > 1);
      return { quota, claims: deployedWith(unit, claims, isRival), own };
    });
  });
}
