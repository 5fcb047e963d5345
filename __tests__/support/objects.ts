import { stringify } from 'yaml';
import { scan } from '../../src/commands/scan.ts';
import { folder } from './repo.ts';

const indented = (text, spaces) => (text ? `${text.replace(/^/gm, ' '.repeat(spaces))}\n` : '');

/** A Deployment with `pod` lines in its pod spec and `container` lines in its container. */
export function deployment({ name = 'web', namespace = '', pod = '', container = '' } = {}) {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
${namespace && `  namespace: ${namespace}\n`}spec:
  selector:
    matchLabels: { app: ${name} }
  template:
    metadata:
      labels: { app: ${name} }
    spec:
${indented(pod, 6)}      containers:
        - name: app
          image: example.com/app:1
${indented(container, 10)}`;
}

export const hostPid = (options = {}) => deployment({ pod: 'hostPID: true', ...options });
export const stream = (...documents) =>
  documents.map((one) => (typeof one === 'string' ? one : stringify(one))).join('---\n');

export function namespace(name, enforce, labels = {}) {
  return stringify({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, labels: { ...(enforce && { 'pod-security.kubernetes.io/enforce': enforce }), ...labels } },
  });
}

export function psp(name, spec = {}) {
  const any = () => ({ rule: 'RunAsAny' });
  const open = { volumes: ['secret'], runAsUser: any(), seLinux: any(), fsGroup: any(), supplementalGroups: any() };
  return stringify({
    apiVersion: 'policy/v1beta1',
    kind: 'PodSecurityPolicy',
    metadata: { name },
    spec: { ...open, ...spec },
  });
}

export function useRole(name, policy) {
  const rules = [
    { apiGroups: ['policy'], resources: ['podsecuritypolicies'], resourceNames: [policy], verbs: ['use'] },
  ];
  return stringify({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name }, rules });
}

export function binding(role, inNamespace = 'default', account = 'default') {
  const metadata = { name: `${account}-${role}`, namespace: inNamespace };
  const subjects = [{ kind: 'ServiceAccount', name: account }];
  return stringify({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata,
    roleRef: { kind: 'ClusterRole', name: role },
    subjects,
  });
}

/** A chart whose Deployment takes hostPID from its values. */
export function chart(
  path,
  { values = 'hostPID: false\n', metadata = '', template = deployment({ pod: 'hostPID: {{ .Values.hostPID }}' }) } = {},
) {
  return {
    [`${path}/Chart.yaml`]: `apiVersion: v2\nname: ${path.split('/').at(-1)}\nversion: 1.0.0\n${metadata}`,
    [`${path}/values.yaml`]: values,
    [`${path}/templates/app.yaml`]: template,
  };
}

/** Scans files in a fresh folder, without fixes unless asked. */
export const scanFiles = (files, options = {}) => scan({ cwd: folder(files), fixes: false, ...options });

/** A place as `file: the text of its line`, which reads better in a test than a number. */
export const quote = (files, { file, line }) => `${file}: ${`${files[file]}`.split('\n')[line - 1]?.trim()}`;

export const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
export const verdicts = ({ workloads }) =>
  workloads.map(({ unit, name, admitted }) => `${unit} ${name} ${admitted ? 'admitted' : 'refused'}`).sort();
export const problems = ({ unchecked }) => unchecked.map(({ file, line, reason }) => `${file}:${line}: ${reason}`);
