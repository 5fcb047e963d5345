// What PSP and SCC admission share: the closest attempt, and the server's answer.

import { minBy } from '../base/collections.ts';
import { addressOf, describeDefinition } from '../cluster/definitions.ts';
import type { Grant, PolicyDefinition } from '../cluster/view.ts';
import type { Pod } from '../kube/pod.ts';
import { annotationPath, REQUIRED_SCC_KEY } from '../kube/profiles.ts';
import type { PolicyEngine } from '../kube/rbac.ts';
import type { AdmissionContext } from './context.ts';
import { describeChanges } from './filled.ts';
import type { AdmissionResponse } from './plugin.ts';
import { requiredScc } from './scc/required.ts';
import { type Attempt, type Decision, distinctViolations } from './shared/attempt.ts';
import { type PolicyViolation, policyField } from './shared/policy-violation.ts';
import type { PolicyResult } from './shared/result.ts';
import { type Cause, causeAt, type Violation } from './violation.ts';

export const POLICY_NAMES: Record<PolicyEngine, string> = { psp: 'PSP', scc: 'SCC' };

/** The usable policy with the fewest distinct violations. One that would need a user namespace is a last resort. */
export function closestAttempt({ attempts }: Decision): Attempt | undefined {
  const distance = (attempt: Attempt): number =>
    distinctViolations(attempt).reduce((sum, { field }) => sum + (field === 'userNamespaceLevel' ? 100 : 1), 0);
  return minBy(
    attempts.filter(({ violations }) => violations.length > 0),
    distance,
  );
}

export function describeSubject(subject: string): string {
  const account = /^user:system:serviceaccount:([^:]+):(.+)$/.exec(subject);
  return account ? `service account "${account[1]}/${account[2]}"` : subject.replace(/^(\w+):(.*)$/s, '$1 "$2"');
}

function grantCause(policy: PolicyDefinition | undefined, grant: Grant | undefined, label: string): Cause[] {
  if (!grant) return [];
  const { binding, subject } = grant;
  const note = `${binding ? describeDefinition(binding) : 'its own list'} lets ${describeSubject(subject)} use ${label}`;
  if (!binding) return causeAt(addressOf(policy, [subject.startsWith('user:') ? 'users' : 'groups']), note);
  return causeAt(addressOf(binding, ['subjects', binding.content.subjects.indexOf(subject)]), note);
}

function asViolation(
  engine: PolicyEngine,
  violation: PolicyViolation,
  allowed: string | undefined,
  causes: Cause[],
): Violation {
  const { field, path, container, value, remedy, found } = violation;
  return { rule: `${engine}/${field}`, severity: 'error', path, container, value, remedy, found, allowed, causes };
}

function unauthorized(pod: Pod, engine: PolicyEngine, { request, view, cluster, usable }: AdmissionContext): Violation {
  const label = POLICY_NAMES[engine];
  const required = engine === 'scc' ? requiredScc(pod, cluster.platform.openshift ?? 0) : undefined;
  const accountField =
    pod.spec.serviceAccount && !pod.spec.serviceAccountName ? 'serviceAccount' : 'serviceAccountName';
  const policies: PolicyDefinition[] = view.policies(engine);
  const who = `service account "${request.account}" in namespace "${request.namespace}"`;
  const lack =
    policies.length > 0 ? `${who} may use no ${label}` : `${label} admission is on, and the cluster has no ${label}`;
  return {
    rule: `${engine}/unauthorized`,
    path: required ? annotationPath(REQUIRED_SCC_KEY) : ['spec', accountField],
    value: required ?? request.account,
    severity: 'error',
    found: required ? `the pod requires SCC "${required}", which ${who} may not use` : lack,
    causes: policies.flatMap((policy) => {
      const { broken, name } = policy.content;
      return broken && usable.has(name)
        ? causeAt(addressOf(policy, broken.path), `${label} "${name}" is skipped: ${broken.message}`)
        : [];
    }),
  };
}

/** A refusal as one violation for each cause, from the closest usable policy alone. */
function refusalViolations(pod: Pod, engine: PolicyEngine, decision: Decision, context: AdmissionContext): Violation[] {
  const { view, usable, definition } = context;
  const { obstacle } = decision;
  if (obstacle) {
    const owner = obstacle.policy ? view.get(engine, undefined, obstacle.policy) : definition;
    return [
      asViolation(
        engine,
        obstacle,
        undefined,
        causeAt(obstacle.policyPath && addressOf(owner, obstacle.policyPath), 'the cause'),
      ),
    ];
  }
  const closest = closestAttempt(decision);
  if (!closest) return [unauthorized(pod, engine, context)];
  const policy = view.get(engine, undefined, closest.policy);
  const label = `${POLICY_NAMES[engine]} "${closest.policy}"`;
  const granted = grantCause(policy, usable.get(closest.policy), label);
  return distinctViolations(closest).map((violation) => {
    const line = addressOf(policy, violation.policyPath ?? policyField({ engine }, violation.field));
    return asViolation(engine, violation, `${label} ${violation.allowed}`, [
      ...causeAt(line, `${label} ${violation.allowed}`),
      ...granted,
    ]);
  });
}

/** What PSP or SCC admission answers, once it has tried its policies. */
export function policyResponse(
  engine: PolicyEngine,
  pod: Pod,
  decision: Decision,
  context: AdmissionContext,
): AdmissionResponse {
  const { winner, message } = decision;
  if (!winner) {
    const closest = closestAttempt(decision);
    const result: PolicyResult = { allowed: false, message, closest: closest?.policy };
    return {
      allowed: false,
      pod: closest?.pod ?? pod,
      violations: refusalViolations(pod, engine, decision, context),
      result,
      decision,
    };
  }
  const label = `${POLICY_NAMES[engine]} "${winner.policy}"`;
  const name = addressOf(context.view.get(engine, undefined, winner.policy), ['metadata', 'name']);
  const result: PolicyResult = { allowed: true, policy: winner.policy, filled: describeChanges(pod, winner.pod) };
  return {
    allowed: true,
    pod: winner.pod,
    violations: [],
    result,
    mutator: { label, causes: causeAt(name, `${label} fills this in`) },
    decision,
  };
}
