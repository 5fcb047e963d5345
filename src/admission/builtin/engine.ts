// What the API server's other built-in plugins share: their switch, their kinds, and the form of their answer.

import type { RegisteredKind } from '../../kube/kinds.ts';
import type { Pod } from '../../kube/pod.ts';
import type { AdmissionResponse, EngineSwitch } from '../plugin.ts';
import { psaPlugin } from '../psa/admit.ts';
import { pspPlugin } from '../psp/admit.ts';
import { sccPlugin } from '../scc/admit.ts';
import { isError } from '../uncertainty.ts';
import type { Violation } from '../violation.ts';

export const BUILTIN: EngineSwitch = {
  name: 'builtin',
  // On its own it would turn a scan that judges no pod security into a pass.
  isDefault: (platform, definitions) =>
    [psaPlugin, pspPlugin, sccPlugin].some(
      ({ engine }) => (engine?.canRun?.(platform) ?? true) && (engine?.isDefault?.(platform, definitions) ?? true),
    ),
};

export const LIMIT_RANGE: RegisteredKind = { group: '', kind: 'LimitRange', role: 'policy' };
export const RESOURCE_QUOTA: RegisteredKind = { group: '', kind: 'ResourceQuota', role: 'policy' };
export const PRIORITY_CLASS: RegisteredKind = {
  group: 'scheduling.k8s.io',
  kind: 'PriorityClass',
  role: 'policy',
  isClusterWide: true,
};
export const RUNTIME_CLASS: RegisteredKind = {
  group: 'node.k8s.io',
  kind: 'RuntimeClass',
  role: 'policy',
  isClusterWide: true,
};

/** A violation, with the server's words for it. */
export interface Refusal extends Violation {
  said: string;
}

export function refusal(said: string, violation: Omit<Violation, 'severity'>): Refusal {
  return { ...violation, severity: 'error', said, allowed: `the server says: ${said}` };
}

/** As Go prints several errors. */
export function aggregate(messages: readonly string[]): string {
  const distinct = [...new Set(messages)];
  return distinct.length > 1 ? `[${distinct.join(', ')}]` : distinct.join();
}

/**
 * The server stops at a refusal. Here the chain goes on, so that one scan shows every cause.
 * @param message default: the words for the first error.
 */
export function answer(pod: Pod, violations: (Violation | Refusal)[], message?: string): AdmissionResponse {
  const first = violations.find(isError);
  const result = first
    ? { allowed: false, message: message ?? ('said' in first ? first.said : first.found) }
    : { allowed: true };
  return { allowed: true, pod, violations, result };
}
