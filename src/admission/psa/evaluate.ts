// Decides which checks a level has at a version, and joins their failures as the server does.

import { type Level, policyMinor, strictness } from '../../cluster/levels.ts';
import type { Pod } from '../../kube/pod.ts';
import type { Violation } from '../violation.ts';
import type { Check, Versions } from './check.ts';
import { appArmorProfile } from './checks/app-armor.ts';
import { capabilitiesBaseline, capabilitiesRestricted } from './checks/capabilities.ts';
import { hostNamespaces } from './checks/host-namespaces.ts';
import { hostPorts } from './checks/host-ports.ts';
import { hostProbes } from './checks/host-probes.ts';
import { windowsHostProcess } from './checks/host-process.ts';
import { allowPrivilegeEscalation } from './checks/privilege-escalation.ts';
import { privileged } from './checks/privileged.ts';
import { procMount, procMountRestricted } from './checks/proc-mount.ts';
import { runAsNonRoot } from './checks/run-as-non-root.ts';
import { runAsUser } from './checks/run-as-user.ts';
import { seLinuxOptions } from './checks/se-linux.ts';
import { seccompBaseline, seccompRestricted } from './checks/seccomp.ts';
import { sysctls } from './checks/sysctls.ts';
import { hostPathVolumes, restrictedVolumes } from './checks/volumes.ts';

/** In the order of the server's message. */
export const PSA_CHECKS: readonly Check[] = [
  appArmorProfile,
  capabilitiesBaseline,
  hostNamespaces,
  hostPathVolumes,
  hostPorts,
  hostProbes,
  privileged,
  procMount,
  seLinuxOptions,
  seccompBaseline,
  sysctls,
  windowsHostProcess,
  allowPrivilegeEscalation,
  capabilitiesRestricted,
  procMountRestricted,
  restrictedVolumes,
  runAsNonRoot,
  runAsUser,
  seccompRestricted,
];

/** A level at a version, which is `latest` or `v1.N` as written. */
export interface Standard {
  level: Level;
  version: string;
}

export interface Evaluation {
  /** The server's words after "violates " or "would violate ". */
  text: string;
  violations: Violation[];
}

function checksFor(level: Level, { policy, server }: Versions): Check[] {
  const active = PSA_CHECKS.filter((check) => strictness(check.level) <= strictness(level) && check.since <= policy);
  // A 1.23 server reports a fault under both the baseline check and its replacement.
  return server <= 23 ? active : active.filter((check) => !active.some(({ replaces }) => replaces === check));
}

/** Undefined when the pod meets the standard. */
export function evaluatePsa(pod: Pod, { level, version }: Standard, server: number): Evaluation | undefined {
  if (level === 'privileged') return undefined;
  const versions = { policy: policyMinor(version, server), server };
  const failures = checksFor(level, versions).flatMap((check) => {
    const failure = check.run(pod, versions);
    return failure ? [{ ...failure, rule: check.id }] : [];
  });
  if (failures.length === 0) return undefined;
  return {
    text: `PodSecurity "${level}:${version}": ${failures.map(({ reason, detail }) => `${reason} (${detail})`).join(', ')}`,
    violations: failures.flatMap(({ rule, violations }) =>
      violations.map(({ found, allowed, path, container, value, remedy }) => ({
        rule,
        path,
        container,
        value,
        remedy,
        severity: 'error',
        found,
        allowed: `${level} ${allowed}`,
      })),
    ),
  };
}
