import { expect, it } from 'vitest';
import { chart, deployment, hostPid } from '../support/objects.ts';
import { folder, podgate } from '../support/repo.ts';

const MARK = 'hunter2hunter2';
const secret = (body) =>
  `apiVersion: v1\nkind: Secret\nmetadata: { name: keys, namespace: flux-system }\nstringData:\n${body}\n`;
const RELEASE = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: app, namespace: flux-system }
spec:
  chart: { spec: { chart: ./released, sourceRef: { kind: GitRepository, name: flux-system } } }
  valuesFrom: [{ kind: Secret, name: keys }]
`;
const beside = (container) => deployment({ container: `${container}\nsecurityContext:\n  privileged: true` });
const generating = (generator) => `secretGenerator:\n  - { name: db, ${generator} }\nresources: [web.yaml]\n`;

const FILES = {
  'env.yaml': beside(`env:\n  - name: PIN\n    value: ${MARK}`),
  'args.yaml': beside(`args:\n  - --pin\n  - ${MARK}`),
  'comment.yaml': beside(`# the password is ${MARK}`),
  'flow.yaml': `apiVersion: v1\nkind: Pod\nmetadata: { name: flow }\nspec:\n  containers:\n    - { name: a, image: a, env: [{ name: PIN, value: ${MARK} }], securityContext: { privileged: true } }\n`,
  'first-line.yaml': `apiVersion: v1\nkind: Pod\nmetadata: { name: first }\nspec:\n  containers:\n    - args: [--pin=${MARK}]\n      name: a\n      image: a\n`,
  'broken-secret.yaml': secret(`  pin: *${MARK}`),
  ...chart('values', { values: `dsn: postgres://app:${MARK}@db\nhostPID: true\npin: ${MARK}\n` }),
  ...chart('failing', {
    values: `password: ${MARK}\n`,
    template: '{{ fail (printf "too weak: %s" .Values.password) }}',
  }),
  ...chart('released', {
    values: 'a: b',
    template: deployment({
      name: '{{ .Values.a }}',
      namespace: '{{ .Values.a }}',
      container: 'securityContext: { capabilities: { add: [{{ .Values.a | upper }}] } }',
    }).replaceAll('{ app: {{ .Values.a }} }', '{ app: a }'),
  }),
  'release.yaml': `${secret(`  values.yaml: "a: ${MARK}"`)}---\n${RELEASE}`,
  'literal/kustomization.yaml': generating(`literals: [PIN=${MARK}, DEBUG]`),
  'literal/web.yaml': hostPid(),
  'env-file/kustomization.yaml': generating('envs: [db.env]'),
  'env-file/db.env': Buffer.from(`PIN=${MARK}\xe9\n`, 'latin1'),
  'env-file/web.yaml': hostPid(),
  'url/kustomization.yaml': `resources: ["https://app:${MARK}@example.com/a.yaml?token=${MARK}"]`,
};

it.each([
  ...['text', 'json', 'markdown', 'sarif'].map((format) => `scan --level restricted --format ${format}`),
  ...['text', 'json', 'markdown'].map((format) => `audit --cluster eks@1.30 --next talos@1.31 --format ${format}`),
  'fix --all --dry-run --level restricted',
  'list',
  'list --format json',
  'explain Deployment/web',
  'explain Deployment/hunter',
])('podgate %s shows no planted value', async (command) => {
  const { stdout, stderr } = await podgate(folder(FILES), command.split(' '));
  const printed = stdout + stderr;
  expect(printed.length).toBeGreaterThan(50);
  expect(printed.split('\n').filter((line) => /hunter2|104 117 110 116/i.test(line))).toEqual([]);
});
