// Records a cluster through kubectl.

import { optInsOf } from '../admission/injectors/injectors.ts';
import { PLUGINS } from '../admission/plugins.ts';
import { isAmong, isOfPolicyEngine, WEBHOOK_KINDS } from '../admission/policy-engines/kinds.ts';
import { compareText, remember, unique, uniqueBy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { at, type Json, type JsonObject, listAt, objectAt, stringAt } from '../base/json.ts';
import { ADMISSION_KINDS } from '../cluster/admission-config.ts';
import { ACCOUNT_KINDS, define, hasOwnDefinition, NO_OWNER } from '../cluster/definitions.ts';
import { ALLOCATION_PREFIX } from '../cluster/namespace.ts';
import { BUILT_IN_ROLES } from '../cluster/objects.ts';
import { snapshotHeader } from '../cluster/snapshot-header.ts';
import { ClusterState } from '../cluster/state.ts';
import { CONFIG_KINDS, type GroupKind } from '../kube/kinds.ts';
import { type Manifest, typeOf } from '../kube/manifest.ts';
import { toYaml } from '../yaml/write.ts';
import { KubectlError, listResource, type SnapshotOptions } from './snapshot/kubectl.ts';
import { podSnapshot } from './snapshot/pods.ts';
import { policyContext } from './snapshot/policies.ts';

export type { SnapshotOptions };

const RBAC = ['roles', 'clusterroles', 'rolebindings', 'clusterrolebindings'].map(
  (name) => `${name}.rbac.authorization.k8s.io`,
);
const POLICIES = ['podsecuritypolicies.policy', 'securitycontextconstraints.security.openshift.io'];
const KIND_ORDER = [
  'Namespace',
  'PodSecurityPolicy',
  'SecurityContextConstraints',
  'ClusterRole',
  'ClusterRoleBinding',
  'Role',
  'RoleBinding',
  'ServiceAccount',
];

/**
 * What the plugins read besides Namespaces, PSPs, SCCs and grants. A ConfigMap or a Secret may hold anything, and no
 * API serves the server's own configuration.
 */
const PLUGIN_KINDS = uniqueBy(
  PLUGINS.flatMap(({ kinds }) => kinds).filter(
    (one) =>
      one.role === 'policy' &&
      !hasOwnDefinition(one) &&
      ![...CONFIG_KINDS, ...ADMISSION_KINDS].some(({ kind }) => kind === one.kind),
  ),
  typeOf,
);

/** Nothing tells the plural of a parameter's kind, and kubectl takes the kind itself. */
function resourceOf(type: GroupKind): string {
  const { group, kind } = type;
  const isKnown = isAmong([...ACCOUNT_KINDS, ...PLUGIN_KINDS, ...WEBHOOK_KINDS], type);
  const name = isKnown ? `${kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se')}s` : kind;
  return group ? `${name}.${group}` : name;
}

/** The objects of one resource, or none if it is optional and the cluster does not serve it. */
function get(resource: string, options: SnapshotOptions, isOptional = false): Promise<Manifest[]> {
  return listResource(resource, options).catch((error: unknown) => {
    if (isOptional && error instanceof KubectlError && /doesn't have a resource type/.test(error.message)) return [];
    // A partial snapshot would pass for the truth.
    throw error;
  });
}

/** Undefined for a kind that the user may not list. The snapshot then does not claim to hold it. */
function getIfAllowed(type: GroupKind, options: SnapshotOptions): Promise<Manifest[] | undefined> {
  return get(resourceOf(type), options, true).catch((error: unknown) => {
    if (!(error instanceof KubectlError && error.message.includes('(Forbidden)'))) throw error;
    options.onWarning?.(`${resourceOf(type)} may not be listed, so the snapshot shows nothing of that kind`);
    return undefined;
  });
}

function picked(value: JsonObject, keep: (key: string) => boolean): JsonObject {
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => keep(key))
      .sort(([a], [b]) => compareText(a, b)),
  );
}

/** It repeats the whole object. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

function asParameter({ value, name, namespace }: Manifest): JsonObject {
  const extras = {
    labels: objectAt(value, 'metadata', 'labels'),
    annotations: picked(objectAt(value, 'metadata', 'annotations'), (key) => key !== LAST_APPLIED),
  };
  return { ...value, metadata: { name, ...(namespace && { namespace }), ...withoutEmpty(extras) } };
}

function withoutEmpty(maps: JsonObject): JsonObject {
  return picked(maps, (key) => Object.keys(objectAt(maps, key)).length > 0);
}

/** @param policies their text, which holds the key of each annotation that they read of a Namespace. */
function stripped({ value, kind, name, namespace }: Manifest, policies: string, added: JsonObject = {}): JsonObject {
  const optIns = kind === 'Namespace' ? optInsOf(value.metadata) : undefined;
  // A policy may select a Namespace by any label. The server sets the one that holds its name.
  const isOwnLabel = (key: string): boolean =>
    kind === 'ClusterRole' || (kind === 'Namespace' && key !== 'kubernetes.io/metadata.name');
  const isOwnAnnotation = (key: string): boolean =>
    optIns?.annotations[key] !== undefined ||
    (kind === 'Namespace' && key !== LAST_APPLIED && policies.includes(key)) ||
    key.startsWith(ALLOCATION_PREFIX) ||
    /^(?:(?:seccomp|apparmor)\.security|pod-policies\.kyverno)\./.test(key);
  const extras = {
    labels: picked(objectAt(value, 'metadata', 'labels'), isOwnLabel),
    annotations: { ...picked(objectAt(value, 'metadata', 'annotations'), isOwnAnnotation), ...added },
  };
  const metadata = {
    name,
    ...(namespace && { namespace }),
    ...withoutEmpty(extras),
  };
  const noise = [
    'apiVersion',
    'kind',
    'metadata',
    'status',
    'secrets',
    'imagePullSecrets',
    ...(kind === 'Namespace' ? ['spec'] : []),
  ];
  const body = picked(value, (key) => !noise.includes(key) && at(value, key) !== null);
  const mayUse = (rule: Json): boolean =>
    listAt(rule, 'verbs').some((verb) => verb === 'use' || verb === '*') && listAt(rule, 'resources').length > 0;
  if (kind.endsWith('Role') && Array.isArray(body.rules)) body.rules = body.rules.filter(mayUse);
  return { apiVersion: stringAt(value, 'apiVersion') ?? '', kind, metadata, ...body };
}

/** Roles that grant a policy or may come to, the bindings to them, and every account but an ordinary `default`. */
function relevant(manifests: Manifest[]): Manifest[] {
  const definitions = manifests.flatMap((manifest) => define(manifest, 'default', 'snapshot') ?? []);
  const state = new ClusterState(definitions);
  const view = state.viewFor(NO_OWNER);
  const builtIn = BUILT_IN_ROLES.map((role) => stringAt(role, 'metadata', 'name'));
  return definitions.flatMap((definition) => {
    const { type, content, manifest } = definition;
    if (type === 'account') return content.automount && manifest.name === 'default' ? [] : [manifest];
    if (type === 'role') return content.permissions.length > 0 || content.selectors ? [manifest] : [];
    // A role of the repository may yet be aggregated into admin, edit or view.
    return type !== 'binding' || builtIn.includes(content.role.name) || view.permissions(definition).length > 0
      ? [manifest]
      : [];
  });
}

/** The cluster's Namespaces, policies and grants as one sorted YAML stream, for the configuration's `state`; or its pods. */
export async function snapshot(options: SnapshotOptions = {}): Promise<string> {
  if (options.pods) return podSnapshot(options);
  if (options.namespaces?.length)
    throw new UsageError('--namespace goes with --pods: policies and grants reach across namespaces');
  let found: Manifest[] = [];
  for (const resource of ['namespaces', ...POLICIES])
    found = found.concat(await get(resource, options, resource !== 'namespaces'));
  // Without PSP or SCC no grant decides anything.
  const hasPolicies = found.some(({ kind }) => kind !== 'Namespace');
  if (hasPolicies)
    for (const resource of [...RBAC, 'serviceaccounts']) found = found.concat(await get(resource, options));
  const lists = new Map<string, Promise<Manifest[] | undefined>>();
  const list = (type: GroupKind): Promise<Manifest[] | undefined> =>
    remember(lists, typeOf(type), () => getIfAllowed(type, options));
  const complete = hasPolicies ? ['ServiceAccount'] : [];
  for (const type of [...(hasPolicies ? [] : ACCOUNT_KINDS), ...PLUGIN_KINDS]) {
    const listed = await list(type);
    found = found.concat(listed ?? []);
    if (listed) complete.push(type.kind);
  }
  const rank = (kind: string): number => (KIND_ORDER.includes(kind) ? KIND_ORDER.indexOf(kind) : KIND_ORDER.length);
  const sortKey = (one: Manifest): string => [rank(one.kind), typeOf(one), one.namespace, one.name].join('\0');
  const { parameters, others, annotations } = await policyContext(found, list, options);
  const policies = JSON.stringify(found.filter(isOfPolicyEngine).map(({ value }) => value.spec));
  const kept = [...parameters, ...relevant(found), ...found.filter((one) => !hasOwnDefinition(one)), ...others];
  const records = uniqueBy(kept, sortKey)
    .sort((a, b) => compareText(sortKey(a), sortKey(b)))
    .map((one) => (parameters.includes(one) ? asParameter(one) : stripped(one, policies, annotations.get(one))));
  return [snapshotHeader(unique(complete)), ...records.map((one) => toYaml(one))].join('---\n');
}
