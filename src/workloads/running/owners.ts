// Decides who owns a running pod, from the objects that are known and else from the names that controllers give.

import { at, type Json, listAt, stringAt } from '../../base/json.ts';

export interface OwnerName {
  apiVersion: string;
  kind: string;
  name: string;
}

/** Finds an object in the pod's namespace. */
export type OwnerLookup = (owner: OwnerName) => Json | undefined;

const MAX_OWNERS = 8;

function ownerNameIn(reference: Json | undefined): OwnerName[] {
  const kind = stringAt(reference, 'kind');
  const name = stringAt(reference, 'name');
  return kind && name ? [{ apiVersion: stringAt(reference, 'apiVersion') ?? 'v1', kind, name }] : [];
}

function directOwnerOf(object: Json | undefined): OwnerName | undefined {
  const references = listAt(object, 'metadata', 'ownerReferences');
  return ownerNameIn(references.find((one) => at(one, 'controller') === true) ?? references[0])[0];
}

/** The owner that an absent ReplicaSet, ReplicationController or Job must have, by its name. */
function impliedOwner({ kind, name }: OwnerName, pod: Json): OwnerName | undefined {
  const label = (key: string): string | undefined => stringAt(pod, 'metadata', 'labels', key);
  const before = (suffix: string | undefined): string | undefined =>
    suffix && name.endsWith(`-${suffix}`) ? name.slice(0, -suffix.length - 1) : undefined;
  const owner = (apiVersion: string, own: string, called: string | undefined): OwnerName | undefined =>
    called ? { apiVersion, kind: own, name: called } : undefined;
  if (kind === 'ReplicaSet')
    return (
      owner('argoproj.io/v1alpha1', 'Rollout', before(label('rollouts-pod-template-hash'))) ??
      owner(
        'apps/v1',
        'Deployment',
        before(label('pod-template-hash') ?? /-([b-df-hj-np-tv-xz2-9]{8,10})$/.exec(name)?.[1]),
      )
    );
  if (kind === 'ReplicationController')
    return owner('apps.openshift.io/v1', 'DeploymentConfig', label('deploymentconfig'));
  return kind === 'Job' ? owner('batch/v1', 'CronJob', before(/-(\d{8}|\d{10})$/.exec(name)?.[1])) : undefined;
}

/** Nearest first. A pod with none owns itself. */
export function ownersOf(pod: Json, lookUp: OwnerLookup): [OwnerName, ...OwnerName[]] {
  const references = listAt(pod, 'metadata', 'ownerReferences');
  // A snapshot lists the whole chain, and no real reference lacks a uid.
  const isChain = references.length > 1 && references.every((one) => at(one, 'uid') === undefined);
  const owners = isChain ? references.flatMap(ownerNameIn) : [];
  for (let next = isChain ? undefined : directOwnerOf(pod); next && owners.length < MAX_OWNERS; ) {
    owners.push(next);
    const object = lookUp(next);
    next = object ? directOwnerOf(object) : impliedOwner(next, pod);
  }
  const [first = { apiVersion: 'v1', kind: 'Pod', name: stringAt(pod, 'metadata', 'name') ?? '' }, ...rest] = owners;
  return [first, ...rest];
}

/** The kubelet starts a static pod without admission, and a finished Pod or Job is not started again. */
export function willStartAgain(pod: Json, owners: readonly OwnerName[]): boolean {
  const top = owners.at(-1);
  const isFinished = ['Succeeded', 'Failed'].includes(stringAt(pod, 'status', 'phase') ?? '');
  const isStatic =
    top?.kind === 'Node' || at(pod, 'metadata', 'annotations', 'kubernetes.io/config.mirror') !== undefined;
  return !isStatic && !(isFinished && (top?.kind === 'Pod' || top?.kind === 'Job'));
}

/** Whether an owner is one of the many that the next makes, under names that change. */
export function isGenerated(owners: readonly OwnerName[], index: number): boolean {
  const pair = `${owners[index]?.kind}/${owners[index + 1]?.kind}`;
  return /^(?:ReplicaSet\/(?:Deployment|Rollout)|ReplicationController\/DeploymentConfig|Job\/CronJob)$/.test(pair);
}
