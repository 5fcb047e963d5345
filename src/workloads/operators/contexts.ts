// The security contexts that operators and injectors have in common.

export const NO_ESCALATION = { allowPrivilegeEscalation: false };
export const DROP_ALL = { capabilities: { drop: ['ALL'] } };
export const NON_ROOT = { runAsNonRoot: true };
export const RUNTIME_DEFAULT = { seccompProfile: { type: 'RuntimeDefault' } };
export const READ_ONLY = { readOnlyRootFilesystem: true };
export const UNPRIVILEGED = { privileged: false };

/** What restricted asks of a container and a pod cannot give it. */
export const CONFINED = { ...NO_ESCALATION, ...DROP_ALL };
/** What restricted asks that a pod can give its containers. */
export const RESTRICTED_POD = { ...NON_ROOT, ...RUNTIME_DEFAULT };
export const RESTRICTED = { ...CONFINED, ...RESTRICTED_POD };

export function ports(...numbers: number[]): { containerPort: number }[] {
  return numbers.map((containerPort) => ({ containerPort }));
}
