// Checks sysctls against a policy's lists.

import { type Constraints, matchesSysctl } from '../../cluster/constraints.ts';
import { POD_CONTEXT, type Pod } from '../../kube/pod.ts';
import { removing } from '../violation.ts';
import { appending, forbidden, type PolicyViolation } from './policy-violation.ts';

export function checkSysctls(pod: Pod, policy: Constraints, safe: readonly string[]): PolicyViolation[] {
  return (pod.spec.securityContext?.sysctls ?? []).flatMap(({ name = '' }, index) => {
    const isIn = (patterns: string[]): boolean => patterns.some((pattern) => matchesSysctl(pattern, name));
    const isForbidden = isIn(policy.forbiddenSysctls);
    if (!isForbidden && (safe.includes(name) || isIn(policy.allowedUnsafeSysctls))) return [];
    const path = [...POD_CONTEXT, 'sysctls', index];
    return {
      field: isForbidden ? 'forbiddenSysctls' : 'allowedUnsafeSysctls',
      path: [...path, 'name'],
      value: name,
      error: forbidden(
        `pod.spec.securityContext.sysctls[${index}]`,
        `${isForbidden ? '' : 'unsafe '}sysctl ${JSON.stringify(name)} is not allowed`,
      ),
      found: `the pod sets sysctl ${name}`,
      allowed: isForbidden ? 'forbids it' : 'allows only safe sysctls and those that it lists',
      remedy: removing(path),
      widen: isForbidden ? undefined : appending(policy, ['allowedUnsafeSysctls'], name),
    };
  });
}
