import { expect, it } from 'vitest';
import { scan } from '../../../src/index.ts';
import { withoutCrdSchemas } from '../../../src/sources/helm/crd-schemas.ts';
import { Blob } from '../../../src/tree/blob.ts';
import { hostPid } from '../../support/objects.ts';
import { folder } from '../../support/repo.ts';

const crd = (schema, after = '      served: true\n') => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: things.example.com }
spec:
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
${schema}${after}`;
const PLAIN = '          type: object\n          properties: {}\n';

it('blanks a schema, and keeps the number of lines', () => {
  expect(withoutCrdSchemas(new Blob(crd(PLAIN))).text).toBe(crd('\n\n'));
});

it.each([
  ['holds an action', crd('          type: {{ .Values.type }}\n')],
  ['holds an anchor', crd('          properties: &all {}\n')],
  ['may go on after an action', crd(PLAIN, '{{- if .Values.more }}\n          required: [a]\n{{- end }}\n')],
  ['may go on after a comment', crd(PLAIN, '# More\n          required: [a]\n')],
])('keeps a schema that %s', (_, text) => {
  expect(withoutCrdSchemas(new Blob(text)).text).toBe(text);
});

it('places a finding that follows a CRD in its template', async () => {
  const template = `${crd(PLAIN)}---\n${hostPid()}`;
  const cwd = folder({ 'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n', 'templates/all.yaml': template });
  const [{ line, approximate }] = (await scan({ cwd })).findings;
  expect([template.split('\n')[line - 1], approximate]).toEqual([expect.stringContaining('hostPID: true'), undefined]);
});
