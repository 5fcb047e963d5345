// Fills and checks host namespaces and privilege flags, as PSP and SCC both do.

import type { Path } from '../../base/json.ts';
import type { Constraints } from '../../cluster/constraints.ts';
import { type ContainerRef, fillContext, type HOST_NAMESPACES, type Pod } from '../../kube/pod.ts';
import { setting } from '../violation.ts';
import { allowing, invalid, type PolicyViolation } from './policy-violation.ts';

type HostNamespace = (typeof HOST_NAMESPACES)[number];
type Flag = 'privileged' | 'readOnlyRootFilesystem' | 'allowPrivilegeEscalation';

const SCC_NAMES: Record<string, string> = {
  privileged: 'allowPrivilegedContainer',
  hostNetwork: 'allowHostNetwork',
  hostPID: 'allowHostPID',
  hostIPC: 'allowHostIPC',
};

const ERRORS: Record<Flag | HostNamespace, string> = {
  privileged: 'Privileged containers are not allowed',
  readOnlyRootFilesystem: 'ReadOnlyRootFilesystem must be set to true',
  allowPrivilegeEscalation: 'Allowing privilege escalation for containers is not allowed',
  hostNetwork: 'Host network is not allowed to be used',
  hostPID: 'Host PID is not allowed to be used',
  hostIPC: 'Host IPC is not allowed to be used',
};

function flagViolation(
  policy: Constraints,
  flag: Flag | HostNamespace,
  path: Path,
  prefix: string,
  container?: string,
): PolicyViolation {
  const value = flag !== 'readOnlyRootFilesystem';
  const field = (policy.engine === 'scc' && SCC_NAMES[flag]) || flag;
  return {
    field,
    path,
    container,
    value: `${value}`,
    error: invalid(`${prefix}.${flag}`, value, ERRORS[flag]),
    found: `${container === undefined ? 'the pod' : `container "${container}"`} sets ${flag}: ${value}`,
    allowed: `allows only ${!value}`,
    remedy: setting(path, !value),
    widen: allowing(policy, field, value),
  };
}

export function checkHostNamespaces(
  pod: Pod,
  policy: Constraints,
  prefix: string,
  fields: readonly HostNamespace[],
): PolicyViolation[] {
  return fields
    .filter((field) => pod.spec[field] && !policy[field])
    .map((field) => flagViolation(policy, field, ['spec', field], prefix));
}

/** A container's flag that is set against the policy's flag of the same name. */
export function checkFlag(ref: ContainerRef, policy: Constraints, prefix: string, flag: Flag): PolicyViolation[] {
  const loose = flag !== 'readOnlyRootFilesystem';
  const isViolation = ref.context[flag] === loose && policy[flag] !== loose;
  return isViolation ? [flagViolation(policy, flag, [...ref.contextPath, flag], prefix, ref.name)] : [];
}

/** @param takesDefault whether the policy's default for escalation applies to this container. */
export function fillFlags(ref: ContainerRef, policy: Constraints, takesDefault: boolean): void {
  if (policy.readOnlyRootFilesystem && ref.context.readOnlyRootFilesystem === undefined) {
    fillContext(ref, { readOnlyRootFilesystem: true });
  }
  const escalation =
    (takesDefault ? policy.defaultAllowPrivilegeEscalation : undefined) ??
    (policy.allowPrivilegeEscalation ? undefined : false);
  if (escalation !== undefined && ref.context.allowPrivilegeEscalation === undefined) {
    fillContext(ref, { allowPrivilegeEscalation: escalation });
  }
}
