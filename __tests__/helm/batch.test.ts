import { expect, it, vi } from 'vitest';
import { Renderer } from '../../src/host/renderer.ts';
import { scan } from '../../src/index.ts';
import { folder } from '../support/repo.ts';

/** The pod's name tells what the template saw of its values. */
const TEMPLATE = `apiVersion: v1
kind: Pod
metadata: { name: "p{{ toJson .Values | sha256sum | trunc 12 }}-{{ .Template.Name | base | trimSuffix ".yaml" }}" }
spec: { hostPID: {{ .Values.hostPID }}, containers: [{ name: app, image: app }] }
`;
const schema = (value) => ({ 'app/values.schema.json': JSON.stringify(value) });
const COUNT = { type: 'integer', maximum: 2 };

async function compared(files) {
  const cwd = folder({
    'app/Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
    'app/values.yaml': 'hostPID: false\ncount: 0\n',
    'app/templates/pod.yaml': TEMPLATE,
    ...Object.fromEntries(
      [1, 2, 3].map((count) => [`app/ci/${count}-values.yaml`, `count: ${count}\nhostPID: true\n`]),
    ),
    ...files,
  });
  const processes = vi.spyOn(Renderer.prototype, 'inCopy');
  const report = await scan({ cwd, cache: false, fixes: false });
  const runs = processes.mock.calls.length;
  processes.mockRestore();
  expect(report).toEqual(await scan({ cwd, cache: false, fixes: false, shortcuts: false }));
  return { runs, workloads: report.workloads.length, unchecked: report.unchecked.map(({ unit }) => unit) };
}

it.each([
  ['plain values', {}],
  [
    'nulls among its defaults',
    { 'app/values.yaml': 'hostPID: false\na: null\nb: { c: null }\nd: [null, { e: null }]\n' },
  ],
  ['a schema that they meet', schema({ required: ['count'], additionalProperties: { not: { type: 'object' } } })],
])('renders the variants of a chart with %s in one process, as helm does each alone', async (_, files) => {
  expect(await compared(files)).toEqual({ runs: 1, workloads: 4, unchecked: [] });
});

it.each([
  ['a schema', { properties: { count: COUNT } }],
  ['a definition', { properties: { count: { $ref: '#/definitions/count' } }, definitions: { count: COUNT } }],
  ['another property', { properties: { count: { $ref: '#/properties/other' }, other: COUNT } }],
])('leaves only the variant unchecked that %s refuses', async (_, value) => {
  expect(await compared(schema(value))).toMatchObject({ workloads: 3, unchecked: ['app (ci/3-values.yaml)'] });
});
