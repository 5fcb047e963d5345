import { admit, decisionOf, stagesOf } from '../admission/chain.ts';
import { closestAttempt, POLICY_NAMES } from '../admission/policies.ts';
import { points } from '../admission/scc/order.ts';
import { distinctViolations } from '../admission/shared/attempt.ts';
import { unique, uniqueBy } from '../base/collections.ts';
import { isObject, type Json, type JsonObject, LIST_END, objectAt } from '../base/json.ts';
import type { Change } from '../base/origin.ts';
import { listed } from '../base/words.ts';
import { describeDefinition } from '../cluster/definitions.ts';
import { roleBinding, useRole } from '../cluster/objects.ts';
import { sccRoleName } from '../cluster/openshift.ts';
import type { PolicyDefinition } from '../cluster/view.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import type { WhatIf } from '../findings/what-if.ts';
import { type PolicyEngine, serviceAccountIdentity } from '../kube/rbac.ts';
import { idOf } from '../workloads/pod-source.ts';
import { toYaml } from '../yaml/write.ts';
import { showChanges } from './edits.ts';
import type { Fix } from './fix.ts';
import { changed, requestWith } from './proposals.ts';
import { type Sandbox, tryEdits } from './trial.ts';

const MOST_NEIGHBOURS = 200;

/** Lower grants less. For SCCs this is OpenShift's own measure. */
function reach({ content }: PolicyDefinition, release: number): number {
  if (content.engine === 'scc') return points(content, release);
  const { privileged, hostNetwork, hostPID, hostIPC, volumes, allowedCapabilities, runAsUser } = content;
  const powers = [
    hostNetwork,
    hostPID,
    hostIPC,
    volumes.includes('*') || volumes.includes('hostPath'),
    allowedCapabilities.includes('*'),
    runAsUser.rule === 'RunAsAny',
  ];
  return (privileged ? powers.length : 0) + powers.filter(Boolean).length;
}

function bindingObjects(engine: PolicyEngine, name: string, { verdict: { context } }: PodReview): JsonObject[] {
  const { namespace, account } = context.request;
  const subjects = [{ kind: 'ServiceAccount', name: account, namespace }];
  const bindingName = `${account}-${engine}-${name}`;
  const shipped = engine === 'scc' && context.view.get('role', undefined, sccRoleName(name));
  if (shipped) return [roleBinding(bindingName, { kind: 'ClusterRole', name: sccRoleName(name) }, subjects, namespace)];
  return [
    useRole(engine, name, `${engine}-${name}`, namespace),
    roleBinding(bindingName, { kind: 'Role', name: `${engine}-${name}` }, subjects, namespace),
  ];
}

/** What a grant does to the other pods of the same service account. */
function sideEffects(engine: PolicyEngine, objects: JsonObject[], review: PodReview, whatIf: WhatIf): string[] {
  const { account } = review.verdict.context.request;
  const others = whatIf
    .neighbours(review)
    .filter(({ verdict }) => verdict.admitted && verdict.context.request.account === account)
    .slice(0, MOST_NEIGHBOURS);
  const outcomes = others.map((other) => ({
    id: idOf(other.workload),
    before: other.verdict,
    after: whatIf.applying(objects, other),
  }));
  const refused = unique(outcomes.filter(({ after }) => !after.admitted).map(({ id }) => id));
  const moved = unique(
    outcomes
      .filter(({ before, after }) => after.admitted && before.results[engine]?.policy !== after.results[engine]?.policy)
      .map(({ id }) => id),
  );
  return [
    refused.length > 0 && `This would backfire: ${listed(refused)} would then be refused.`,
    moved.length > 0 && `It would also take over ${listed(moved)}, which would get its defaults instead.`,
    account === 'default' && 'Every pod that names no service account would get it, so prefer an account of its own.',
  ].filter((text) => text !== false);
}

/** The least existing policy that would admit the pod, with the binding for it, and any account that has it already. */
export function bindingGrants(engine: PolicyEngine, review: PodReview, whatIf: WhatIf): Fix[] {
  const { template, context } = review.verdict;
  const { view, usable, request, cluster } = context;
  const policies: PolicyDefinition[] = view.policies(engine).filter(({ content }) => !usable.has(content.name));
  const release = cluster.platform.openshift ?? 0;
  const tried = policies
    .toSorted((a, b) => reach(a, release) - reach(b, release))
    .map(({ content: { name } }) => ({
      name,
      verdict: admit(template, { ...context, usable: new Map(usable).set(name, { subject: '' }) }),
    }))
    .filter(({ verdict }) => verdict.results[engine]?.allowed);
  const least = tried.find(({ verdict }) => verdict.admitted) ?? tried[0];
  if (!least) return [];
  const label = `${POLICY_NAMES[engine]} "${least.name}"`;
  const objects = bindingObjects(engine, least.name, review);
  const { admitted, results } = whatIf.applying(objects, review);
  if (!admitted) {
    const summary = `Granting ${label} alone would backfire: it admits the pod, and then PSA ${results.psa?.level} refuses it`;
    return results.psa?.allowed === false ? [{ summary, kind: 'advice', verified: false }] : [];
  }
  const holders = view.state
    .grantedAccounts(request.namespace)
    .filter((account) =>
      view.usable(engine, [serviceAccountIdentity(request.namespace, account)], request.namespace).has(least.name),
    );
  const holder = holders.find((value) => {
    const moved = requestWith(review.request, [{ path: ['spec', 'serviceAccountName'], value }]);
    return whatIf.applying([], { ...review, request: moved }).admitted;
  });
  const note = sideEffects(engine, objects, review, whatIf).join(' ') || undefined;
  const summary = `Let service account "${request.account}" use ${label}, the least that admits the pod as it is`;
  const existing = `Set serviceAccountName: ${holder}. That account may already use ${label}, which admits the pod; the pod gets its other rights too`;
  return [
    ...(holder ? [{ summary: existing, kind: 'grant', verified: true } as const] : []),
    { summary, kind: 'grant', verified: true, manifest: objects.map(toYaml).join('---\n'), note },
  ];
}

function describeWidening({ path, value }: Change): string {
  const field = path.findLast((key) => typeof key === 'string' && key !== 'ranges');
  const shown = (item: Json | undefined): string => (isObject(item) ? `${Object.values(item)[0]}` : `${item}`);
  return path.at(-1) === LIST_END ? `add ${shown(value)} to ${field}` : `set ${field} to ${shown(value)}`;
}

/** The ports, volumes and flags that the closest policy lacks, when it is the repository's or the cluster's own. */
export async function wideningGrant(
  engine: PolicyEngine,
  review: PodReview,
  errors: readonly PendingFinding[],
  whatIf: WhatIf,
  sandbox: Sandbox,
): Promise<Fix[]> {
  const { template, context } = review.verdict;
  const decision = decisionOf(stagesOf(template, context));
  const closest = decision && closestAttempt(decision);
  const policy = closest && context.view.get(engine, undefined, closest.policy);
  const violations = closest ? distinctViolations(closest) : [];
  if (!policy || policy.definedIn === 'platform' || violations.some(({ widen }) => !widen)) return [];
  const changes = uniqueBy(
    violations.flatMap(({ widen = [] }) => widen),
    (change) => JSON.stringify(change),
  );
  if (!whatIf.applying([objectAt(changed(policy.manifest.value, changes))], review).admitted) return [];
  // Each addition to one list needs an index of its own, or the editor would take them for one.
  const spread = changes.map((change, index) =>
    change.path.at(-1) === LIST_END ? { ...change, path: [...change.path.slice(0, -1), LIST_END + index] } : change,
  );
  const [plan] = policy.definedIn === 'repository' ? policy.manifest.origin.rewrite(spread) : [];
  const proven = plan && (await tryEdits(sandbox, plan.edits, errors));
  const summary = `In ${describeDefinition(policy)}, ${listed(changes.map(describeWidening), 6)}`;
  const shown = proven?.cleared.length === errors.length ? showChanges(proven.changes) : {};
  return [
    {
      summary,
      kind: 'grant',
      verified: true,
      diff: shown.diff,
      note: 'Everyone who may use that policy gets this too.',
    },
  ];
}
