// Explains which PSP or SCC was tried, and why it may be used.

import { decisionOf, type Stages } from '../../admission/chain.ts';
import type { AdmissionContext } from '../../admission/context.ts';
import { describeChanges } from '../../admission/filled.ts';
import { describeSubject, POLICY_NAMES } from '../../admission/policies.ts';
import { sortSccs } from '../../admission/scc/order.ts';
import { requiredScc } from '../../admission/scc/required.ts';
import { type Attempt, type Decision, distinctViolations } from '../../admission/shared/attempt.ts';
import { policyField } from '../../admission/shared/policy-violation.ts';
import { toTemplate } from '../../admission/to-template.ts';
import type { Violation } from '../../admission/violation.ts';
import { addressOf, describeDefinition } from '../../cluster/definitions.ts';
import type { Grant, PolicyDefinition } from '../../cluster/view.ts';
import type { PodReview } from '../../findings/review.ts';
import type { Pod } from '../../kube/pod.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';
import type { Entry } from '../../report/explain/decision.ts';
import { entry, violationEntry } from './entries.ts';

const NAME = ['metadata', 'name'];

function inOrder({ view, cluster }: AdmissionContext, engine: PolicyEngine): PolicyDefinition[] {
  if (engine === 'psp') return view.policies('psp');
  const sccs = view.policies('scc').map(({ content }) => content);
  return sortSccs(sccs, cluster.platform.openshift ?? 0).flatMap(({ name }) => view.get('scc', undefined, name) ?? []);
}

function grantEntry(policy: PolicyDefinition, { binding, subject }: Grant): Entry {
  const who = describeSubject(subject);
  if (!binding) {
    const list = subject.startsWith('user:') ? 'users' : 'groups';
    return entry(`usable by ${who}, which is among its ${list}`, addressOf(policy, [list]));
  }
  const { role, subjects } = binding.content;
  const through = `${binding.definedIn === 'platform' ? "the platform's " : ''}${describeDefinition(binding)}`;
  const roleName = role.name === binding.manifest.name ? '' : ` of ${role.kind} "${role.name}"`;
  return entry(
    `usable by ${who}, through ${through}${roleName}`,
    addressOf(binding, ['subjects', subjects.indexOf(subject)]),
  );
}

function violationEntries(review: PodReview, policy: PolicyDefinition, attempt: Attempt): Entry[] {
  const engine = policy.type;
  return distinctViolations(attempt).map(({ field, path, value, found, allowed, policyPath }) => {
    const violation: Violation = {
      rule: `${engine}/${field}`,
      severity: 'error',
      path,
      value,
      found,
      allowed: `the policy ${allowed}`,
    };
    const line = addressOf(policy, policyPath ?? policyField({ engine }, field));
    const written = toTemplate(violation, review.verdict.template.pod, attempt.pod);
    return violationEntry(review, written, line && [entry(`the policy's ${field}`, line)]);
  });
}

function outcomeOf(review: PodReview, policy: PolicyDefinition, decision: Decision, created: Pod): [string, Entry[]] {
  const { name, broken } = policy.content;
  const { attempts, winner } = decision;
  const attempt = attempts.find((one) => one.policy === name);
  if (broken) return ['is broken', [entry(broken.message, addressOf(policy, broken.path))]];
  if (!attempt) return ['is not tried', []];
  if (attempt.violations.length > 0) return ['refuses the pod', violationEntries(review, policy, attempt)];
  const filled = describeChanges(created, attempt.pod).map((change) => entry(`fills in ${change}`));
  if (attempt === winner) return ['admits the pod', filled.length > 0 ? filled : [entry('changes nothing')]];
  return [
    winner
      ? `would admit the pod, but "${winner.policy}" goes first`
      : 'is passed over, as it would change the pod again',
    [],
  ];
}

const ORDERS: Record<PolicyEngine, string> = {
  psp: 'the first by name that admits the pod unchanged wins; else the first that admits it',
  scc: 'the first that admits the pod wins, by priority and then from the strictest',
};

/** Every PSP or SCC of the cluster, and what it made of the pod. */
export function policyStage(review: PodReview, stages: Stages): Entry[] {
  const { created } = stages;
  const decision = decisionOf(stages);
  const { context, violations } = review.verdict;
  const { engine, usable, cluster } = context;
  if (!engine) return [];
  const title = `${POLICY_NAMES[engine]} admission`;
  if (!decision) return [entry(title, undefined, [entry(`${review.verdict.results[engine]?.reason}`)])];
  const policies = inOrder(context, engine);
  const required = engine === 'scc' ? requiredScc(created, cluster.platform.openshift ?? 0) : undefined;
  const tried = policies.flatMap((policy) => {
    const grant = usable.get(policy.content.name);
    if (!grant) return [];
    const [outcome, details] = outcomeOf(review, policy, decision, created);
    return entry(`"${policy.content.name}" ${outcome}`, addressOf(policy, NAME), [
      grantEntry(policy, grant),
      ...details,
    ]);
  });
  const unusable = policies.filter(({ content }) => !usable.has(content.name));
  const shipped = unusable.filter(({ definedIn }) => definedIn === 'platform').map(({ content }) => content.name);
  const obstacles = decision.attempts.length > 0 ? [] : violations.filter(({ rule }) => rule.startsWith(`${engine}/`));
  return [
    entry(title, undefined, [
      ...(required
        ? [entry(`the pod requires "${required}", so no other is tried`)]
        : tried.length > 1
          ? [entry(ORDERS[engine])]
          : []),
      ...tried,
      ...unusable
        .filter(({ definedIn }) => definedIn !== 'platform')
        .map((policy) =>
          entry(
            `"${policy.content.name}" is not usable: nothing grants it to the service account or the creator`,
            addressOf(policy, NAME),
          ),
        ),
      ...(shipped.length > 0 ? [entry(`not usable, of the platform's own: ${shipped.join(', ')}`)] : []),
      ...obstacles.map((one) => violationEntry(review, one)),
    ]),
  ];
}
