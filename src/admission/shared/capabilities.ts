// Fills and checks capabilities, as PSP and SCC both do.

import { sortedUnique, unique } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import type { Constraints } from '../../cluster/constraints.ts';
import { type ContainerRef, fillContext } from '../../kube/pod.ts';
import { removing } from '../violation.ts';
import { appending, invalid, type PolicyViolation } from './policy-violation.ts';

/** A missing required drop is added, never refused. If either set grows, both lists are sorted. */
export function fillCapabilities(ref: ContainerRef, policy: Constraints): void {
  const { add = [], drop = [] } = ref.context.capabilities ?? {};
  const added = sortedUnique([...add, ...policy.defaultAddCapabilities.filter((name) => !drop.includes(name))]);
  const dropped = sortedUnique([...drop, ...policy.requiredDropCapabilities]);
  if (added.length > unique(add).length || dropped.length > unique(drop).length) {
    fillContext(ref, { capabilities: { add: added, drop: dropped } });
  }
}

export function checkCapabilities(ref: ContainerRef, policy: Constraints, prefix: string): PolicyViolation[] {
  const permitted = [...policy.allowedCapabilities, ...policy.defaultAddCapabilities];
  if (policy.allowedCapabilities.includes('*')) return [];
  return (ref.context.capabilities?.add ?? []).flatMap((name, index) => {
    if (permitted.includes(name)) return [];
    const path = [...ref.contextPath, 'capabilities', 'add', index];
    return {
      field: 'allowedCapabilities',
      path,
      container: ref.name,
      value: name,
      error: invalid(`${prefix}.capabilities.add`, name, 'capability may not be added'),
      found: `container "${ref.name}" adds capability ${name}`,
      allowed: permitted.length > 0 ? `allows only ${listed(permitted, 6)}` : 'allows none',
      remedy: removing(path),
      widen: appending(policy, ['allowedCapabilities'], name),
    };
  });
}
