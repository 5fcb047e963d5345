import { expect, test } from 'vitest';
import { mayComputeKind } from '../../src/sources/computed-kinds.ts';

test.each([
  'kind: Deployment\nname: {{ printf "%s" .a }}',
  'kind: {{ .Values.kind | default "Deployment" | quote }}',
  'kind: RoleBinding\nmetadata: {}\nroleRef:\n  kind: {{ include "kind" . }}',
  'kind: {{ ternary "Role" "ClusterRole" (eq .Values.scope "own") }} # either',
  'kind: {{ if .Values.secret -}} Secret {{- else -}} ConfigMap {{- end }}',
  '{{- $kind := .route.kind | default "HTTPRoute" -}}\n{{ $name := printf "%s" .a }}\nkind: {{ $kind }}',
  '{{ with required "a type" .role.type }}{{ if .on }}\nkind: {{ . }}\n{{ end }}{{ end }}',
  '{{ with .type }}{{ with printf "%s" . }}{{ end }}\nkind: {{ . }}\n{{ end }}',
])('a kind that is only chosen stands whole in some text: %j', (text) => {
  expect(mayComputeKind(text)).toBe(false);
});

test.each([
  'kind: {{ include "kind" . }}',
  'kind: {{ .Values.kind | title }}',
  'kind: List\nitems:\n  - kind: {{ include "kind" . }}\n    metadata: {}',
  '{\n  "kind": "{{ print "Name" "space" }}",\n  "metadata": {}\n}',
  'kind: {{ if .wide }}Cluster{{ end }}Role',
  'kind: {{ .start }}{{ .end }}',
  `kind: \${KIND}`,
  '{{ $kind := "Role" }}{{ $kind = print "Cluster" $kind }}\nkind: {{ $kind }}',
  '{{ $start := print "Name" "space" }}{{ $kind := $start }}\nkind: {{ $kind }}',
  '{{ range $_, $kind := splitList "," "a,b" }}\nkind: {{ $kind }}\n{{ end }}',
  '{{ with print "Name" "space" }}\nkind: {{ . }}\n{{ end }}',
  '{{ with print "Name" "space" }}{{ with .a }}{{ else }}\nkind: {{ . }}\n{{ end }}{{ end }}',
  '{{ define "object" }}\nkind: {{ . }}\n{{ end }}',
  'kind: {{ .Values.kind }}\n{{ never closed',
])('a kind that may be put together is never ruled out: %j', (text) => {
  expect(mayComputeKind(text)).toBe(true);
});
