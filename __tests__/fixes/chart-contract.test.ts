import { expect, test } from 'vitest';
import { chart, deployment } from '../support/objects.ts';
import { app, fixed, fixesOf, HARDENED, lines, OPENSHIFT, RESTRICTED } from './support.ts';

const PRINTED = 'securityContext: {{ toYaml .Values.securityContext | nindent 12 }}';

test("a new value gets a comment in the chart's style, a schema entry and a reminder", async () => {
  const schema = JSON.stringify(
    { properties: { replicas: { type: 'integer' } }, additionalProperties: false },
    null,
    2,
  );
  const files = { ...app('# -- How many pods\nreplicas: 1'), 'app/values.schema.json': schema };
  const { text, result, applied } = await fixed(files, RESTRICTED);
  expect(result).toBe('passed');
  expect(text('app/values.yaml')).toContain('# -- Security context of container app\nsecurityContext:\n');
  expect(JSON.parse(text('app/values.schema.json')).properties.securityContext.type).toBe('object');
  expect(text('app/templates/app.yaml')).toContain('{{- with .Values.securityContext }}');
  expect(applied[0].note).toContain('Run helm-docs');
});

test("the chart's test pod is fixed too, and gets a user that is not root", async () => {
  const pod = lines(
    'apiVersion: v1',
    'kind: Pod',
    'metadata:',
    '  name: probe',
    '  annotations: { helm.sh/hook: test }',
    'spec:',
    '  containers:',
    '    - name: wget',
    '      image: example.com/wget:1',
    '',
  );
  const files = { ...app('securityContext: {}', '', PRINTED), 'app/templates/tests/probe.yaml': pod };
  const { text } = await fixed(files, { ...RESTRICTED, all: true });
  expect(text('app/templates/tests/probe.yaml')).toContain('.Values.testSecurityContext');
  expect(text('app/values.yaml')).toMatch(/testSecurityContext:[\s\S]*runAsUser: 65534/);
});

test('OpenShift gets a values file of its own, and the defaults keep their ids', async () => {
  const files = app(`securityContext: { runAsUser: 1000, ${HARDENED} }`, '', PRINTED);
  const { changes, text, result } = await fixed(files, { ...OPENSHIFT, all: true });
  expect([Object.keys(changes).sort(), result]).toEqual([['.podgate.yaml', 'app/values-openshift.yaml'], 'passed']);
  expect(text('app/values-openshift.yaml')).toContain('securityContext:\n  runAsUser: null\n');
  expect(text('.podgate.yaml')).toContain('openshiftValues:\n  - app/values-openshift.yaml\n');
});

test('values for OpenShift that the chart ships are only registered, though they change more', async () => {
  const template = deployment({
    pod: lines(
      'hostname: {{ .Values.host }}',
      '{{- if not .Values.openshift }}',
      'securityContext: { runAsUser: 5 }',
      '{{- end }}',
    ),
  });
  const files = {
    ...chart('app', { values: 'openshift: false\nhost: a\n', template }),
    'app/values.openshift.yaml': 'openshift: true\nhost: b\n',
  };
  const { changes, result } = await fixed(files, { ...OPENSHIFT, all: true });
  expect([Object.keys(changes), result]).toEqual([['.podgate.yaml'], 'passed']);
});

test('a variant that runs as root on purpose goes on starting, and blocks no fix of the defaults', async () => {
  const files = {
    ...app('securityContext: {}', '', PRINTED),
    'app/ci/root-values.yaml': 'securityContext:\n  runAsUser: 0\n',
  };
  const { text } = await fixed(files, { ...RESTRICTED, all: true });
  expect(text('app/values.yaml')).toContain('runAsNonRoot: true');
  expect(text('app/ci/root-values.yaml')).toBe('securityContext:\n  runAsUser: 0\n  runAsNonRoot: false\n');
});

test('an optional pod that stays refused is not hardened', async () => {
  const agent = deployment({
    name: 'agent',
    pod: 'volumes: [{ name: a, hostPath: { path: {{ .Values.dir }} } }]',
    container: PRINTED,
  });
  const files = {
    ...app('agent: false\ndir: /a\nsecurityContext: {}', '', `securityContext: { ${HARDENED} }`),
    'app/templates/agent.yaml': `{{- if .Values.agent }}\n${agent}{{- end }}\n`,
  };
  expect((await fixed(files, { ...RESTRICTED, all: true })).changes).toEqual({});
});

test('an optional container that OpenShift refuses anyway does not block the values for OpenShift', async () => {
  const pod = lines(
    'securityContext: {{ toJson .Values.securityContext }}',
    '{{- if .Values.tune }}',
    'initContainers: [{ name: tune, image: a, command: [sysctl, -w, a=1], securityContext: { privileged: true } }]',
    '{{- end }}',
  );
  const { changes } = await fixed(app('tune: false\nsecurityContext: { runAsUser: 1000 }', pod), {
    ...OPENSHIFT,
    all: true,
  });
  expect(Object.keys(changes).sort()).toEqual(['.podgate.yaml', 'app/values-openshift.yaml']);
});

test("the user's own setting is undone for OpenShift, though another cluster would admit it", async () => {
  const files = {
    ...chart('app'),
    'prod.yaml': 'hostPID: true\n',
    '.podgate.yaml': 'charts: [{ path: app, values: [prod.yaml] }]\n',
  };
  const fixes = await fixesOf(files, { clusters: ['openshift@4.18', 'eks@1.33'] });
  expect(fixes[0]).toMatchObject({ kind: 'edit', diff: expect.stringContaining('hostPID: false') });
});
