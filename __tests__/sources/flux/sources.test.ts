import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { unpack } from '../../../src/tree/archive.ts';
import { Blob } from '../../../src/tree/blob.ts';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import {
  asText,
  chart,
  deployment,
  fluxKustomization,
  helmRelease,
  namespace,
  object,
  renderedBy,
  scanned,
  source,
  URL_HERE,
} from '../gitops/support.ts';

const inOps = ({ workloads }) => workloads.filter((one) => one.startsWith('ops/'));
const sync = (spec) => fluxKustomization('apps', { path: './apps', targetNamespace: 'ops', ...spec });

describe.skipIf(!has('flux'))('ignore rules', () => {
  const paths = [
    'apps/a.yaml',
    'apps/web/b.yaml',
    'apps/web/debug.yaml',
    'apps/web/deep/c.yaml',
    'apps/.github/d.yaml',
    'apps/old/e.yaml',
    'apps/cloudbuild.yaml',
  ];

  it.each([
    [['/*', '!/apps/web', 'debug.yaml']],
    [['old/', '!e.yaml', '/apps/*.yaml']],
    [['/apps/**/c.yaml', '*', '!b.yaml', '!deep/']],
  ])('leave what flux build artifact leaves: %j', async (rules) => {
    const objects = Object.fromEntries(paths.map((path, index) => [path, deployment(`n${index}`)]));
    const root = folder(
      asText({
        ...objects,
        'sync.yaml': [source('GitRepository', 'flux-system', { url: URL_HERE, ignore: rules.join('\n') }), sync({})],
      }),
    );
    const output = join(folder(), 'a.tgz');
    execFileSync('flux', ['build', 'artifact', `--path=${root}`, `--output=${output}`, `--ignore-paths=${rules}`], {
      stdio: 'pipe',
    });
    const kept = unpack(new Blob(readFileSync(output)), 'a')
      .files()
      .filter((path) => paths.includes(path));
    const ours = (await renderedBy(root))
      .filter(({ id }) => id.includes('/ops/'))
      .map(({ value }) => paths[value.metadata.name.slice(1)]);
    expect(kept.length).toBeGreaterThan(0);
    expect(ours.sort()).toEqual([...kept].sort());
  });
});

it('leaves out CI files only while the source has no rule, and says when a listed file is ignored', async () => {
  const files = { 'sync.yaml': sync({}), 'apps/cloudbuild.yaml': deployment('ci'), 'apps/a.yaml': deployment('a') };
  expect(inOps(await scanned(files))).toEqual(['ops/a']);
  expect(inOps(await scanned({ ...files, 'docs/.sourceignore': '*.md\n' }))).toEqual(['ops/a', 'ops/ci']);
  const listed = await scanned({
    ...files,
    'apps/.sourceignore': 'a.yaml\n',
    'apps/kustomization.yaml': { resources: ['a.yaml'] },
  });
  expect(listed.reasons).toMatch(/apps\/a.yaml is left out by Flux's ignore rules/);
});

it('skips what Flux does not apply, and the tests that filters leave out', async () => {
  const marked = (name, field, key, word) => ({
    ...deployment(name),
    metadata: { name, [field]: { [`kustomize.toolkit.fluxcd.io/${key}`]: word } },
  });
  const objects = [
    marked('a', 'labels', 'ssa', 'ignore'),
    marked('b', 'annotations', 'reconcile', 'Disabled'),
    marked('c', 'annotations', 'ssa', 'IfNotPresent'),
  ];
  expect((await scanned({ 'sync.yaml': sync({}), 'apps/all.yaml': objects })).workloads).toEqual(['ops/c']);
  const tests = ['x', 'w', 'z'].map((name) => ({
    ...deployment(name),
    metadata: { name, annotations: { 'helm.sh/hook': 'test' } },
  }));
  const judged = async (filters) =>
    (
      await scanned({
        ...chart(),
        'charts/agent/templates/tests.yaml': tests,
        'r.yaml': helmRelease({ test: { enable: true, filters } }),
      })
    ).workloads;
  expect(await judged([{ name: 'x', exclude: true }])).toEqual(['ops/agent', 'ops/w', 'ops/z']);
  expect(await judged([{ name: 'w' }])).toEqual(['ops/agent', 'ops/w']);
});

describe('an artifact', () => {
  const web = deployment('web', { hostPID: true });
  const pushed = (kind, path, spec = { url: 'oci://example.com/fleet' }) => [
    source(kind, 'fleet', spec),
    sync({ path, sourceRef: { kind, name: 'fleet' } }),
  ];

  it.each(['OCIRepository', 'Bucket'])('of a %s is taken to be the folder in which its path exists', async (kind) => {
    const found = await scanned({ 'k8s/clusters/a/sync.yaml': pushed(kind, './apps'), 'k8s/apps/web.yaml': web });
    expect(found).toMatchObject({ workloads: ['ops/web refused'], errors: ['k8s/apps/web.yaml: hostPID: true'] });
    expect(found.assumptions).toMatch(/is taken to hold the folder k8s/);
  });

  it('is not taken to be this repository for its root alone, unless mirrors says so', async () => {
    const files = { 'sync.yaml': pushed('OCIRepository', './'), 'apps/web.yaml': web };
    expect((await scanned(files)).report.unchecked).toMatchObject([{ code: 'needs-fetch' }]);
    expect(
      (await scanned({ ...files, '.podgate.yaml': { mirrors: ['oci://example.com/fleet//apps'] } })).workloads,
    ).toEqual(['ops/web refused']);
  });

  it("holds what a GitRepository includes, and lacks only another repository's part", async () => {
    const include = [
      { repository: { name: 'lib' }, fromPath: 'library/web', toPath: 'vendor/web' },
      { repository: { name: 'far' } },
    ];
    const found = await scanned({
      'sync.yaml': [
        source('GitRepository', 'flux-system', { url: URL_HERE, include }),
        source('GitRepository', 'lib', { url: URL_HERE }),
        source('GitRepository', 'far', { url: 'https://example.com/far.git' }),
        sync({}),
        fluxKustomization('far', { path: './far/deploy' }),
      ],
      'apps/kustomization.yaml': { resources: ['../vendor/web/web.yaml'] },
      'library/web/web.yaml': web,
    });
    expect(found).toMatchObject({ workloads: ['ops/web refused'], errors: ['library/web/web.yaml: hostPID: true'] });
    expect(found.report.unchecked).toMatchObject([{ code: 'needs-fetch', unit: 'Kustomization/flux-system/far' }]);
  });

  it('is copied together by an ArtifactGenerator as cp would', async () => {
    const copy = [
      { from: '@repo/a/**', to: '@artifact/apps/', exclude: ['debug.yaml'] },
      { from: '@repo/b/', to: '@artifact/apps/' },
      { from: '@repo/c.yaml', to: '@artifact/apps/one.yaml' },
    ];
    const generator = object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'g', 'flux-system', {
      spec: {
        sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }],
        artifacts: [{ name: 'made', copy }],
      },
    });
    const files = {
      'a/one.yaml': deployment('covered'),
      'a/debug.yaml': deployment('debug'),
      'b/b.yaml': deployment('b'),
      'c.yaml': deployment('c'),
    };
    expect(
      inOps(
        await scanned({
          ...files,
          'sync.yaml': [generator, sync({ sourceRef: { kind: 'ExternalArtifact', name: 'made' } })],
        }),
      ),
    ).toEqual(['ops/b', 'ops/c']);
  });
});

describe('a ResourceSet', () => {
  const operator = (kind, name, spec) => object('fluxcd.controlplane.io/v1', kind, name, 'flux-system', { spec });
  const templated = deployment(
    '<< inputs.name >>',
    { hostPID: '<< inputs.pid >>', hostname: '{{ kept }}' },
    '<< inputs.name >>',
  );

  it('makes its objects for each input, and the input is blamed', async () => {
    const provider = operator('ResourceSetInputProvider', 'more', {
      type: 'Static',
      defaultValues: { name: 'c', pid: false },
    });
    const spec = {
      inputs: [
        { name: 'a', pid: false },
        { name: 'b', pid: true },
      ],
      inputsFrom: [{ name: 'more' }],
      resources: [templated],
    };
    const found = await scanned({ 'set.yaml': [operator('ResourceSet', 'set', spec), provider] }, { fixes: true });
    expect(found).toMatchObject({ workloads: ['a/a', 'b/b refused', 'c/c'], errors: ['set.yaml: pid: true'] });
    expect(found.fixes[0].diff).toContain('pid: false');
  });

  it('runs resourcesTemplate and steps, permutes, and follows the releases', async () => {
    const resourcesTemplate = `<< range $name := inputs.set.names >>
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: << $name >>, namespace: ops}
spec:
  chart: {spec: {chart: ./charts/agent, sourceRef: {kind: GitRepository, name: here}}}
  values:
    hostPID: true
<< end >>
`;
    const steps = [
      { name: 'a', resources: [namespace('ops', 'baseline')] },
      { name: 'b', resourcesTemplate },
    ];
    const found = await scanned({
      ...chart(),
      'set.yaml': operator('ResourceSet', 'set', {
        inputStrategy: { name: 'Permute' },
        inputs: [{ names: ['x', 'z'] }],
        steps,
      }),
    });
    expect(found).toMatchObject({
      workloads: ['ops/x refused', 'ops/z refused'],
      errors: ['set.yaml: hostPID: true', 'set.yaml: hostPID: true'],
    });
  });

  it('is unchecked where a workload needs what a service gives', async () => {
    const set = (resources) => ({
      'set.yaml': operator('ResourceSet', 'set', { inputsFrom: [{ name: 'pulls' }], resources }),
    });
    expect((await scanned(set([templated]))).report.unchecked).toMatchObject([{ code: 'unknown-value' }]);
    expect((await scanned(set([object('v1', 'ServiceAccount', '<< inputs.id >>')]))).result).toBe('passed');
  });
});

it('follows a release once where many ways lead to it', async () => {
  const level = (depth) => ['a', 'b'].map((name) => fluxKustomization(name + depth, { path: `./levels/${depth}` }));
  const files = Object.fromEntries(
    Array.from({ length: 15 }, (_, depth) => [`levels/${depth}/next.yaml`, level(depth + 1)]),
  );
  let renders = 0;
  const found = await scanned(
    { ...files, 'levels/15/web.yaml': deployment('web') },
    { onProgress: ({ done }) => (renders = done) },
  );
  expect(found).toMatchObject({ workloads: ['default/web', 'default/web'], unchecked: [] });
  expect(renders).toBeLessThan(400);
});
