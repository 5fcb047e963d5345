// Comments, strings and actions of several lines mean to podgate what they mean to helm.

import { expect, test } from 'vitest';
import { securityLines } from '../../../src/findings/hints/security-lines.ts';
import { chart, deployment, problems, rulesOf, scanFiles } from '../../support/objects.ts';
import { app, applied, CONTEXT, chartFile, container, render } from './release.ts';

const TEMPLATE = 'app/templates/pod.yaml';
const NO_ESCALATION = [{ path: [...CONTEXT, 'allowPrivilegeEscalation'], value: false }];

const scanned = (template, values = '', more = {}) => scanFiles({ ...chart('app', { template, values }), ...more });
const hostPidIf = (condition) => deployment({ pod: `{{- if ${condition} }}\nhostPID: true\n{{- end }}` });

async function fixed(files, changes) {
  const after = applied(files, (await render(files)).origin.rewrite(changes)[0]);
  return { after, first: (await render(after)).value.spec.containers[0] };
}

test.each([
  'and (ne "}}" "") (not (.Capabilities.APIVersions.Has "policy/v1beta1"))',
  'not (\n  $.Capabilities.APIVersions.Has "policy/v1beta1")',
  'eq (tpl "{{ .Capabilities.APIVersions.Has \\"policy/v1beta1\\" }}" .) "false"',
  'eq (tpl `{{ .Capabilities.APIVersions.Has "policy/v1beta1" }}` .) "false"',
  'eq (len " .Capabilities.APIVersions") 26',
])('an install sees the served APIs, and its strings as they are, in %s', async (condition) => {
  expect(rulesOf(await scanned(hostPidIf(condition)))).toEqual(['psa/hostNamespaces']);
});

test.each(['index .Release `Revision`', '(.Release).Revision', 'tpl .Values.revision .'])(
  'an upgrade is a later revision in %s',
  async (revision) => {
    const values = 'revision: "{{ .Release.Revision }}"';
    expect(rulesOf(await scanned(hostPidIf(`gt (int (${revision})) 1`), values))).toEqual(['psa/hostNamespaces']);
  },
);

test('an upgrade is a later revision in a subchart', async () => {
  const report = await scanned('', '', {
    'app/charts/sub/Chart.yaml': chartFile('sub'),
    'app/charts/sub/templates/a/z.yaml': hostPidIf('gt $.Release.Revision 1'),
  });
  expect(rulesOf(report)).toEqual(['psa/hostNamespaces']);
});

test.each([
  ['{{ required "who?"\n      .Values.a.owner }}', 'a.owner'],
  ['{{ .Values.a.owner\n      | required "who?" }}', 'a.owner'],
  ['{{ index .Values "a" "owner" | required "who?" }}', 'a.owner'],
  ['{{ required "name?" .Values.name }}-{{ required "who?" (.Values.a).owner }}', 'a.owner'],
])('a chart that has %s needs that value', async (action, key) => {
  const report = await scanned(deployment({ name: 'NAME' }).replace('NAME', action), 'a: {}\nname: web');
  expect(problems(report)).toEqual([expect.stringContaining(`the chart needs the value ${key} `)]);
});

test('a name is steady whatever stands before the random call', async () => {
  const name = '{{ printf "%s-%s" (trimAll "{}" "job") (randNumeric 4) }}';
  const { workloads } = await scanned(deployment({ name: 'NAME' }).replace('NAME', name));
  expect(workloads).toMatchObject([{ name: 'job-xxxx' }]);
});

test.each([
  ['{{ if eq "full" (index .Values "mode") }}{{ end }}', 'with mode=full'],
  ['{{/* eq .Values.mode "gone" */}}', 'with mode other than plain'],
])('the other words for a switch are those that the chart compares it with: %s', async (helper, condition) => {
  const template = deployment({ pod: '{{- if ne .Values.mode "plain" }}\nhostPID: true\n{{- end }}' });
  const { findings } = await scanned(template, 'mode: plain', { 'app/templates/_a.tpl': helper });
  expect(findings).toMatchObject([{ condition }]);
});

test('a workload is searched that shares its file with a CustomResourceDefinition', async () => {
  const definition = 'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n---\n';
  const { findings } = await scanned(definition + hostPidIf('.Values.debug'), 'debug: false');
  expect(findings).toMatchObject([{ condition: 'with debug=true' }]);
});

test('a literal is edited though a comment on its line holds a control word', async () => {
  const files = app(
    container('securityContext: {{/* {{ end }} */}}', '  privileged: false', '  {{- if false }}', '  {{- end }}'),
  );
  const { first } = await fixed(files, NO_ESCALATION);
  expect(first.securityContext).toEqual({ privileged: false, allowPrivilegeEscalation: false });
});

test('a new entry does not split an action of several lines', async () => {
  const files = app(container('workingDir: {{ printf "/%s"', '"srv" }}'), 'a: 1\n');
  const { first } = await fixed(files, NO_ESCALATION);
  expect(first).toMatchObject({ workingDir: '/srv', securityContext: { allowPrivilegeEscalation: false } });
});

test.each([
  ['{{- with .Values.a }}{{/* {{ end }} */}}', '{{- end }}', '$.Values'],
  ['{{- /* {{ range .Values.a }} */}}', '', '.Values'],
  ['{{- with .Values.b }}{{ else with .Values.a }}', '{{- end }}', '$.Values'],
  ['{{- if .Values.b }}{{ else }}{{ with .Values.a }}', '{{- end }}{{ end }}', '$.Values'],
])('after %s, a new value is read from the right dot', async (opening, closing, root) => {
  const { after, first } = await fixed(app(`${opening}\n${container()}${closing}`, 'a: 1\n'), NO_ESCALATION);
  expect(after[TEMPLATE]).toContain(`{{- with ${root}.securityContext }}`);
  expect(first.securityContext).toEqual({ allowPrivilegeEscalation: false });
});

test('a new value takes no name that another template reads through index', async () => {
  const other = { 'app/templates/_a.tpl': '{{ define "a" }}{{ index .Values "securityContext" }}{{ end }}' };
  const { after } = await fixed(app(container(), 'a: 1\n', other), NO_ESCALATION);
  expect(after[TEMPLATE]).toContain('.Values.appSecurityContext');
});

test('a comment of several lines sets no security field', () => {
  const text = '{{/*\nhostPID: true\n*/}}\n{{/* a */}}hostIPC: true\n';
  expect(securityLines('templates/a.yaml', text)).toMatchObject([{ line: 4, field: 'hostIPC' }]);
});
