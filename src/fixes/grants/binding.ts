// Decides the least existing policy that would admit a pod, and how the pod comes by it.

import { admit } from '../../admission/chain.ts';
import { POLICY_NAMES } from '../../admission/policies.ts';
import { findAsync, unique } from '../../base/collections.ts';
import type { JsonObject } from '../../base/json.ts';
import { listed } from '../../base/words.ts';
import { roleBinding, useRole } from '../../cluster/objects.ts';
import { sccRoleName } from '../../cluster/openshift.ts';
import type { PolicyDefinition } from '../../cluster/view.ts';
import type { PodReview } from '../../findings/review.ts';
import type { WhatIf } from '../../findings/what-if.ts';
import { type PolicyEngine, serviceAccountIdentity } from '../../kube/rbac.ts';
import { idOf } from '../../workloads/pod-source.ts';
import { toYaml } from '../../yaml/write.ts';
import { advice } from '../advice.ts';
import { requestWith } from '../proposals.ts';
import { bundleRule } from './bundle.ts';
import { type Grant, grant } from './grant.ts';
import { hasBroadRights, reach } from './reach.ts';

const MAX_NEIGHBOURS = 200;

export async function leastPolicy(engine: PolicyEngine, review: PodReview): Promise<PolicyDefinition | undefined> {
  const { template, context } = review.verdict;
  const { view, usable, cluster } = context;
  const release = cluster.platform.openshift ?? 0;
  const policies: PolicyDefinition[] = view.policies(engine).filter(({ content }) => !usable.has(content.name));
  let backfiring: PolicyDefinition | undefined;
  for (const policy of policies.sort((a, b) => reach(a, release) - reach(b, release))) {
    const tried = await admit(template, { ...context, usable: new Map([[policy.content.name, { subject: '' }]]) });
    if (tried.admitted) return policy;
    if (tried.results[engine]?.allowed) backfiring ??= policy;
  }
  return backfiring;
}

function bindingObjects(
  engine: PolicyEngine,
  name: string,
  account: string,
  { verdict: { context } }: PodReview,
): JsonObject[] {
  const { namespace } = context.request;
  const subjects = [{ kind: 'ServiceAccount', name: account, namespace }];
  const bindingName = `${account}-${engine}-${name}`;
  const shipped = engine === 'scc' && context.view.get('role', undefined, sccRoleName(name));
  if (shipped) return [roleBinding(bindingName, { kind: 'ClusterRole', name: sccRoleName(name) }, subjects, namespace)];
  return [
    useRole(engine, name, `${engine}-${name}`, namespace),
    roleBinding(bindingName, { kind: 'Role', name: `${engine}-${name}` }, subjects, namespace),
  ];
}

function runningAs(review: PodReview, value: string): PodReview {
  return { ...review, request: requestWith(review.request, [{ path: ['spec', 'serviceAccountName'], value }]) };
}

/** What a grant does to the other pods of the same service account. */
async function sideEffects(
  engine: PolicyEngine,
  objects: JsonObject[],
  review: PodReview,
  whatIf: WhatIf,
): Promise<string | undefined> {
  const outcomes = await Promise.all(
    whatIf
      .neighbours(review)
      .slice(0, MAX_NEIGHBOURS)
      .map(async (other) => ({
        id: idOf(other.workload),
        before: other.verdict,
        after: await whatIf.applying(objects, other),
      })),
  );
  const refused = unique(outcomes.filter(({ after }) => !after.admitted).map(({ id }) => id));
  const moved = unique(
    outcomes
      .filter(({ before, after }) => after.admitted && before.results[engine]?.policy !== after.results[engine]?.policy)
      .map(({ id }) => id),
  );
  const notes = [
    refused.length > 0 && `This would backfire: ${listed(refused)} would then be refused.`,
    moved.length > 0 && `It would also take over ${listed(moved)}, which would get its defaults instead.`,
    review.verdict.context.request.account === 'default' && 'Every pod that names no service account would get it.',
  ];
  return notes.filter(Boolean).join(' ') || undefined;
}

/** A name for a new account, for a pod that has none of its own and can be given one. */
function newAccount({ request, workload, verdict: { context } }: PodReview): string | undefined {
  const { namespace, account } = context.request;
  if (account !== 'default' || !request.templatePath || request.isRunning) return undefined;
  const stem =
    workload.manifest.name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '') || 'workload';
  const isFree = (name: string): boolean =>
    name !== 'default' &&
    !context.view.get('account', namespace, name) &&
    !context.view.state.grantedAccounts(namespace).includes(name);
  return [stem, `${stem}-pod`].find(isFree);
}

/** An account that may use the policy, no wider one, and nothing else that matters. */
async function borrowing(
  engine: PolicyEngine,
  policy: PolicyDefinition,
  label: string,
  review: PodReview,
  whatIf: WhatIf,
): Promise<Grant[]> {
  const { view, request, cluster, usable } = review.verdict.context;
  const release = cluster.platform.openshift ?? 0;
  const policies: PolicyDefinition[] = view.policies(engine);
  const accounts = review.request.templatePath ? view.state.grantedAccounts(request.namespace) : [];
  const holder = await findAsync(accounts.slice(0, MAX_NEIGHBOURS), async (account) => {
    const theirs = view.usable(engine, [serviceAccountIdentity(request.namespace, account)], request.namespace);
    const gained = policies.filter(({ content: { name } }) => theirs.has(name) && !usable.has(name));
    return (
      account !== 'default' &&
      gained.includes(policy) &&
      gained.every((one) => reach(one, release) <= reach(policy, release)) &&
      !hasBroadRights(view, request.namespace, account) &&
      (await whatIf.applying([], runningAs(review, account))).admitted
    );
  });
  const note = `That account may already use ${label}. The pod gets its other rights too.`;
  return holder ? [{ fix: grant(`Set serviceAccountName: ${holder}`, { note }) }] : [];
}

export async function bindingGrants(engine: PolicyEngine, review: PodReview, whatIf: WhatIf): Promise<Grant[]> {
  const policy = await leastPolicy(engine, review);
  if (!policy) return [];
  const { name } = policy.content;
  const { namespace, account } = review.verdict.context.request;
  const label = `${POLICY_NAMES[engine]} "${name}"`;
  const bundle = bundleRule(review, engine, name);
  const fresh = bundle ? undefined : newAccount(review);
  const objects = [
    ...(fresh ? [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: fresh, namespace } }] : []),
    ...bindingObjects(engine, name, fresh ?? account, review),
  ];
  const { admitted, results } = await whatIf.applying(objects, fresh ? runningAs(review, fresh) : review);
  if (!admitted) {
    const summary = `Granting ${label} alone would backfire: it admits the pod, and then PSA ${results.psa?.level} refuses it`;
    return results.psa?.allowed === false ? [{ fix: advice(summary) }] : [];
  }
  const note = fresh
    ? `Apply this, and set serviceAccountName: ${fresh} on the pod.`
    : await sideEffects(engine, objects, review, whatIf);
  if (bundle) {
    const summary = `Add a rule to the CSV's permissions that lets "${account}" use ${label}`;
    return [{ fix: grant(summary, { manifest: toYaml(bundle.entry), note }), plan: bundle.plan }];
  }
  const summary = fresh
    ? `Give the pod a service account "${fresh}" that may use ${label}, the least that admits it`
    : `Let service account "${account}" use ${label}, the least that admits the pod as it is`;
  const manifest = objects.map(toYaml).join('---\n');
  return [{ fix: grant(summary, { manifest, note }) }, ...(await borrowing(engine, policy, label, review, whatIf))];
}
