import { minBy } from '../base/collections.ts';
import type { Address } from '../base/origin.ts';
import { addressOf, describeDefinition } from '../cluster/definitions.ts';
import type { Grant, PolicyDefinition } from '../cluster/view.ts';
import type { Pod } from '../kube/pod.ts';
import { annotationPath, REQUIRED_SCC_KEY } from '../kube/profiles.ts';
import type { PolicyEngine } from '../kube/rbac.ts';
import type { AdmissionContext } from './context.ts';
import { admitByPsp } from './psp/admit.ts';
import { admitByScc, requiredScc, sccBypass } from './scc/admit.ts';
import { type Attempt, type Decision, distinctViolations } from './shared/attempt.ts';
import { type PolicyViolation, policyField } from './shared/policy-violation.ts';
import type { Cause, Violation } from './violation.ts';

export const POLICY_NAMES: Record<PolicyEngine, string> = { psp: 'PSP', scc: 'SCC' };

export function causeAt(address: Address | undefined, note: string): Cause[] {
  return address ? [{ address, note }] : [];
}

/** Runs PSP or SCC admission; a string is the reason why it is bypassed. */
export function decide(
  pod: Pod,
  { cluster, view, usable, engine, request, namespace }: AdmissionContext,
): Decision | string {
  const isUsable = (name: string): boolean => usable.has(name);
  if (engine === 'psp') {
    return admitByPsp(
      pod,
      view.policies('psp').map(({ content }) => content),
      isUsable,
      cluster.platform.server.minor,
    );
  }
  const sccs = view.policies('scc').map(({ content }) => content);
  const asked = {
    sccs,
    isUsable,
    namespace,
    namespaceName: request.namespace,
    release: cluster.platform.openshift ?? 0,
  };
  return sccBypass(pod, asked) ?? admitByScc(pod, asked);
}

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

function policyViolation(
  engine: PolicyEngine,
  violation: PolicyViolation,
  message: string,
  causes: Cause[],
): Violation {
  const { field, path, container, value, remedy } = violation;
  return { rule: `${engine}/${field}`, path, container, value, remedy, message, causes };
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
    message: required ? `the pod requires SCC "${required}", which ${who} may not use` : lack,
    causes: policies.flatMap((policy) => {
      const { broken, name } = policy.content;
      return broken && usable.has(name)
        ? causeAt(addressOf(policy, broken.path), `${label} "${name}" is skipped: ${broken.message}`)
        : [];
    }),
  };
}

/** A refusal as one violation for each cause, from the closest usable policy alone. */
export function refusalViolations(
  pod: Pod,
  engine: PolicyEngine,
  decision: Decision,
  context: AdmissionContext,
): Violation[] {
  const { view, usable, definition } = context;
  const { obstacle } = decision;
  if (obstacle) {
    const owner = obstacle.policy ? view.get(engine, undefined, obstacle.policy) : definition;
    return [
      policyViolation(
        engine,
        obstacle,
        obstacle.found,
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
    return policyViolation(engine, violation, `${violation.found}; ${label} ${violation.allowed}`, [
      ...causeAt(line, `${label} ${violation.allowed}`),
      ...granted,
    ]);
  });
}
