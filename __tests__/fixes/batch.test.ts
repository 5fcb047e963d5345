import { expect, it } from 'vitest';
import { resultOf, runScan } from '../../src/scan/scan.ts';
import { openScan } from '../../src/scan/settings/settings.ts';
import { deployment, hostPid, stream } from '../support/objects.ts';
import { folder } from '../support/repo.ts';
import { app, fixed, OPENSHIFT, RESTRICTED } from './support.ts';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The findings, and how often a renderer ran for their fixes. */
async function planned(files, options) {
  const input = await openScan({ cwd: folder(files), cache: false, ...options });
  const scan = await runScan(input);
  const before = input.tools.renderer.runs;
  const { findings } = (await resultOf(scan)).report;
  return { findings, runs: input.tools.renderer.runs - before, fixes: new Set(findings.map(({ fixes }) => fixes[0])) };
}

it('verifies the fixes of a whole kustomization with one build', async () => {
  const files = {
    'kustomization.yaml': 'resources: [a.yaml]',
    'a.yaml': stream(...many(20, (index) => hostPid({ name: `w${index}` }))),
  };
  const { runs, fixes } = await planned(files);
  expect([runs, [...fixes].map(({ kind }) => kind)]).toEqual([1, many(20, () => 'edit')]);
});

it('splits a batch only where it fails, and adds each patch as one of its own', async () => {
  const container =
    'securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }';
  const files = {
    'base/kustomization.yaml': 'resources: [w.yaml]',
    'base/w.yaml': stream(...many(8, (index) => deployment({ name: `w${index}`, container }))),
    'k/kustomization.yaml': 'namespace: k\nresources: [../base, own.yaml]\n',
    'k/own.yaml': deployment({ name: 'own', container }),
    'o/kustomization.yaml': 'namespace: o\nresources: [../base]\n',
    '.podgate.yaml':
      'clusters:\n  - { name: k, level: restricted, paths: [k] }\n  - { name: o, cluster: openshift@4.10, paths: [o] }',
  };
  // Both overlays for each of two edits of the base, then one for the patches.
  expect((await planned(files)).runs).toBe(5);
  const { changes, result } = await fixed(files);
  expect([Object.keys(changes).sort(), result]).toEqual([['k/kustomization.yaml', 'k/own.yaml'], 'passed']);
});

it('gives variants with the same pods one fix', async () => {
  const files = {
    ...app(
      'replicas: 1\nsecurityContext: {}',
      '',
      'securityContext: {{ toJson .Values.securityContext }}\nargs: ["{{ .Values.replicas }}"]',
    ),
    ...Object.fromEntries(many(4, (index) => [`app/ci/${index}-values.yaml`, `replicas: ${index + 2}\n`])),
    'app/ci/own-values.yaml': 'securityContext: { runAsUser: 5 }\n',
  };
  const { findings, fixes } = await planned(files, RESTRICTED);
  expect([findings.length, fixes.size]).toEqual([24, 1]);
});

it("removes the pod's user too, where a container's hid it", async () => {
  const files = {
    'a.yaml': deployment({ pod: 'securityContext: { runAsUser: 5 }', container: 'securityContext: { runAsUser: 6 }' }),
  };
  expect((await fixed(files, { ...OPENSHIFT, all: true })).result).toBe('passed');
});

it('makes no edit for switching OpenShift off again, so a second run changes nothing', async () => {
  const ids =
    'securityContext:\n  runAsNonRoot: true\n  {{- if not .Values.openshift }}\n  runAsUser: {{ .Values.uid }}\n  {{- end }}';
  const { changes } = await fixed(app('openshift: false\nuid: 5', ids), { ...OPENSHIFT, all: true });
  expect(Object.keys(changes).sort()).toEqual(['.podgate.yaml', 'app/values-openshift.yaml']);
  expect(changes['app/values-openshift.yaml'].slice(1)).toEqual(['+openshift: true']);
});
