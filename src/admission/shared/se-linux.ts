// Checks SELinux options, as PSP and SCC both do.

import type { Constraints } from '../../cluster/constraints.ts';
import { describeHolder, type Holder } from '../../kube/pod.ts';
import { removing } from '../violation.ts';
import { invalid, type PolicyViolation } from './policy-violation.ts';

/** Stands for a value that OpenShift allocates to a namespace, when the scan does not hold it. */
export const UNKNOWN_LEVEL = "<the namespace's level>";

/** Categories compare as a set. */
function normalLevel(level: string): string {
  const split = level.indexOf(':');
  return split < 0
    ? level
    : `${level.slice(0, split)}:${level
        .slice(split + 1)
        .split(',')
        .sort()
        .join()}`;
}

export function checkSeLinux(holder: Holder, policy: Constraints, prefix: string): PolicyViolation[] {
  const actual = holder.context.seLinuxOptions ?? {};
  const wanted = policy.seLinux;
  if (!wanted) return [];
  return (['level', 'role', 'type', 'user'] as const).flatMap((field) => {
    const value = actual[field] ?? '';
    const expected = wanted[field] ?? '';
    if (field === 'level' ? normalLevel(value) === normalLevel(expected) : value === expected) return [];
    const requirement =
      expected === UNKNOWN_LEVEL
        ? "requires the namespace's own level, which is not known here"
        : `requires ${expected}`;
    return {
      field: policy.engine === 'psp' ? 'seLinux' : 'seLinuxContext',
      path: [...holder.contextPath, 'seLinuxOptions', field],
      container: holder.name,
      value: `${field} ${value}`,
      error: invalid(`${prefix}.seLinuxOptions.${field}`, value, `must be ${expected}`),
      found: `${describeHolder(holder)} sets ${value ? `SELinux ${field} ${value}` : `seLinuxOptions without a ${field}`}`,
      allowed: expected ? requirement : `allows no ${field}`,
      remedy: removing([...holder.contextPath, 'seLinuxOptions']),
    };
  });
}
