import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { chart, deployment, hostPid, namespace, rulesOf, scanFiles, verdicts } from '../support/objects.ts';
import { commit, git, repository, write } from '../support/repo.ts';

const codes = ({ unchecked }) => unchecked.map(({ file, code }) => `${file} ${code}`);

describe('a PATH that the user names', () => {
  it('is read although it is ignored, or has another extension', async () => {
    const cwd = repository({ '.gitignore': 'out\n', manifest: hostPid({ name: 'bare' }), 'notes.txt': 'a: [' });
    write(cwd, { 'out/all.yaml': hostPid() });
    expect(verdicts(await scan({ cwd }))).toEqual([]);
    for (const path of ['out', 'out/all.yaml'])
      expect(verdicts(await scan({ cwd, paths: [path] }))).toEqual(['out/all.yaml web refused']);
    expect(verdicts(await scan({ cwd, paths: ['manifest'] }))).toEqual(['manifest bare refused']);
    expect(codes(await scan({ cwd, paths: ['notes.txt'] }))).toEqual(['notes.txt invalid']);
  });

  it('follows its links, and is unchecked where one leaves the repository', async () => {
    const cwd = repository({ 'real/web.yaml': hostPid(), 'site/README': '' });
    symlinkSync('../real', join(cwd, 'site/apps'));
    symlinkSync('..', join(cwd, 'away'));
    expect(verdicts(await scan({ cwd, paths: ['site'] }))).toEqual(['real/web.yaml web refused']);
    expect((await scan({ cwd, paths: ['away'] })).summary.result).toBe('unchecked');
  });
});

describe('content that is not there', () => {
  it.each([
    ['version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n', 'lfs-pointer'],
    ['\0GITCRYPT\0\x01\x02', 'encrypted'],
    ['$ANSIBLE_VAULT;1.1;AES256\n3333\n', 'encrypted'],
    [
      'apiVersion: ENC[AES256_GCM,data:a]\nkind: ENC[AES256_GCM,data:b]\nmetadata: {}\nspec: {}\nsops: {}\n',
      'encrypted',
    ],
    [`${deployment({ pod: 'hostPID: ENC[AES256_GCM,data:a,type:bool]' })}sops: { version: 3.9.0 }\n`, 'encrypted'],
    [hostPid().replace('apps/v1', '$API'), 'untyped'],
    [hostPid().replace('apps/v1', 'v1'), 'untyped'],
    [hostPid().replace('Deployment', 'DEPLOYMENT'), 'untyped'],
    [hostPid().replace('Deployment', 'Deploymnet'), 'untyped'],
    [hostPid().replace('kind:', 'Kind:'), 'untyped'],
    [hostPid().replace('Deployment', '{{ kind }}'), 'invalid'],
  ])('is unchecked: %j', async (text, code) => {
    expect(codes(await scanFiles({ 'a.yaml': text }))).toEqual([`a.yaml ${code}`]);
  });

  it('is unchecked when a chart prints it, too', async () => {
    const report = await scanFiles(chart('app', { template: hostPid().replace('Deployment', 'deployment') }));
    expect(codes(report)).toEqual(['app/templates/app.yaml untyped']);
  });

  it('comes from git in a sparse checkout', async () => {
    const cwd = repository({ 'cluster/ns.yaml': namespace('default', 'restricted'), 'apps/web.yaml': deployment() });
    git(cwd, 'sparse-checkout', 'set', 'apps');
    expect(verdicts(await scan({ cwd, paths: ['apps'] }))).toEqual(['apps/web.yaml web refused']);
  });

  it("is a submodule's, whose commits are compared", async () => {
    const cwd = repository({ 'README.md': '' });
    git(
      cwd,
      '-c',
      'protocol.file.allow=always',
      'submodule',
      'add',
      '-q',
      repository({ 'web.yaml': deployment() }),
      'lib',
    );
    commit(cwd, {});
    commit(join(cwd, 'lib'), { 'web.yaml': hostPid() });
    commit(cwd, {});
    const result = async (base) => (await scan({ cwd, base })).summary.result;
    expect([await result('HEAD~1'), await result('HEAD')]).toEqual(['failed', 'passed']);
    git(cwd, 'submodule', 'deinit', '-f', 'lib');
    expect([await result('HEAD~1'), await result('HEAD')]).toEqual(['unchecked', 'passed']);
    expect(codes(await scan({ cwd }))).toEqual(['lib submodule']);
  });
});

describe('an overlay stands for its base', () => {
  const base = { 'base/web.yaml': hostPid(), 'base/kustomization.yaml': 'resources: [web.yaml]' };

  it.each([
    ['needs the network', 'resources: [https://example.com/a.yaml, ../base]'],
    ['needs it after the base', 'resources: [../base, https://example.com/a.yaml]'],
    ['does not build', 'resources: [../base, ../base]'],
  ])('unless it %s', async (_, text) => {
    const { workloads, summary } = await scanFiles({ ...base, 'prod/kustomization.yaml': `namespace: shop\n${text}` });
    expect(workloads).toMatchObject([{ unit: 'base', namespace: 'shop', admitted: false }]);
    expect(summary.unchecked).toBe(1);
  });

  it('unless it is excluded', async () => {
    const files = {
      ...base,
      'loose.yaml': hostPid({ name: 'loose' }),
      'e2e/kustomization.yaml': 'resources: [../base, ../loose.yaml]',
    };
    expect(verdicts(await scanFiles(files, { exclude: ['e2e'] }))).toEqual([
      'base web refused',
      'loose.yaml loose refused',
    ]);
  });
});

it('reads a document after a byte order mark, and fixes it', async () => {
  const { findings } = await scanFiles(
    { 'a.yaml': `${deployment({ name: 'a' })}---\n\ufeff${hostPid()}` },
    { fixes: true },
  );
  expect(findings).toMatchObject([{ line: 27, fixes: [{ replacements: [{ line: 27 }] }, {}] }]);
});

it('takes a test hook for one only in a chart', async () => {
  const hooked = hostPid().replace('name: web', 'name: web\n  annotations: { helm.sh/hook: test }');
  const { findings } = await scanFiles({ ...chart('app', { template: hooked }), 'plain.yaml': hooked });
  expect(findings.map(({ unit, severity }) => `${unit} ${severity}`)).toEqual(['plain.yaml error', 'app warning']);
});

it("sets a test's assertions aside, and nothing that is only named like one", async () => {
  const report = await scanFiles({
    'tests/kuttl/01-assert.yaml': hostPid(),
    'suite/chainsaw-test.yaml': 'spec:\n  steps:\n    - try:\n        - assert:\n            file: ready.yaml\n',
    'suite/ready.yaml': hostPid(),
    'deploy/error-pages.yaml': hostPid(),
  });
  expect(verdicts(report)).toEqual(['deploy/error-pages.yaml web refused']);
  expect(report.skipped.map(({ code }) => code)).toEqual(['test-assertion', 'test-assertion']);
  expect(rulesOf(report)).toEqual(['psa/hostNamespaces']);
});
