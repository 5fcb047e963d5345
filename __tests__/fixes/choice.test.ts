import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { withoutEmptyBlocks } from '../../src/fixes/empty-blocks.ts';
import { applySplices, lineSplice } from '../../src/yaml/splice.ts';
import { deployment, namespace, scanFiles, stream } from '../support/objects.ts';
import { app, fixed, fixesOf, HARDENED, lines, OPENSHIFT, RESTRICTED } from './support.ts';

const ALL = { all: true };
const PROD = { ...ALL, values: ['prod.yaml'] };
const TEMPLATE = 'app/templates/app.yaml';
const CONTEXT = 'securityContext: {{- toYaml .Values.securityContext | nindent 12 }}';
const ifOn = (key, ...body) => lines(`{{- if .Values.${key} }}`, ...body, '{{- end }}');
const releases = (...names) =>
  `charts:\n${names.map((name) => `  - { path: app, namespace: ${name}, values: [${name}.yaml] }\n`).join('')}`;

describe("first the user's own setting is undone", () => {
  it('a switch, though a value feeds the field', async () => {
    const files = {
      ...app(
        'debug: false\ncaps: [SYS_PTRACE]',
        '',
        ifOn('debug', 'securityContext: { capabilities: { add: {{ toJson .Values.caps }} } }'),
      ),
      'prod.yaml': 'debug: true\n',
    };
    const { changes, applied } = await fixed(files, PROD);
    expect(changes).toEqual({ 'prod.yaml': ['-debug: true', '+debug: false'] });
    expect(applied).toMatchObject([{ summary: 'Set debug: false in prod.yaml' }]);
  });

  it("root, back to the chart's own user", async () => {
    const files = {
      ...app(`securityContext: { ${HARDENED}, runAsUser: 7 }`, '', CONTEXT),
      'prod.yaml': 'securityContext:\n  runAsUser: 0\n  runAsNonRoot: false\n',
    };
    const { text, result } = await fixed(files, { ...PROD, ...RESTRICTED });
    expect([text('prod.yaml'), result]).toEqual(['securityContext:\n  runAsUser: 7\n  runAsNonRoot: true\n', 'passed']);
  });

  it('a null that took the defaults away', async () => {
    const files = {
      ...app(`securityContext: { ${HARDENED} }`, '', CONTEXT),
      'prod.yaml': 'a: 1\nsecurityContext: null\n',
    };
    const { changes, result } = await fixed(files, { ...PROD, ...RESTRICTED });
    expect([changes, result]).toEqual([{ 'prod.yaml': ['-securityContext: null'] }, 'passed']);
  });

  it('a choice of storage', async () => {
    const volume = lines(
      'volumes:',
      '  - name: data',
      '    {{- if eq .Values.type "host" }}',
      '    hostPath: { path: /d }',
      '    {{- else }}',
      '    emptyDir: {}',
      '    {{- end }}',
    );
    const files = {
      ...app('type: empty', volume, 'volumeMounts: [{ name: data, mountPath: /d }]'),
      'prod.yaml': 'type: host\n',
    };
    expect((await fixed(files, PROD)).changes).toEqual({ 'prod.yaml': ['-type: host', '+type: empty'] });
  });

  it('an assignment, by hand, while the other errors get their edit', async () => {
    const files = app('net: false\npid: true', lines(ifOn('net', 'hostNetwork: true'), 'hostPID: {{ .Values.pid }}'));
    const { changes, advice } = await fixed(files, { ...ALL, set: ['net=true'] });
    expect(changes).toEqual({ 'app/values.yaml': ['-pid: true', '+pid: false'] });
    expect(advice).toMatchObject([{ summary: 'Change the assignment to --set net=false' }]);
  });
});

describe("then the chart's own switch is used", () => {
  const IDS = lines(
    'securityContext:',
    '  runAsNonRoot: true',
    '  {{- if not .Values.global.openshift }}',
    '  runAsUser: {{ .Values.uid }}',
    '  {{- end }}',
  );
  const chown = (condition) =>
    lines(
      `{{- if ${condition} }}`,
      'initContainers: [{ name: own, image: a, command: [chown, "5:6", /d], securityContext: { privileged: true } }]',
      '{{- end }}',
      ifOn('persistence.enabled', 'volumes: [{ name: d, persistentVolumeClaim: { claimName: d } }]'),
    );
  const PERSISTENCE = 'persistence:\n  enabled: true\n  chown: true';

  it("the one for OpenShift, in the user's file", async () => {
    const files = { ...app('global: { openshift: false }\nuid: 5', IDS), 'prod.yaml': 'a: 1\n' };
    expect((await fixed(files, { ...PROD, ...OPENSHIFT })).changes).toEqual({
      'prod.yaml': ['+global:', '+openshift: true'],
    });
  });

  it('the narrowest that leaves a root container out', async () => {
    const { changes, applied } = await fixed(
      app(PERSISTENCE, chown('and .Values.persistence.enabled .Values.persistence.chown')),
      ALL,
    );
    expect(changes).toEqual({ 'app/values.yaml': ['-chown: true', '+chown: false'] });
    expect(applied[0].note).toContain('fsGroup: 6');
  });

  it('but never one that takes the storage along', async () => {
    const { changes, advice } = await fixed(app(PERSISTENCE, chown('.Values.persistence.enabled')), ALL);
    expect([changes, advice[0].summary]).toEqual([{}, expect.stringContaining('with fsGroup: 6')]);
  });

  it('nor one that takes other hardening along', async () => {
    const context = ifOn(
      'securityContext.enabled',
      'securityContext: {{- omit .Values.securityContext "enabled" | toYaml | nindent 12 }}',
    );
    const files = app(
      'securityContext:\n  enabled: true\n  privileged: true\n  readOnlyRootFilesystem: true',
      '',
      context,
    );
    expect((await fixed(files, ALL)).changes).toEqual({
      'app/values.yaml': ['-privileged: true', '+privileged: false'],
    });
  });
});

describe('then the values block is set', () => {
  const two = { 'dev.yaml': 'a: 1\n', 'prod.yaml': 'a: 2\n', '.podgate.yaml': releases('dev', 'prod') };
  const PID = app('pid: true', 'hostPID: {{ .Values.pid }}');

  it('once, in the file that the renders share', async () => {
    const fixes = (await fixesOf({ ...PID, ...two })).filter(({ kind }) => kind === 'edit');
    expect(fixes).toMatchObject([{ replacements: [{ file: 'app/values.yaml' }] }]);
  });

  it('that several workloads share, where it spares edits', async () => {
    const pod = 'securityContext: {{ toJson .Values.global.securityContext }}';
    const own = (name) =>
      deployment({ name, pod, container: `securityContext: {{ toJson .Values.${name}.securityContext }}` });
    const files = {
      ...app(lines(...['global', 'a', 'b'].map((name) => `${name}:\n  securityContext: {}`))),
      [TEMPLATE]: stream(own('a'), own('b')),
    };
    const { text, result } = await fixed(files, RESTRICTED);
    expect([text('app/values.yaml').match(/runAsNonRoot/g).length, result]).toEqual([1, 'passed']);
  });

  it('and no other, where a condition has no say', async () => {
    const context = lines(
      '{{- if .Values.context }}',
      'securityContext: {{ toJson .Values.context }}',
      '{{- else }}',
      'securityContext:',
      '  privileged: {{ .Values.power }}',
      '{{- end }}',
    );
    expect((await fixed(app('power: true', '', context), ALL)).changes).toEqual({
      'app/values.yaml': ['-power: true', '+power: false'],
    });
  });

  it('not there, if that takes something from a release that is admitted', async () => {
    const files = { ...PID, ...two, 'ns.yaml': namespace('dev', 'privileged') };
    expect((await fixed(files, ALL)).changes).toEqual({ 'prod.yaml': ['+pid: false'] });
  });

  it('in a variant only where it set the bad value', async () => {
    const files = {
      ...app('on_: false\npid: false\nsecurityContext: {}', 'hostPID: {{ .Values.pid }}', CONTEXT),
      'app/ci/a-values.yaml': 'securityContext: { readOnlyRootFilesystem: true }\n',
      'app/ci/b-values.yaml': 'pid: true\n',
    };
    const { changes, result } = await fixed(files, { ...ALL, ...RESTRICTED });
    expect([Object.keys(changes).sort(), result]).toEqual([['app/ci/b-values.yaml', 'app/values.yaml'], 'passed']);
    expect(changes['app/ci/b-values.yaml']).toEqual(['-pid: true', '+pid: false']);
  });

  it.each([
    ['valuesObject', { valuesObject: { a: 1 } }, [[], 'failed']],
    ['values', { values: 'a: 1\nb: 2\n' }, [['argo.yaml'], 'passed']],
  ])('with a null only where %s keeps it', async (_, helm, expected) => {
    const source = { repoURL: 'https://git.example/shop.git', path: 'app', helm };
    const argo = stream({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name: 'a' },
      spec: { destination: { namespace: 'shop' }, source },
    });
    const { changes, result } = await fixed(
      { ...app('securityContext:\n  runAsUser: 5', '', CONTEXT), 'argo.yaml': argo },
      { ...ALL, ...OPENSHIFT },
    );
    expect([Object.keys(changes), result]).toEqual(expected);
  });
});

describe('then an existing value is printed', () => {
  const values = `securityContext: { ${HARDENED} }\nnames: [a]`;

  it('from the root, inside a range', async () => {
    const init = lines(
      'initContainers:',
      '{{- range .Values.names }}',
      '  - name: {{ . }}',
      '    image: a',
      '{{- end }}',
    );
    const { text, applied, result } = await fixed(app(values, init, CONTEXT), RESTRICTED);
    expect(text(TEMPLATE)).toContain('{{- with $.Values.securityContext }}');
    expect([applied[0].summary, result]).toEqual([
      'Print .Values.securityContext for init container "a" in app.yaml',
      'passed',
    ]);
  });

  it('for another workload of the chart, and the finding says so', async () => {
    const files = { ...app(values, '', CONTEXT), 'app/templates/other.yaml': deployment({ name: 'other' }) };
    const [{ related, fixes }] = (await scanFiles(files, { fixes: true, ...RESTRICTED })).findings;
    expect(related).toContainEqual({
      file: 'app/values.yaml',
      line: 1,
      note: expect.stringContaining('securityContext reaches'),
    });
    expect(fixes[0].diff).toContain('{{- with .Values.securityContext }}');
  });
});

describe('last, a template gets literals', () => {
  const context = lines(
    '{{- if .Values.context }}',
    'securityContext: {{ toJson .Values.context }}',
    '{{- else if not .Values.openshift }}',
    'securityContext:',
    '  runAsUser: 5',
    '{{- end }}',
  );

  it('in its defaults, where a value would shadow those and their switch', async () => {
    const { changes, result } = await fixed(app('context: {}\nopenshift: false', '', context), RESTRICTED);
    expect([Object.keys(changes), result]).toEqual([[TEMPLATE], 'passed']);
  });

  it('and no value for a variant that would shadow those defaults in the other renders', async () => {
    const files = {
      ...app('context: {}\nopenshift: false\npid: true', '', context),
      'app/values-openshift.yaml': 'openshift: true\n',
      'app/templates/other.yaml': deployment({
        name: 'other',
        pod: 'hostPID: {{ .Values.pid }}',
        container: `securityContext: { ${HARDENED} }`,
      }),
    };
    const { changes } = await fixed(files, { ...ALL, ...RESTRICTED });
    expect([Object.keys(changes).sort(), changes['app/values.yaml']]).toEqual([
      [TEMPLATE, 'app/values.yaml'],
      ['-pid: true', '+pid: false'],
    ]);
  });

  it('and keeps its ids for clusters other than OpenShift', async () => {
    const { changes, result } = await fixed(app('', 'securityContext:\n  runAsUser: 5\n  fsGroup: 5'), {
      ...ALL,
      ...OPENSHIFT,
    });
    expect(changes[TEMPLATE]).toEqual([
      '+{{- if not (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}',
      '+{{- end }}',
    ]);
    expect(result).toBe('passed');
  });

  it('with no empty condition left', async () => {
    const caps = lines(
      'securityContext:',
      '  capabilities:',
      '    add:',
      '      - CHOWN',
      '{{- if .Release.IsInstall }}',
      '      - SYS_TIME',
      '{{- end }}',
    );
    const { changes } = await fixed(app('', '', caps), ALL);
    expect(changes[TEMPLATE]).toEqual(['-{{- if .Release.IsInstall }}', '-- SYS_TIME', '-{{- end }}']);
  });

  it.each([
    ['{{- if .a }}|{{- with .b }}|# why|x|{{- end }}|{{- end }}|z', 'z'],
    ['{{- if .a }}|y|{{- else }}|x|{{- end }}', '{{- if .a }}|y|{{- end }}'],
    ['{{- if eq .a 1 }}|x|{{- else }}|y|{{- end }}', '{{- if not (eq .a 1) }}|y|{{- end }}'],
    ['{{- if .a }}|x|{{- else }}|x|{{- end }}|z', 'z'],
    ['{{- if .a }}|x|y|{{- end }}', '{{- if .a }}|y|{{- end }}'],
  ])('so %s without x is %s', (before, after) => {
    const text = `${before.replaceAll('|', '\n')}\n`;
    const edits = before
      .split('|')
      .flatMap((line, index) => (line === 'x' ? { file: 'f', line: index + 1, remove: 1, insert: [] } : []));
    const splices = withoutEmptyBlocks(text, edits).map((edit) => lineSplice(text, edit));
    expect(applySplices(text, splices).trimEnd().replaceAll('\n', '|')).toBe(after);
  });
});

it('mends the patch that removed a field, and leaves its base', async () => {
  const files = {
    'base/kustomization.yaml': 'resources: [w.yaml]',
    'base/w.yaml': deployment({
      pod: 'securityContext: { runAsNonRoot: true }',
      container: `securityContext: { ${HARDENED.replace('runAsNonRoot: true, ', '')} }`,
    }),
    'site/kustomization.yaml': 'resources: [../base]\npatches: [{ path: p.yaml }]',
    'site/p.yaml': stream({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'web' },
      spec: { template: { spec: { securityContext: { runAsNonRoot: null, fsGroup: 1 } } } },
    }),
  };
  expect((await fixed(files, RESTRICTED)).changes).toEqual({ 'site/p.yaml': ['-runAsNonRoot: null'] });
});

it("names an operator's setting as its file does", async () => {
  const flags = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'feature-flags', namespace: 'tekton-pipelines' },
    data: { 'set-security-context': 'false' },
  };
  const step = { name: 'a', image: 'example.com/a', securityContext: parse(`{ ${HARDENED} }`) };
  const run = {
    apiVersion: 'tekton.dev/v1',
    kind: 'TaskRun',
    metadata: { name: 'a', namespace: 'ci' },
    spec: { taskSpec: { steps: [step] } },
  };
  const [fix] = await fixesOf({ 'a.yaml': stream(flags, run, namespace('ci', 'restricted')) });
  expect(fix.summary).toBe('Set set-security-context: true');
});

it("takes no protection away to end a refusal, though a chart's switch would", async () => {
  const context = 'securityContext: { allowPrivilegeEscalation: false, capabilities: { add: [SYS_PTRACE] } }';
  const { changes, text, result } = await fixed(app('hardened: true', '', ifOn('hardened', context)), ALL);
  expect([Object.keys(changes), result]).toEqual([[TEMPLATE], 'passed']);
  expect(text(TEMPLATE)).toContain('allowPrivilegeEscalation: false');
});

it("names the variable, where a fix edits one of Flux's", async () => {
  const files = {
    'cluster/app.yaml': lines(
      'apiVersion: kustomize.toolkit.fluxcd.io/v1',
      'kind: Kustomization',
      'metadata: { name: app, namespace: flux-system }',
      'spec:',
      '  path: ./app',
      '  sourceRef: { kind: GitRepository, name: flux-system }',
      '  postBuild: { substitute: { SHARE: "true" } }',
    ),
    'app/web.yaml': deployment({ pod: `hostPID: $\{SHARE}` }),
  };
  const [{ summary, diff }] = await fixesOf(files);
  expect([summary, diff]).toEqual(['Set SHARE: false in app.yaml', expect.stringContaining('SHARE: "false"')]);
});
