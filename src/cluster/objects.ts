// Builds the roles and bindings that platforms ship.

import type { JsonObject } from '../base/json.ts';
import { POLICY_RESOURCES, type PolicyEngine, RBAC_GROUP } from '../kube/rbac.ts';

// Builders for the RBAC objects that platforms ship and that podgate proposes.

const apiVersion = `${RBAC_GROUP}/v1`;

function metadata(name: string, namespace: string | undefined): JsonObject {
  return namespace ? { name, namespace } : { name };
}

/** A role that may use one policy; a ClusterRole unless it has a namespace. */
export function useRole(engine: PolicyEngine, policy: string, name: string, namespace?: string): JsonObject {
  const { groups, resource } = POLICY_RESOURCES[engine];
  const rules = [{ apiGroups: groups.slice(0, 1), resources: [resource], resourceNames: [policy], verbs: ['use'] }];
  return { apiVersion, kind: namespace ? 'Role' : 'ClusterRole', metadata: metadata(name, namespace), rules };
}

export function roleBinding(
  name: string,
  role: { kind: string; name: string },
  subjects: JsonObject[],
  namespace?: string,
): JsonObject {
  const kind = namespace ? 'RoleBinding' : 'ClusterRoleBinding';
  return {
    apiVersion,
    kind,
    metadata: metadata(name, namespace),
    roleRef: { apiGroup: RBAC_GROUP, ...role },
    subjects,
  };
}

export function groupBinding(role: string, groups: string[], namespace?: string): JsonObject {
  return roleBinding(
    role,
    { kind: 'ClusterRole', name: role },
    groups.map((name) => ({ kind: 'Group', name })),
    namespace,
  );
}

function aggregating(name: string, feeds?: string): JsonObject {
  const label = (role: string): JsonObject => ({ [`${RBAC_GROUP}/aggregate-to-${role}`]: 'true' });
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: label(name) }] };
  return { apiVersion, kind: 'ClusterRole', metadata: { name, labels: feeds ? label(feeds) : {} }, aggregationRule };
}

/** What every cluster has and no repository holds. */
export const BUILT_IN_ROLES: JsonObject[] = [
  {
    apiVersion,
    kind: 'ClusterRole',
    metadata: { name: 'cluster-admin' },
    rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }],
  },
  groupBinding('cluster-admin', ['system:masters']),
  aggregating('admin'),
  aggregating('edit', 'admin'),
  aggregating('view', 'edit'),
];
