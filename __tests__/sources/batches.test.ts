import { expect, test } from 'vitest';
import { admitRevisions } from '../../src/scan/scan.ts';
import { openScan } from '../../src/scan/settings/settings.ts';
import { chart, deployment, namespace, stream } from '../support/objects.ts';
import { folder } from '../support/repo.ts';

/** Every unit's objects and problems, and how many processes they took. */
async function rendered(files, shortcuts) {
  const input = await openScan({ cwd: folder(files), cache: false, clusters: ['openshift'], shortcuts });
  const { head } = await admitRevisions(input);
  const units = head[0].all.map(({ id, output }) => [id, output.objects.map(({ value }) => value), output.problems]);
  return { units, runs: input.tools.renderer.processes };
}

async function runsOf(files) {
  const [together, alone] = [await rendered(files, true), await rendered(files, false)];
  expect(together.units).toEqual(alone.units);
  return [together.runs, alone.runs];
}

const variants = (...texts) => Object.fromEntries(texts.map((text, index) => [`app/ci/v${index}-values.yaml`, text]));
const annotated = (text) => deployment().replace('name: web\n', `name: web\n  annotations:\n    said: ${text}\n`);

test("a chart's variants share a process, and each sees what it would see alone", async () => {
  const said =
    '{{ list .Template.Name .Chart.Name .Chart.IsRoot .Release.Name (.Files.Get "note.txt") .Values.left (tpl .Values.a.b .) .Values.n | toJson | quote }}';
  const files = {
    ...chart('app', {
      values: 'a: {b: "{{ .Values.a.c }}", c: 1}\nn: 10000000\n',
      template: `${annotated(said)}---\n{{ include (print .Template.BasePath "/more/other.yaml") . }}`,
    }),
    'app/templates/more/other.yaml': `{{- $_ := set .Values "left" .Values.a.c }}\n${deployment({ name: 'other' })}`,
    'app/note.txt': 'hello',
    ...variants('a: {c: 2}', 'a: {b: plain}', 'n: 0.5'),
  };
  expect(await runsOf(files)).toEqual([1, 4]);
});

test('a variant that fails gets its own message, and the rest still share', async () => {
  const template = `{{ if .Values.bad }}{{ fail "no" }}{{ end }}\n${annotated('{{ .Values.a | quote }}')}`;
  expect(await runsOf({ ...chart('app', { template }), ...variants('a: 1', 'bad: true', 'a: 2', 'a: 3') })).toEqual([
    3, 5,
  ]);
});

test.each([
  ['a null', '{{ hasKey .Values "hostPID" | quote }}', 'hostPID: null'],
  ["a method of helm's values", '{{ .Values.AsMap | len | quote }}', 'a: 1'],
])('a chart that could tell is rendered alone: %s', async (_, said, values) => {
  expect(await runsOf({ ...chart('app', { template: annotated(said) }), ...variants(values) })).toEqual([2, 2]);
});

test("the nulls of a chart's defaults stay or go as this helm has it", async () => {
  const values = 'a: null\nb: {c: null}\nd: [null, {e: null}]\n';
  const files = chart('app', { values, template: annotated('{{ toJson .Values | quote }}') });
  expect(await runsOf({ ...files, ...variants('n: 1', 'b: {f: 1}') })).toEqual([1, 3]);
});

const SMALL = { type: 'integer', maximum: 2 };

test.each([
  ['that all meet', { required: ['count'], additionalProperties: { type: 'integer' } }, 1],
  ['that refuses one', { properties: { count: SMALL } }, 5],
  ['with definitions', { properties: { count: { $ref: '#/definitions/small' } }, definitions: { small: SMALL } }, 5],
  ['that refers to a property', { properties: { count: { $ref: '#/properties/other' }, other: SMALL } }, 4],
])('a schema %s holds for each variant', async (_, schema, processes) => {
  const files = {
    ...chart('app', { values: 'count: 0\n', template: annotated('{{ .Values.count | quote }}') }),
    'app/values.schema.json': JSON.stringify(schema),
    ...variants('count: 1', 'count: 2', 'count: 3'),
  };
  expect(await runsOf(files)).toEqual([processes, 4]);
});

const build = (name, settings, ...objects) => ({
  [`${name}/kustomization.yaml`]: `resources: [all.yaml]\n${settings}`,
  [`${name}/all.yaml`]: stream(...objects),
});
const mounting = (name) => deployment({ name, pod: 'volumes: [{name: a, configMap: {name: settings}}]' });
const GENERATOR = 'configMapGenerator: [{name: settings, literals: [a=b]}]\n';

test('builds that share no name share a process', async () => {
  const files = {
    ...build('a', 'namespace: one\n', annotated('"x"'), namespace('one', 'baseline')),
    ...build('b', GENERATOR, mounting('second')),
    ...build('c', 'commonLabels: {team: c}\n', deployment({ name: 'third' })),
  };
  expect(await runsOf(files)).toEqual([1, 3]);
});

test.each([
  ['one names what the other generates', build('b', GENERATOR, deployment({ name: 'second' }))],
  ['both hold one object', build('b', 'namespace: two\n', deployment({ name: 'first' }))],
  ['one has a prefix', build('b', 'namePrefix: x-\n', deployment({ name: 'second' }))],
])('builds stay apart when %s', async (_, other) => {
  expect(await runsOf({ ...build('a', '', mounting('first')), ...other })).toEqual([2, 2]);
});

test('a build that fails gets its own message', async () => {
  const files = {
    ...build('a', '', deployment({ name: 'first' })),
    ...build('b', 'replicas: [{name: absent, count: 1}]\n', deployment({ name: 'second' })),
    ...build('c', '', deployment({ name: 'third' })),
  };
  expect(await runsOf(files)).toEqual([3, 3]);
});
