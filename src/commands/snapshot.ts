// Records a cluster through kubectl.

import { compareText } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { at, type Json, type JsonObject, listAt, objectAt, stringAt } from '../base/json.ts';
import { define, NO_OWNER } from '../cluster/definitions.ts';
import { ALLOCATION_PREFIX } from '../cluster/namespace.ts';
import { BUILT_IN_ROLES } from '../cluster/objects.ts';
import { ClusterState } from '../cluster/state.ts';
import type { Manifest } from '../kube/manifest.ts';
import { optInsOf } from '../kube/opt-ins.ts';
import { toYaml } from '../yaml/write.ts';
import { KubectlError, listResource, type SnapshotOptions } from './snapshot/kubectl.ts';
import { podSnapshot } from './snapshot/pods.ts';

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

/** The objects of one resource, or none if the cluster does not serve it. */
function get(resource: string, options: SnapshotOptions): Promise<Manifest[]> {
  return listResource(resource, options).catch((error: unknown) => {
    const isAbsent = error instanceof KubectlError && /doesn't have a resource type/.test(error.message);
    if (isAbsent && POLICIES.includes(resource)) return [];
    // A partial snapshot would pass for the truth.
    throw error;
  });
}

function picked(value: JsonObject, keep: (key: string) => boolean): JsonObject {
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => keep(key))
      .sort(([a], [b]) => compareText(a, b)),
  );
}

function stripped({ value, kind, name, namespace }: Manifest): JsonObject {
  const optIns = kind === 'Namespace' ? optInsOf(value.metadata) : undefined;
  const isOwnLabel = (key: string): boolean =>
    kind === 'ClusterRole' ||
    optIns?.labels[key] !== undefined ||
    (kind === 'Namespace' && /pod-security|podSecurity|run-level/.test(key));
  const isOwnAnnotation = (key: string): boolean =>
    optIns?.annotations[key] !== undefined ||
    key.startsWith(ALLOCATION_PREFIX) ||
    /^(?:seccomp|apparmor)\.security\./.test(key);
  const extras = {
    labels: picked(objectAt(value, 'metadata', 'labels'), isOwnLabel),
    annotations: picked(objectAt(value, 'metadata', 'annotations'), isOwnAnnotation),
  };
  const metadata = {
    name,
    ...(namespace && { namespace }),
    ...picked(extras, (key) => Object.keys(objectAt(extras, key)).length > 0),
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
  if (Array.isArray(body.rules)) body.rules = body.rules.filter(mayUse);
  return { apiVersion: stringAt(value, 'apiVersion') ?? '', kind, metadata, ...body };
}

/** Roles that grant a policy or may come to, the bindings to them, and accounts that get no token. */
function relevant(manifests: Manifest[]): Manifest[] {
  const definitions = manifests.flatMap((manifest) => define(manifest, 'default', 'snapshot') ?? []);
  const state = new ClusterState(definitions);
  const view = state.viewFor(NO_OWNER);
  const builtIn = BUILT_IN_ROLES.map((role) => stringAt(role, 'metadata', 'name'));
  return definitions.flatMap((definition) => {
    const { type, content, manifest } = definition;
    if (type === 'account') return content.automount ? [] : [manifest];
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
  for (const resource of ['namespaces', ...POLICIES]) found = found.concat(await get(resource, options));
  // Without PSP or SCC no grant decides anything.
  if (found.some(({ kind }) => kind !== 'Namespace'))
    for (const resource of [...RBAC, 'serviceaccounts']) found = found.concat(await get(resource, options));
  const sortKey = ({ kind, namespace = '', name }: Manifest): string =>
    `${KIND_ORDER.indexOf(kind)}\0${namespace}\0${name}`;
  const objects = relevant(found).sort((a, b) => compareText(sortKey(a), sortKey(b)));
  return [
    '# Written by podgate snapshot. Name this file under state in .podgate.yaml.\n',
    ...objects.map((one) => toYaml(stripped(one))),
  ].join('---\n');
}
