import { describe, expect, it } from 'vitest';
import {
  application,
  chart,
  compared,
  configMap,
  deployment,
  fluxKustomization,
  fromRepository,
  helmRelease,
  source,
  URL_HERE,
} from './support.ts';

describe('against a base', () => {
  const release = (version) =>
    helmRelease({ ...fromRepository(version), valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] });
  const oci = (tag) => source('OCIRepository', 'agent', { url: 'oci://registry.example.com/agent', ref: { tag } });
  const sources = [
    {
      repoURL: 'https://charts.example.com',
      chart: 'agent',
      targetRevision: '1.0.0',
      helm: { valueFiles: ['$values/prod.yaml'] },
    },
    { repoURL: URL_HERE, ref: 'values' },
  ];
  const remote = {
    'release.yaml': release('1.0.0'),
    'source.yaml': source('HelmRepository', 'charts', { url: 'https://charts.example.com' }),
    'values.yaml': configMap('values', { 'values.yaml': 'hostPID: false' }),
    'oci-release.yaml': helmRelease({ chartRef: { kind: 'OCIRepository', name: 'agent' } }, 'oci'),
    'oci.yaml': oci('1.0.0'),
    'app.yaml': application('agent', undefined, { sources }),
    'prod.yaml': { hostPID: false },
    'fleet.yaml': fluxKustomization('web', { path: './web' }),
    'web/kustomization.yaml': {
      resources: ['https://example.com/team/web.git//base?ref=v1.0.0'],
      patches: [{ path: 'pid.yaml' }],
    },
    'web/pid.yaml': deployment('web'),
  };

  it.each([
    ['another file', { 'api.yaml': deployment('api') }, []],
    ['a version', { 'release.yaml': release('1.1.0') }, ['release.yaml']],
    [
      'a repository',
      { 'source.yaml': source('HelmRepository', 'charts', { url: 'https://example.org' }) },
      ['release.yaml'],
    ],
    ['a tag', { 'oci.yaml': oci('1.1.0') }, ['oci-release.yaml']],
    [
      'a ConfigMap of values',
      { 'values.yaml': configMap('values', { 'values.yaml': 'hostPID: true' }) },
      ['release.yaml'],
    ],
    ['a $values file', { 'prod.yaml': { hostPID: true } }, ['app.yaml']],
    [
      'a patch over a remote base',
      { 'web/pid.yaml': deployment('web', { hostPID: true }) },
      ['web/kustomization.yaml'],
    ],
  ])('a change to %s fails only the unchecked releases that it touches', async (_, change, touched) => {
    const { report, result } = await compared(remote, change);
    expect(report.unchecked).toHaveLength(4);
    expect(report.unchecked.filter(({ status }) => status === 'new').map(({ file }) => file)).toEqual(touched);
    expect(result).toBe(touched.length > 0 ? 'unchecked' : 'passed');
  });

  it("tells a release's new violation from its old one", async () => {
    const found = await compared(
      { ...chart(), 'release.yaml': helmRelease({ values: { hostPID: true } }) },
      { 'release.yaml': helmRelease({ values: { add: ['SYS_ADMIN'], hostPID: true } }) },
    );
    expect(found.errors).toEqual(['release.yaml: - SYS_ADMIN']);
    expect(found.report.summary.existing).toBe(1);
  });
});
