// Reads roles and bindings, as far as they grant the use of a policy.

import { at, isObject, type Json, listAt, objectAt, stringAt, stringsAt } from '../base/json.ts';
import type { Manifest } from './manifest.ts';
import { conform, type FieldError, type Shape } from './shape.ts';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
/** OpenShift's older API for the same objects. */
export const LEGACY_RBAC_GROUP = 'authorization.openshift.io';

export type PolicyEngine = 'psp' | 'scc';

export const POLICY_RESOURCES: Record<PolicyEngine, { groups: string[]; resource: string }> = {
  psp: { groups: ['policy', 'extensions'], resource: 'podsecuritypolicies' },
  scc: { groups: ['security.openshift.io'], resource: 'securitycontextconstraints' },
};

export interface Identity {
  user: string;
  groups: readonly string[];
}

export function serviceAccountUser(namespace: string, name: string): string {
  return `system:serviceaccount:${namespace}:${name}`;
}

export function serviceAccountIdentity(namespace: string, name: string): Identity {
  const groups = ['system:serviceaccounts', `system:serviceaccounts:${namespace}`, 'system:authenticated'];
  return { user: serviceAccountUser(namespace, name), groups };
}

/** `user:NAME` and `group:NAME`, as bindings are indexed. */
export function subjectsOf({ user, groups }: Identity): string[] {
  return [`user:${user}`, ...groups.map((group) => `group:${group}`)];
}

/** A rule that allows `use` of policies: those named, or all when there are no names. */
export interface Permission {
  engine: PolicyEngine;
  names: string[];
}

export interface Role {
  labels: Record<string, Json>;
  permissions: Permission[];
  hasRules: boolean;
  /** With these, the role's own rules give way to those of the roles selected, if they have any. */
  selectors: Json[] | undefined;
}

export interface Binding {
  role: { kind: string; name: string };
  /** In the order written. */
  subjects: string[];
}

const STRINGS: Shape = ['string'];
const RULE: Shape = {
  verbs: STRINGS,
  apiGroups: STRINGS,
  resources: STRINGS,
  resourceNames: STRINGS,
  nonResourceURLs: STRINGS,
};
const REFERENCE: Shape = { kind: 'string', name: 'string', namespace: 'string', apiGroup: 'string' };

function permissionsOf(rule: Json): Permission[] {
  const has = (field: string, ...wanted: string[]): boolean =>
    [at(rule, field) ?? []].flat().some((item) => item === '*' || wanted.some((name) => name === item));
  return (['psp', 'scc'] as const).flatMap((engine) => {
    const { groups, resource } = POLICY_RESOURCES[engine];
    const allows = has('verbs', 'use') && has('apiGroups', ...groups) && has('resources', resource);
    return allows ? [{ engine, names: stringsAt(rule, 'resourceNames') }] : [];
  });
}

export function readRole({ value, kind, group }: Manifest, fieldErrors: FieldError[]): Role {
  conform(value, { rules: [RULE] }, [], fieldErrors);
  const rules = listAt(value, 'rules');
  for (const [index, rule] of rules.entries()) {
    const needed =
      listAt(rule, 'nonResourceURLs').length > 0 || group !== RBAC_GROUP
        ? ['verbs']
        : ['verbs', 'apiGroups', 'resources'];
    const lacking = needed.find((field) => [at(rule, field) ?? []].flat().length === 0);
    if (lacking) fieldErrors.push({ path: ['rules', index, lacking], message: `a rule has no ${lacking}` });
  }
  const aggregates = kind === 'ClusterRole' && isObject(at(value, 'aggregationRule'));
  return {
    labels: objectAt(value, 'metadata', 'labels'),
    permissions: rules.flatMap(permissionsOf),
    hasRules: rules.length > 0,
    selectors: aggregates ? listAt(value, 'aggregationRule', 'clusterRoleSelectors') : undefined,
  };
}

function subjectError(subject: Json, namespace: string | undefined): [field: string, message: string] | undefined {
  const kind = stringAt(subject, 'kind');
  const group = kind === 'ServiceAccount' ? '' : RBAC_GROUP;
  if (kind !== 'ServiceAccount' && kind !== 'User' && kind !== 'Group')
    return ['kind', 'must be a ServiceAccount, User or Group'];
  if (!stringAt(subject, 'name')) return ['name', 'has no name'];
  if ((stringAt(subject, 'apiGroup') ?? group) !== group)
    return ['apiGroup', `of kind ${kind} must have apiGroup "${group}"`];
  if (kind !== 'ServiceAccount') return undefined;
  if (!/^[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?$/.test(stringAt(subject, 'name') ?? ''))
    return ['name', 'is not a valid service account name'];
  return (stringAt(subject, 'namespace') ?? namespace)
    ? undefined
    : ['namespace', 'of a ClusterRoleBinding must name its namespace'];
}

function bindingErrors({ value }: Manifest, namespace: string | undefined, role: Binding['role']): FieldError[] {
  const fieldErrors: FieldError[] = [];
  conform(value, { roleRef: REFERENCE, subjects: [REFERENCE] }, [], fieldErrors);
  const kinds = namespace ? ['Role', 'ClusterRole'] : ['ClusterRole'];
  if (!kinds.includes(role.kind))
    fieldErrors.push({ path: ['roleRef', 'kind'], message: `roleRef.kind must be ${kinds.join(' or ')}` });
  if (!role.name) fieldErrors.push({ path: ['roleRef', 'name'], message: 'roleRef has no name' });
  if ((stringAt(value, 'roleRef', 'apiGroup') ?? RBAC_GROUP) !== RBAC_GROUP) {
    fieldErrors.push({ path: ['roleRef', 'apiGroup'], message: `roleRef.apiGroup must be ${RBAC_GROUP}` });
  }
  for (const [index, subject] of listAt(value, 'subjects').entries()) {
    const [field, message] = subjectError(subject, namespace) ?? [];
    if (field) fieldErrors.push({ path: ['subjects', index, field], message: `a subject ${message}` });
  }
  return fieldErrors;
}

/** `namespace` is undefined for a ClusterRoleBinding. */
export function readBinding(manifest: Manifest, namespace: string | undefined, fieldErrors: FieldError[]): Binding {
  const { value, group } = manifest;
  const legacyKind = stringAt(value, 'roleRef', 'namespace') ? 'Role' : 'ClusterRole';
  const kind = stringAt(value, 'roleRef', 'kind') ?? (group === RBAC_GROUP ? '' : legacyKind);
  const role = { kind, name: stringAt(value, 'roleRef', 'name') ?? '' };
  const subjects = listAt(value, 'subjects').map((subject) => {
    const type = stringAt(subject, 'kind') ?? '';
    const name = stringAt(subject, 'name') ?? '';
    if (type === 'ServiceAccount')
      return `user:${serviceAccountUser(stringAt(subject, 'namespace') ?? namespace ?? '', name)}`;
    return `${type.endsWith('Group') ? 'group' : 'user'}:${name}`;
  });
  if (group === RBAC_GROUP) fieldErrors.push(...bindingErrors(manifest, namespace, role));
  else
    subjects.push(
      ...(['user', 'group'] as const).flatMap((type) =>
        stringsAt(value, `${type}Names`).map((name) => `${type}:${name}`),
      ),
    );
  return { role, subjects };
}
