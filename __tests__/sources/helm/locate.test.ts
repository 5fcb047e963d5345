import { describe, expect, test } from 'vitest';
import { app, CONTAINER, CONTEXT, chartFile, container, lines, packaged, pod, render } from './release.ts';

const TEMPLATE = 'app/templates/pod.yaml';
const HELPERS = 'app/templates/_helpers.tpl';
const PRIVILEGED = [...CONTEXT, 'privileged'];
const HOST_PID = ['spec', 'hostPID'];
const GUARDED_CONTEXT = [
  '{{- with .Values.securityContext }}',
  'securityContext:',
  '  {{- toYaml . | nindent 8 }}',
  '{{- end }}',
];

async function locate(files, path, options) {
  const { file, line, related, ...flags } = (await render(files, options)).origin.locate(path);
  const notes = related.map((note) => `${note.file}:${note.line} ${note.note}`);
  return { at: `${file}:${line}`, notes, approximate: false, missing: false, ...flags };
}

describe('a field from values', () => {
  const values = lines('other:', '  privileged: true', 'context:', '  runAsUser: 1', '  privileged: true');

  test.each([
    ['toYaml', '{{- toYaml .Values.context | nindent 8 }}'],
    ['toJson', '{{ toJson .Values.context }}'],
    ['one key', 'privileged: {{ .Values.context.privileged }}'],
    ['a variable', '{{- $own := .Values.context }}{{ toYaml $own | nindent 8 }}'],
    ['range', '{{- range $k, $v := .Values.context }}\n        {{ $k }}: {{ $v }}\n{{- end }}'],
    ['omit', '{{- omit .Values.context "runAsUser" | toYaml | nindent 8 }}'],
    ['merge', '{{- merge (dict) .Values.context .Values.other | toYaml | nindent 8 }}'],
    ['mergeOverwrite', '{{- mergeOverwrite (deepCopy .Values.other) .Values.context | toYaml | nindent 8 }}'],
    ['tpl', '{{- tpl (toYaml .Values.context) . | nindent 8 }}'],
    ['a round trip', '{{- toYaml .Values.context | fromYaml | toJson | fromJson | toYaml | nindent 8 }}'],
    ['dig', 'privileged: {{ dig "context" "privileged" false .Values.AsMap }}'],
    ['default', 'privileged: {{ .Values.unset | default .Values.context.privileged }}'],
    ['dict', '{{- dict "privileged" (index .Values "context" "privileged") | toYaml | nindent 8 }}'],
  ])('is followed through %s', async (_, action) => {
    const found = await locate(app(container('securityContext:', `  ${action}`), values), PRIVILEGED);
    expect(found).toMatchObject({ at: 'app/values.yaml:5', approximate: false });
    expect(found.notes[0]).toMatch(/^app\/templates\/pod.yaml:1[01] printed here from context.privileged$/);
  });

  test("is named beside a literal hostPath when it gives the volume's path", async () => {
    const volume = ['volumes:', '  - name: logs', '    hostPath:', '      path: {{ .Values.logs }}'];
    const found = await locate(app(pod(...volume), 'logs: /var/log'), ['spec', 'volumes', 0, 'hostPath']);
    expect(found).toMatchObject({ at: `${TEMPLATE}:8`, notes: ['app/values.yaml:1 the path comes from logs'] });
  });

  test('sits in the last file that sets it', async () => {
    const files = app(container(...GUARDED_CONTEXT), 'securityContext: {privileged: false}', {
      'a.yaml': lines('securityContext:', '  privileged: true', '  runAsUser: 0'),
      'b.yaml': lines('#', 'securityContext:', '  privileged: true'),
    });
    const options = { values: ['a.yaml', 'b.yaml'] };
    expect((await locate(files, PRIVILEGED, options)).at).toBe('b.yaml:3');
    expect((await locate(files, [...CONTEXT, 'runAsUser'], options)).at).toBe('a.yaml:3');
  });

  test('from --set sits on the template, and leaves the other items of its list their lines', async () => {
    const files = app(container('securityContext:', '  capabilities: {{ toJson .Values.caps }}'), '', {
      'a.yaml': lines('caps:', '  add:', '    - CHOWN', '    - KILL'),
    });
    const options = { values: ['a.yaml'], set: ['caps.add[1]=SYS_ADMIN'] };
    expect((await locate(files, [...CONTEXT, 'capabilities', 'add', 0], options)).at).toBe('a.yaml:3');
    expect(await locate(files, [...CONTEXT, 'capabilities', 'add', 1], options)).toMatchObject({
      at: `${TEMPLATE}:10`,
      notes: [`${TEMPLATE}:10 set by --set caps.add[1]=SYS_ADMIN`],
    });
  });

  test('in a block of text has its own line', async () => {
    const text = lines('extra: |', '  - name: {{ .Release.Name }}', '    securityContext:', '      privileged: true');
    const files = app(pod('containers:', '  {{- tpl .Values.extra . | nindent 4 }}'), text);
    expect(await locate(files, PRIVILEGED)).toMatchObject({ at: 'app/values.yaml:4', approximate: false });
  });

  test('is found after another template changed the values', async () => {
    const files = app(pod('hostPID: {{ .Values.pid }}'), lines('pid: false', 'debug: true'), {
      'app/templates/z.yaml': '{{- $_ := set .Values "pid" .Values.debug }}',
    });
    expect(await locate(files, HOST_PID)).toMatchObject({ at: 'app/values.yaml:2', approximate: false });
  });
});

describe('a subchart', () => {
  const stack = (dependency, parentValues, template, ownValues = '') => ({
    'app/Chart.yaml': chartFile('app', lines('dependencies:', '  - name: sub', '    version: 1.0.0', ...dependency)),
    'app/values.yaml': parentValues,
    'app/charts/sub/Chart.yaml': chartFile('sub'),
    'app/charts/sub/values.yaml': ownValues,
    'app/charts/sub/templates/pod.yaml': template,
  });

  test('takes values under its alias, else its own', async () => {
    const template = pod('hostPID: {{ .Values.pid }}', 'hostIPC: {{ .Values.ipc }}');
    const files = stack(
      ['    alias: other'],
      lines('pid: true', 'other:', '  pid: true'),
      template,
      'pid: false\nipc: true',
    );
    expect((await locate(files, HOST_PID)).at).toBe('app/values.yaml:3');
    expect((await locate(files, ['spec', 'hostIPC'])).at).toBe('app/charts/sub/values.yaml:2');
  });

  test('takes a global from the top', async () => {
    const values = lines('sub:', '  global: {pid: true}', 'global:', '  pid: true');
    const files = stack([], values, pod('hostPID: {{ .Values.global.pid }}'), 'global: {pid: false}');
    expect((await locate(files, HOST_PID)).at).toBe('app/values.yaml:4');
  });

  test('exports values to its parent', async () => {
    const files = stack(['    import-values: [shared]'], '', '', lines('exports:', '  shared:', '    pid: true'));
    files[TEMPLATE] = pod('hostPID: {{ .Values.pid }}');
    expect(await locate(files, HOST_PID)).toMatchObject({ at: 'app/charts/sub/values.yaml:3', approximate: false });
  });

  test('names the condition that switched it on', async () => {
    const files = stack(['    condition: sub.enabled'], 'sub:\n  enabled: true', pod('hostPID: true'));
    expect((await locate(files, HOST_PID)).notes).toEqual(['app/values.yaml:2 switched on by sub.enabled']);
  });
});

describe('a literal', () => {
  test('in a helper has the helper’s line', async () => {
    const helpers = lines(
      '{{- define "volumes" -}}',
      '- name: a',
      '  emptyDir: {}',
      '- name: b',
      '  hostPath:',
      '    path: /',
      '{{- end }}',
    );
    const files = app(pod('volumes:', '  {{- include "volumes" . | nindent 4 }}'), '', { [HELPERS]: helpers });
    expect(await locate(files, ['spec', 'volumes', 1, 'hostPath'])).toMatchObject({
      at: `${HELPERS}:5`,
      notes: [`${TEMPLATE}:7 included here`],
    });
  });

  test('names the values that switched it on, in the source that won', async () => {
    const template = pod(
      '{{- if and .Values.a (not .Values.b) }}',
      'hostPID: true',
      '{{- else }}',
      'hostPID: true',
      '{{- end }}',
    );
    const files = app(template, 'a: false\nb: false', { 'prod.yaml': '#\n#\na: true' });
    expect(await locate(files, HOST_PID, { values: ['prod.yaml'] })).toMatchObject({
      at: `${TEMPLATE}:7`,
      notes: ['prod.yaml:3 switched on by a', 'app/values.yaml:2 switched on by b being false'],
    });
    expect((await locate(files, HOST_PID)).at).toBe(`${TEMPLATE}:9`);
  });

  test('in a range names its item', async () => {
    const template = pod(
      'volumes:',
      '{{- range .Values.paths }}',
      '- name: {{ .name }}',
      '  hostPath: {path: /}',
      '{{- end }}',
    );
    const found = await locate(app(template, lines('paths:', '- name: a', '- name: b')), [
      'spec',
      'volumes',
      1,
      'hostPath',
    ]);
    expect(found).toMatchObject({ at: `${TEMPLATE}:9`, notes: ['app/values.yaml:3 printed for paths[1]'] });
  });

  test('is found in the right one of a template’s documents, with Windows line ends', async () => {
    const both = `${pod('hostPID: true')}---\n${pod('hostPID: true').replace('app', 'other')}`;
    const { manifests } = await render(app(both.replaceAll('\n', '\r\n')));
    expect(manifests.map(({ origin }) => origin.locate(HOST_PID).line)).toEqual([6, 13]);
  });

  test('block gives the line of its text, unless a condition breaks the count', async () => {
    const head = ['apiVersion: v1', 'kind: ConfigMap', 'metadata: {name: a}', 'data:', '  text: |', '    a: 1'];
    expect((await locate(app(lines(...head, '    b: {{ 2 }}')), ['data', 'text'])).textLine).toBe(6);
    const broken = lines(...head, '    {{- if true }}', '    b: 2', '    {{- end }}');
    expect((await locate(app(broken), ['data', 'text'])).textLine).toBeUndefined();
  });
});

describe('a missing field', () => {
  const path = [...CONTEXT, 'capabilities', 'drop'];

  test.each([
    ['is empty', '#\nsecurityContext: {}', 'app/values.yaml:2'],
    ['has other keys', '#\nsecurityContext:\n  runAsUser: 1', 'app/values.yaml:2'],
    [
      'has a nearer ancestor',
      'securityContext:\n  runAsUser: 1\n  capabilities:\n    add: [KILL]',
      'app/values.yaml:3',
    ],
    ['is absent', '', `${TEMPLATE}:7`],
  ])('sits on the block that feeds it when that %s', async (_, values, at) => {
    expect(await locate(app(container(...GUARDED_CONTEXT), values), path)).toMatchObject({
      at,
      missing: true,
      approximate: false,
    });
  });

  test('does not take the block of another container', async () => {
    const template = container(...GUARDED_CONTEXT) + lines('  initContainers:', '    - name: init');
    const found = await locate(app(template, 'securityContext: {}'), [
      'spec',
      'initContainers',
      0,
      'securityContext',
      'runAsUser',
    ]);
    expect(found).toMatchObject({
      at: `${TEMPLATE}:14`,
      missing: true,
      notes: [expect.stringContaining('not this one')],
    });
  });
});

describe('a packaged dependency', () => {
  const template = pod(
    'hostPID: {{ .Values.pid }}',
    'hostIPC: true',
    '{{- if .Values.net }}',
    'hostNetwork: true',
    '{{- end }}',
  );
  const stack = (values, archive = packaged(template, 'pid: true')) => ({
    'app/Chart.yaml': chartFile('app', lines('dependencies:', '  - name: sub', '    version: 1.0.0')),
    'app/values.yaml': values,
    'app/charts/sub-1.0.0.tgz': archive,
  });

  test.each([
    ['a value that the user gave', 'sub:\n  pid: true', 'hostPID', 'app/values.yaml:2', 6],
    ['a literal that the user switched on', 'sub:\n  net: true', 'hostNetwork', 'app/values.yaml:2', 9],
    ['its own default', '', 'hostPID', 'app/Chart.yaml:6', 6],
    ['its own literal', 'sub:\n  net: true', 'hostIPC', 'app/Chart.yaml:6', 7],
  ])('puts %s on the user’s line and names the inner template', async (_, values, field, at, inner) => {
    const found = await locate(stack(values), ['spec', field]);
    expect(found).toMatchObject({ at, approximate: false });
    expect(found.notes.join()).toContain(`sub/templates/pod.yaml, line ${inner}`);
  });

  test('puts a missing field on the user’s block', async () => {
    const files = stack('sub:\n  securityContext:\n    runAsUser: 1', packaged(container(...GUARDED_CONTEXT)));
    expect(await locate(files, PRIVILEGED)).toMatchObject({ at: 'app/values.yaml:2', missing: true });
  });
});

describe('what cannot be computed', () => {
  test('spoils only its own field', async () => {
    const files = app(pod('hostname: {{ randAlpha 8 | quote }}', 'hostPID: true'));
    expect(await locate(files, HOST_PID)).toMatchObject({ at: `${TEMPLATE}:7`, approximate: false });
    expect(await locate(files, ['spec', 'hostname'])).toMatchObject({ at: `${TEMPLATE}:6`, approximate: true });
  });

  test('makes both branches of a condition approximate', async () => {
    const files = app(
      pod('{{- if genPrivateKey "ecdsa" }}', 'hostPID: true', '{{- else }}', 'hostPID: true', '{{- end }}'),
    );
    expect((await locate(files, HOST_PID)).approximate).toBe(true);
  });

  test('does not lend one container’s line to another', async () => {
    const own = (name) => [`  - name: ${name}`, '    securityContext: {privileged: true}'];
    const files = app(
      pod('containers:', '{{- if genPrivateKey "ecdsa" }}', ...own('first'), '{{- end }}', ...own('second')),
    );
    expect((await locate(files, PRIVILEGED)).approximate).toBe(true);
    expect((await locate(files, PRIVILEGED.with(CONTAINER.length - 1, 1))).at).toBe(`${TEMPLATE}:12`);
  });

  test.each([
    ['a long loop', '{{- range until 2000 }}{{ range until 1000 }}{{ end }}{{ end }}'],
    ['a huge string', '{{- $_ := repeat 20000000 "x" }}'],
    ['a pattern that backtracks', '{{- $_ := regexMatch "^(a+)+$" (print (repeat 60 "a") "b") }}'],
  ])('such as %s leaves an approximate line and no plan', async (_, action) => {
    const { origin } = await render(app(pod(action, 'hostPID: true')));
    expect(origin.locate(HOST_PID)).toMatchObject({ file: TEMPLATE, line: 7, approximate: true });
    expect(origin.rewrite([{ path: HOST_PID }])).toEqual([]);
  });
});
