// What one pod takes of a quota.

import { compareText } from '../../../base/collections.ts';
import { at } from '../../../base/json.ts';
import { addressOf, type Definition } from '../../../cluster/definitions.ts';
import type { Pod } from '../../../kube/pod.ts';
import { formatQuantity, ONE, type Quantity, ZERO } from '../../../kube/quantity.ts';
import { type Bound, isExtendedResource, type ResourceList, readResourceList, sumOf } from '../../../kube/resources.ts';
import { fieldOf } from '../../../kube/written.ts';
import { type Cause, causeAt } from '../../violation.ts';
import { type PodSize, totalOf } from '../sizes.ts';

const COMPUTE = /^(?:cpu|memory|ephemeral-storage)$/;

export function hardOf({ manifest }: Definition): ResourceList {
  return readResourceList(at(manifest.value, 'spec', 'hard'));
}

export function isPodCount(key: string): boolean {
  return key === 'pods' || key === 'count/pods';
}

/** The entry of a container that a quota's key sums, such as the `cpu` request for `cpu`. */
export function entryOf(key: string): { bound: Bound; resource: string } | undefined {
  const [, prefix, resource = ''] = /^(?:(requests|limits)\.)?(.*)$/s.exec(key) ?? [];
  if (prefix === 'limits') return COMPUTE.test(resource) ? { bound: prefix, resource } : undefined;
  const isCounted =
    COMPUTE.test(resource) || resource.startsWith('hugepages-') || (prefix && isExtendedResource(resource));
  return isCounted ? { bound: 'requests', resource } : undefined;
}

/** Under the quota's own keys, and without those of which the pod takes nothing. */
export function usageOf(quota: Definition, pod: Pod, size: PodSize): ResourceList {
  const overhead = readResourceList(fieldOf(pod, ['spec', 'overhead']));
  const limits = totalOf(size, 'limits');
  const totals = {
    requests: sumOf(totalOf(size, 'requests'), overhead),
    limits: sumOf(limits, new Map([...overhead].filter(([resource]) => limits.has(resource)))),
  };
  return new Map(
    [...hardOf(quota).keys()].flatMap((key): [string, Quantity][] => {
      const entry = entryOf(key);
      const amount = isPodCount(key) ? { ...ZERO, nanos: ONE } : entry && totals[entry.bound].get(entry.resource);
      return amount?.nanos ? [[key, amount]] : [];
    }),
  );
}

export function hardCauses(quota: Definition, keys: readonly string[]): Cause[] {
  return keys.flatMap((key) => {
    const note = `ResourceQuota "${quota.manifest.name}" limits ${key} to ${formatQuantity(hardOf(quota).get(key) ?? ZERO)}`;
    return causeAt(addressOf(quota, ['spec', 'hard', key]), note);
  });
}

export function describeAmounts(list: ResourceList, keys: readonly string[]): string {
  return keys
    .toSorted(compareText)
    .map((key) => `${key}=${formatQuantity(list.get(key) ?? ZERO)}`)
    .join();
}

/** The server's words. */
export function exceeded(quota: Definition, keys: readonly string[], pod: ResourceList, used: ResourceList): string {
  const [requested, taken, limited] = [pod, used, hardOf(quota)].map((list) => describeAmounts(list, keys));
  return `exceeded quota: ${quota.manifest.name}, requested: ${requested}, used: ${taken}, limited: ${limited}`;
}
