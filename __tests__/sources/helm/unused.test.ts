import { expect, test } from 'vitest';
import { app, chartFile, lines, pod, render } from './release.ts';

async function unused(action, values, more = {}) {
  const files = app(pod('hostname: a', `# ${action}`), 'web: {}', { 'prod.yaml': values, ...more });
  const found = (await render(files, { values: ['prod.yaml'] })).unused();
  return found.map(({ key, nearest, trace }) => [`${trace.file}:${trace.line}`, key, nearest]);
}

test.each([
  [
    'a like name',
    '{{ .Values.podSecurityProfile }}',
    'a: 1\nsecurityProfile: x',
    ['prod.yaml:2', 'securityProfile', 'podSecurityProfile'],
  ],
  [
    'a misspelling',
    '{{ toJson .Values.securityContext }}',
    'securtyContext: {runAsUser: 1}',
    ['prod.yaml:1', 'securtyContext', 'securityContext'],
  ],
  [
    'the wrong level',
    '{{ .Values.web.hostNetwork }}',
    'hostNetwork: true',
    ['prod.yaml:1', 'hostNetwork', 'web.hostNetwork'],
  ],
  [
    'a misspelt block',
    '{{ .Values.web.hostPID }}',
    'wep:\n  hostPID: true',
    ['prod.yaml:2', 'wep.hostPID', 'web.hostPID'],
  ],
  [
    'a block read key by key',
    '{{ with .Values.web }}{{ .runAsUser }}{{ end }}',
    'web:\n  privileged: true',
    ['prod.yaml:2', 'web.privileged', undefined],
  ],
])('reports %s', async (_, action, values, expected) => {
  expect(await unused(action, values)).toEqual([expected]);
});

test.each([
  ['in a branch that is not taken', '{{ if false }}{{ .Values.web.hostPID }}{{ end }}'],
  ['with its whole block', '{{ toJson .Values.web }}'],
  ['with the whole context', '{{ toJson . }}'],
  ['in a range', '{{ range .Values.web }}{{ end }}'],
  ['by a computed name', '{{ index .Values.web (print "host" "PID") }}'],
  ['by dig', '{{ dig "web" "hostPID" false .Values.AsMap }}'],
  ['through a variable', '{{ $a := dict }}{{ if true }}{{ $a = .Values.web }}{{ end }}{{ $a.hostPID }}'],
  ['after a merge', '{{ $a := dict }}{{ $_ := merge $a .Values.web }}{{ $a.hostPID }}'],
  ['in a helper', '{{ define "a" }}{{ .own.hostPID }}{{ end }}{{ include "a" (dict "own" .Values.web) }}'],
  [
    'as a helper’s own values',
    '{{ define "a" }}{{ .Values.hostPID }}{{ end }}{{ include "a" (dict "Values" .Values.web) }}',
  ],
  ['through a list', '{{ define "a" }}{{ (index . 1).hostPID }}{{ end }}{{ include "a" (list . .Values.web) }}'],
  ['in a string for tpl', '{{ tpl "{{ .Values.web.hostPID }}" . }}'],
])('says nothing of a key that is read %s', async (_, action) => {
  expect(await unused(action, 'web:\n  hostPID: true')).toEqual([]);
});

test.each([
  ['another value reads', lines('hostPID: true', 'text: "{{ .Values.hostPID }}"')],
  ['holds an anchor', lines('securityContext: &shared', '  runAsUser: 1', 'web:', '  <<: *shared')],
  ['is global', 'global: {hostPID: true}'],
  ['may be for another chart', 'database: {hostPID: true}'],
  ['is not about security', 'replicas: 3'],
])('says nothing of a key that %s', async (_, values) => {
  expect(await unused('{{ toJson .Values.web }}{{ tpl (.Values.text | default "") . }}', values)).toEqual([]);
});

test('judges a parent’s values for a subchart, but not its own defaults or a condition', async () => {
  const found = await unused('', '', {
    'app/Chart.yaml': chartFile('app', 'dependencies: [{name: sub, version: 1.0.0, condition: sub.privileged}]'),
    'app/values.yaml': lines('hostIPC: true', 'sub:', '  privileged: true', '  hostPid: true', '  hostNetwork: true'),
    'app/charts/sub/Chart.yaml': chartFile('sub'),
    'app/charts/sub/templates/pod.yaml': pod(
      'hostPID: {{ .Values.hostPID }}',
      'hostNetwork: {{ .Values.hostNetwork }}',
    ),
  });
  expect(found).toEqual([['app/values.yaml:4', 'sub.hostPid', 'sub.hostPID']]);
});
