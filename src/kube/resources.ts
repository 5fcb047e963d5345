// Lists of resources, and what a pod's containers come to together.

import { type Json, objectAt } from '../base/json.ts';
import { plus, type Quantity, readQuantity } from './quantity.ts';

export type ResourceList = ReadonlyMap<string, Quantity>;

export const BOUNDS = ['requests', 'limits'] as const;
export type Bound = (typeof BOUNDS)[number];

export interface Resources extends Record<Bound, ResourceList> {
  /** A `sidecar` is an init container that keeps running. */
  role: 'container' | 'init' | 'sidecar';
}

/** Entries that are no quantity are left out. */
export function readResourceList(value: Json | undefined): Map<string, Quantity> {
  return new Map(
    Object.entries(objectAt(value)).flatMap(([name, written]) => {
      // The API reads a null as zero.
      const quantity = readQuantity(written ?? 0);
      return quantity ? [[name, quantity] as const] : [];
    }),
  );
}

function combined(lists: readonly ResourceList[], join: (a: Quantity, b: Quantity) => Quantity): Map<string, Quantity> {
  const result = new Map<string, Quantity>();
  for (const list of lists) {
    for (const [name, quantity] of list) {
      const known = result.get(name);
      result.set(name, known ? join(known, quantity) : quantity);
    }
  }
  return result;
}

export function sumOf(...lists: ResourceList[]): Map<string, Quantity> {
  return combined(lists, plus);
}

export function maxOf(...lists: ResourceList[]): Map<string, Quantity> {
  return combined(lists, (a, b) => (b.nanos > a.nanos ? b : a));
}

/** The most that is needed at any one time. An init container runs alone, but for the sidecars that start before it. */
export function peakOf(containers: readonly Resources[], bound: Bound): Map<string, Quantity> {
  const listsOf = (wanted: Resources['role'], among = containers): ResourceList[] =>
    among.flatMap((one) => (one.role === wanted ? [one[bound]] : []));
  const starting = containers.flatMap((one, index) =>
    one.role === 'init' ? [sumOf(one[bound], ...listsOf('sidecar', containers.slice(0, index)))] : [],
  );
  return maxOf(sumOf(...listsOf('container'), ...listsOf('sidecar')), ...starting);
}

/** Such as `nvidia.com/gpu`. */
export function isExtendedResource(name: string): boolean {
  return name.includes('/') && !name.includes('kubernetes.io/');
}
