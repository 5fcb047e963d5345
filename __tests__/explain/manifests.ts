/** A workload whose pod spec starts on line 9, with one container after `spec`'s lines. */
export function workload(kind, name, { spec = [], container = [], containerName = 'main', namespace = 'shop' } = {}) {
  return [
    'apiVersion: apps/v1',
    `kind: ${kind}`,
    'metadata:',
    `  name: ${name}`,
    `  namespace: ${namespace}`,
    'spec:',
    '  template:',
    '    spec:',
    ...spec.map((line) => `      ${line}`),
    '      containers:',
    `        - name: ${containerName}`,
    ...container.map((line) => `          ${line}`),
    '',
  ].join('\n');
}

export const namespace = (level) => `apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    pod-security.kubernetes.io/enforce: ${level}
`;

/** Its own fields start on line 6. */
export const psp = (name, ...fields) => `apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata:
  name: ${name}
spec:
${fields.map((line) => `  ${line}\n`).join('')}  volumes: ['*']
  runAsUser: {rule: RunAsAny}
  seLinux: {rule: RunAsAny}
  supplementalGroups: {rule: RunAsAny}
  fsGroup: {rule: MustRunAs, ranges: [{min: 7, max: 9}]}
`;

/** Its subject is on line 6. */
export const binding = (role) => `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: grant, namespace: shop}
roleRef: {kind: ClusterRole, name: "${role}"}
subjects:
  - {kind: ServiceAccount, name: default}
`;

export const pspGrant = (...names) => `${binding('psp-user')}---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: psp-user}
rules:
  - {apiGroups: [policy], resources: [podsecuritypolicies], verbs: [use], resourceNames: [${names}]}
`;
