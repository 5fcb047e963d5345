import { KINDS } from './workloads.ts';

const GROUP = 'rbac.authorization.k8s.io';
export const ACCOUNTS = ['agent', 'quiet'];

function rbac(kind, metadata, fields) {
  return { apiVersion: `${GROUP}/v1`, kind, metadata, ...fields };
}

/** Mostly right, sometimes a near miss that grants nothing, and rarely one that the API refuses. */
function rule(random, policies) {
  const usually = (usual, ...others) => (random.chance(0.85) ? usual : random.pick(others));
  return {
    verbs: usually(['use'], ['*'], ['*'], ['get', 'use'], ['get'], []),
    apiGroups: usually(['policy'], ['extensions'], ['*'], [''], ['apps', 'policy'], undefined),
    resources: usually(
      ['podsecuritypolicies'],
      ['*'],
      ['*'],
      ['podsecuritypolicy'],
      ['podsecuritypolicies/*'],
      ['*/*'],
    ),
    resourceNames: usually(random.some(policies, 2), undefined, [], ['*'], ['missing']),
  };
}

function subject(random, namespaces) {
  const [namespace, name] = [random.pick(namespaces), random.pick(['default', ...ACCOUNTS])];
  const controller = random.pick([
    ...Object.values(KINDS).flatMap((kind) => kind.controller ?? []),
    'deployment-controller',
  ]);
  const group = random.pick([
    'authenticated',
    'serviceaccounts',
    'serviceaccounts:kube-system',
    `serviceaccounts:${namespace}`,
  ]);
  const mistaken = [
    { kind: 'serviceaccount', name, namespace },
    { kind: 'ServiceAccount', apiGroup: GROUP, name, namespace },
    { kind: 'ServiceAccount', name: '*', namespace },
    { kind: 'Group', apiGroup: '', name: 'system:authenticated' },
    { kind: 'Group', name: '*' },
    { kind: 'User', name },
  ];
  return random.pick([
    { kind: 'ServiceAccount', name, namespace },
    { kind: 'ServiceAccount', name, namespace: random.maybe(0.3, namespace) },
    { kind: 'ServiceAccount', name: controller, namespace: 'kube-system' },
    { kind: 'User', name: `system:serviceaccount:${namespace}:${name}` },
    { kind: 'Group', name: `system:${group}` },
    { kind: 'Group', apiGroup: GROUP, name: `system:${group}` },
    random.chance(0.4) ? random.pick(mistaken) : { kind: 'Group', name: `system:serviceaccounts:${namespace}` },
  ]);
}

/** Roles and bindings of every shape over the policies, with two layers of aggregation. */
export function grants(random, policies, namespaces) {
  const rules = () => random.times(1, 2, () => rule(random, policies));
  const labels = [
    {},
    { tier: 'inner' },
    { tier: 'other' },
    ...['view', 'edit', 'admin'].map((role) => ({ [`${GROUP}/aggregate-to-${role}`]: 'true' })),
  ];
  // The controller can bring a deleted aggregating role back, so no two rounds share a name.
  const aggregating = (name, own, selector) =>
    rbac(
      'ClusterRole',
      { name: `${namespaces[0]}-${name}`, labels: own },
      { rules: rules(), aggregationRule: { clusterRoleSelectors: [selector] } },
    );
  const clusterRoles = [
    ...random.times(5, 5, (index) =>
      rbac('ClusterRole', { name: `use-${index}`, labels: random.pick(labels) }, { rules: rules() }),
    ),
    aggregating('inner', { tier: 'outer' }, { matchLabels: { tier: 'inner' } }),
    aggregating('outer', {}, { matchExpressions: [{ key: 'tier', operator: 'In', values: ['outer', 'other'] }] }),
  ];
  const names = [...clusterRoles.map(({ metadata }) => metadata.name), 'view', 'edit', 'admin'];
  const binding = (name, namespace) => {
    const clusterRole = {
      kind: 'ClusterRole',
      name: random.chance(0.06) ? random.pick(['cluster-admin', 'missing']) : random.pick(names),
    };
    const roleRef = random.chance(namespace ? 0.3 : 0.05) ? { kind: 'Role', name: 'use-0' } : clusterRole;
    const subjects = random.times(1, 3, () =>
      subject(random, namespace && random.chance(0.85) ? [namespace] : namespaces),
    );
    return rbac(namespace ? 'RoleBinding' : 'ClusterRoleBinding', { name, namespace }, { roleRef, subjects });
  };
  return [
    ...clusterRoles,
    ...random.times(0, 3, (index) => binding(`grant-${index}`)),
    ...namespaces.flatMap((namespace) => [
      ...ACCOUNTS.map((name) => ({
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        metadata: { name, namespace },
        automountServiceAccountToken: name === 'quiet' ? false : undefined,
      })),
      rbac('Role', { name: 'use-0', namespace }, { rules: rules() }),
      ...random.times(2, 6, (index) => binding(`grant-${index}`, namespace)),
    ]),
  ];
}
