// Generated repositories. One workload in four is refused under baseline, and no two pods are alike.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const FAULTS = [
  '      hostNetwork: true\n',
  '      hostPID: true\n',
  '      volumes:\n        - name: host\n          hostPath:\n            path: /var/run\n',
];

export function deployment(
  index,
  { namespace, name = `app-${index}`, spec = index % 4 === 0 ? FAULTS[index % 3] : '' } = {},
) {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
${namespace ? `  namespace: ${namespace}\n` : ''}spec:
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
${spec}      containers:
        - name: app-${index}
          image: example.com/app:${index}
          ports:
            - containerPort: 8080
          resources:
            limits:
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
`;
}

function binding(index, namespace) {
  return `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: grant-${index}, namespace: ${namespace} }
roleRef: { kind: ClusterRole, name: "system:openshift:scc:${['nonroot-v2', 'anyuid', 'hostnetwork-v2'][index % 3]}" }
subjects: [{ kind: ServiceAccount, name: default }]
`;
}

const range = (count) => [...Array(count).keys()];

export const manifests = (count) =>
  range(count).map((index) => [`apps/app-${index}.yaml`, deployment(index, { namespace: 'shop' })]);

/** A namespace with one binding for each hundred workloads, ten workloads to a file. */
export function fleet(workloads) {
  const namespaceOf = (index) => `team-${Math.floor(index / 100)}`;
  const file = (first) =>
    range(10)
      .map((offset) => deployment(first + offset, { namespace: namespaceOf(first) }))
      .join('---\n');
  return [
    ...range(workloads / 100).map((index) => [`team-${index}/grant.yaml`, binding(index, `team-${index}`)]),
    ...range(workloads / 10).map((index) => [`${namespaceOf(index * 10)}/apps-${index}.yaml`, file(index * 10)]),
  ];
}

/** Half charts, half overlays. One in twenty is refused. */
export function units(count) {
  return range(count / 2).flatMap((index) => [
    [`charts/c${index}/Chart.yaml`, `apiVersion: v2\nname: c${index}\nversion: 1.0.0\n`],
    [`charts/c${index}/values.yaml`, `hostPID: ${index % 20 === 19}\n`],
    [`charts/c${index}/templates/app.yaml`, deployment(index, { spec: '      hostPID: {{ .Values.hostPID }}\n' })],
    [
      `apps/a${index}/base/app.yaml`,
      deployment(index, { name: `web-${index}`, spec: `      hostIPC: ${index % 20 === 19}\n` }),
    ],
    [`apps/a${index}/base/kustomization.yaml`, 'resources: [app.yaml]\n'],
    [`apps/a${index}/prod/kustomization.yaml`, 'namespace: prod\nresources: [../base]\n'],
  ]);
}

export function commitFiles(root, files) {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=benchmark', '-c', 'user.email=benchmark@example.com', '-c', 'gc.auto=0', ...args],
      { cwd: root },
    );
  git('init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'generated');
  return root;
}

const refused = (index) => deployment(index, { namespace: 'shop', spec: FAULTS[1] });

/** Shapes whose time once grew faster than their size. Each takes that size. */
export const SHAPES = {
  waivers: (count) => [
    ['apps.yaml', range(count).map(refused).join('---\n')],
    [
      '.podgate.yaml',
      `waivers:\n${range(count)
        .map((index) => `  - { rule: psa/*, workload: Deployment/shop/app-${index}, reason: known }\n`)
        .join('')}`,
    ],
  ],
  'refused in one file': (count) => [['apps.yaml', range(count).map(refused).join('---\n')]],
  'refused in one kustomization': (count) => [
    [
      'kustomization.yaml',
      `resources:\n${range(count)
        .map((index) => `  - app-${index}.yaml\n`)
        .join('')}`,
    ],
    ...range(count).map((index) => [`app-${index}.yaml`, refused(index)]),
  ],
  'Flux Kustomizations, two to a path': (count) => range(count / 20).flatMap(sharedLevels),
};

/** Ten levels, each of which two Flux Kustomizations of the level above deploy. */
function sharedLevels(chain) {
  const release = (name, level) => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: ${name}-${chain}-${level}, namespace: flux-system }
spec: { path: ./levels/${chain}/${level}, sourceRef: { kind: GitRepository, name: flux-system } }
`;
  const both = (level) => [release('a', level), release('b', level)].join('---\n');
  return range(10).flatMap((level) => [
    [level === 0 ? `clusters/one/${chain}.yaml` : `levels/${chain}/${level - 1}/next.yaml`, both(level)],
    [`levels/${chain}/${level}/app.yaml`, deployment(chain * 10 + level, { spec: '' })],
  ]);
}
