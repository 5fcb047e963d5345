// Decides which labels, policies and grants let in more than at the base.

import { describeSubject, POLICY_NAMES } from '../../admission/policies.ts';
import { namespacePolicy } from '../../admission/psa/policy.ts';
import { groupBy, uniqueBy } from '../../base/collections.ts';
import type { Path } from '../../base/json.ts';
import { listed } from '../../base/words.ts';
import { policyEngineOf } from '../../cluster/cluster.ts';
import {
  addressOf,
  type Definition,
  describeDefinition,
  keyOf,
  NO_OWNER,
  roleNamespaceOf,
} from '../../cluster/definitions.ts';
import { PSA_PREFIX, policyMinor, strictness } from '../../cluster/levels.ts';
import { ALLOCATION_PREFIX, labelPath, RUN_LEVEL_LABEL } from '../../cluster/namespace.ts';
import type { PolicyDefinition } from '../../cluster/view.ts';
import { annotationPath } from '../../kube/profiles.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';
import type { ClusterReview } from '../review.ts';
import type { Loosening } from './loosening.ts';
import { loosenedOwnPolicies } from './own-policies.ts';
import { widenedFields } from './widening.ts';

function at(definition: Definition, path: Path, what: string): Loosening[] {
  const address = addressOf(definition, path);
  return address
    ? [
        {
          what,
          at: address,
          unit: definition.owner?.id,
          namespace: definition.type === 'namespace' ? definition.manifest.name : definition.namespace,
        },
      ]
    : [];
}

/** What the same unit saw under that name at the base. A copy of an unchanged definition is its own counterpart. */
export function counterpartOf<D extends Definition>(
  definition: D,
  { admission: { state } }: ClusterReview,
): D | undefined {
  const all: Definition[] = state.named(definition.type, definition.key);
  const isSame = (other: Definition): boolean => JSON.stringify(other.content) === JSON.stringify(definition.content);
  const seen = state
    .viewFor(definition.owner ?? NO_OWNER)
    .get(definition.type, definition.namespace, definition.manifest.name);
  return (all.find(({ owner }) => owner?.id === definition.owner?.id) ?? all.find(isSame) ?? seen) as D | undefined;
}

/** How the namespace's enforcement drops from `before` to `after`, and the label that does it. */
export function weakening(
  name: string,
  { admission: { cluster } }: ClusterReview,
  before?: Definition<'namespace'>,
  after?: Definition<'namespace'>,
): [label: string, what: string] | undefined {
  const old = namespacePolicy(cluster, name, before).enforce;
  const next = namespacePolicy(cluster, name, after).enforce;
  const minorOf = ({ version }: typeof old): number => policyMinor(version, cluster.platform.server.minor);
  if (!cluster.engines.includes('psa') || old.level === 'privileged') return undefined;
  if (old.setBy === 'label' && next.isAssumed)
    return [
      'enforce',
      `takes the enforce label ${old.level} from namespace "${name}", where Kubernetes then enforces nothing unless the cluster has a default`,
    ];
  if (strictness(next.level) > strictness(old.level)) return undefined;
  if (next.level !== old.level) return ['enforce', `lowers namespace "${name}" from ${old.level} to ${next.level}`];
  return minorOf(next) < minorOf(old)
    ? ['enforce-version', `pins namespace "${name}" to the older policy version ${next.version}`]
    : undefined;
}

function namespaces(base: ClusterReview, head: ClusterReview): Loosening[] {
  const edited = head.admission.state.all('namespace').flatMap((after) => {
    const before = counterpartOf(after, base);
    const { name } = after.manifest;
    const { runLevel, allocation } = after.content;
    const [label, what] = weakening(name, head, before, after) ?? [];
    const runsScc = head.admission.cluster.engines.includes('scc');
    const bypasses = runsScc && /^[01]$/.test(runLevel ?? '') && runLevel !== before?.content.runLevel;
    const reranges =
      runsScc &&
      allocation.uids !== undefined &&
      JSON.stringify(allocation) !== JSON.stringify(before?.content.allocation);
    return [
      ...(what ? at(after, labelPath(PSA_PREFIX + label), what) : []),
      ...(bypasses ? at(after, labelPath(RUN_LEVEL_LABEL), `takes namespace "${name}" out of SCC admission`) : []),
      ...(reranges
        ? at(
            after,
            annotationPath(`${ALLOCATION_PREFIX}uid-range`),
            `chooses the ids that SCCs allow in namespace "${name}"`,
          )
        : []),
    ];
  });
  // A deleted Namespace has no line left, so the workloads that it held stand for it.
  const orphans = uniqueBy(
    head.reviews.filter(({ verdict }) => !verdict.context.definition),
    ({ workload }) => workload.namespace,
  );
  const deleted = orphans.flatMap(({ workload: { namespace, manifest }, unit }): Loosening[] => {
    const before = base.admission.state.viewFor(unit).get('namespace', undefined, namespace);
    const [, what] = (before && weakening(namespace, head, before)) ?? [];
    return what
      ? [
          {
            what: `removes a Namespace, which ${what}`,
            at: { origin: manifest.origin, path: ['metadata', 'namespace'] },
            unit: unit.id,
          },
        ]
      : [];
  });
  return [...edited, ...deleted];
}

function policies(engine: PolicyEngine, base: ClusterReview, head: ClusterReview): Loosening[] {
  const all: PolicyDefinition[] = head.admission.state.all(engine);
  return all.flatMap((after) => {
    const before = counterpartOf(after, base);
    if (!before) return at(after, ['metadata', 'name'], `adds ${describeDefinition(after)}`);
    return widenedFields(before.content, after.content).flatMap(([field, path]) =>
      at(after, path, `widens ${field} of ${describeDefinition(after)}`),
    );
  });
}

interface Right {
  /** The subject, the policy and the scope. */
  key: string;
  subject: string;
  policy: string;
  source: Definition;
  path: Path;
}

function rights(engine: PolicyEngine, { admission: { state } }: ClusterReview): Right[] {
  const right = (source: Definition, subject: string, policy: string, path: Path): Right => ({
    key: [subject, policy, source.namespace].join('\0'),
    subject,
    policy,
    source,
    path,
  });
  const bound = state.all('binding').flatMap((binding) => {
    const permissions = state
      .viewFor(binding.owner ?? NO_OWNER)
      .permissions(binding)
      .filter((one) => one.engine === engine);
    const names = permissions.flatMap((one) => (one.names.length > 0 ? one.names : ['*']));
    return binding.content.subjects.flatMap((subject, index) =>
      names.map((name) => right(binding, subject, name, ['subjects', index])),
    );
  });
  const named = (engine === 'scc' ? state.all('scc') : []).flatMap((scc) =>
    (['user', 'group'] as const).flatMap((type) =>
      scc.content[`${type}s`].map((name, index) =>
        right(scc, `${type}:${name}`, scc.content.name, [`${type}s`, index]),
      ),
    ),
  );
  return [...bound, ...named];
}

function grants(engine: PolicyEngine, base: ClusterReview, head: ClusterReview): Loosening[] {
  const had = new Set(rights(engine, base).map(({ key }) => key));
  const isOld = ({ subject, policy, source }: Right): boolean =>
    [policy, '*'].some((name) =>
      [source.namespace, undefined].some((scope) => had.has([subject, name, scope].join('\0'))),
    );
  const added = rights(engine, head).filter((right) => !isOld(right));
  return [...groupBy(added, ({ source }) => source)].flatMap(([source, own]) => {
    const names = uniqueBy(own, ({ policy }) => policy).map(({ policy }) =>
      policy === '*' ? `every ${POLICY_NAMES[engine]}` : `${POLICY_NAMES[engine]} "${policy}"`,
    );
    const what = `lets ${listed(uniqueBy(own, ({ subject }) => subject).map(({ subject }) => describeSubject(subject)))} use ${listed(names)}`;
    // If the binding is as it was, its role is what changed.
    const isUntouched =
      source.type === 'binding' &&
      JSON.stringify(counterpartOf(source, base)?.content) === JSON.stringify(source.content);
    const role = isUntouched
      ? head.admission.state.named('role', keyOf('role', roleNamespaceOf(source), source.content.role.name))[0]
      : undefined;
    return role && role.definedIn !== 'platform' ? at(role, ['rules'], what) : at(source, own[0].path, what);
  });
}

function clusterDefaults({ admission: { cluster: before } }: ClusterReview, head: ClusterReview): Loosening[] {
  const after = head.admission.cluster;
  const address = after.psa.address ?? before.psa.address;
  const old = before.psa.defaults.enforce ?? 'privileged';
  const next = after.psa.defaults.enforce ?? 'privileged';
  const exempted = (['namespaces', 'runtimeClasses', 'usernames'] as const).flatMap((list) =>
    after.psa.exemptions[list].filter((name) => !before.psa.exemptions[list].includes(name)),
  );
  if (!address) return [];
  return [
    ...(strictness(next) < strictness(old)
      ? [{ what: `lowers the cluster's default level from ${old} to ${next}`, at: address }]
      : []),
    ...(exempted.length > 0
      ? [{ what: `exempts ${listed(exempted)} from PSA`, at: { ...address, path: ['exemptions'] } }]
      : []),
  ];
}

/** How one cluster's labels, policies and grants let in more at the head than at the base. */
export function loosenedState(base: ClusterReview, head: ClusterReview): Loosening[] {
  const { cluster } = head.admission;
  const engine = policyEngineOf(cluster);
  const variants = new Set(head.admission.state.definitions.flatMap(({ owner }) => (owner?.variant ? [owner.id] : [])));
  return [
    ...(head.hidden ?? []),
    ...clusterDefaults(base, head),
    ...namespaces(base, head),
    ...loosenedOwnPolicies(base, head),
    ...(engine ? [...policies(engine, base, head), ...grants(engine, base, head)] : []),
  ]
    .filter(({ unit }) => !variants.has(unit ?? ''))
    .map((loosening) => ({ ...loosening, cluster: cluster.name }));
}
