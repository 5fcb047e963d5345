import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { binding, chart, deployment, hostPid, namespace } from '../support/objects.ts';
import { commit, folder, git, podgate, repository, write } from '../support/repo.ts';

const REMOTE = 'name: db, repo: "https://charts.example.com", version: 1.0.0';
const resultOf = async (base, change, options) =>
  (await scan({ cwd: repository(base, change), base: 'HEAD~1', fixes: false, ...options })).summary.result;

describe('a unit that the base could not check either', () => {
  const listing = (file) =>
    `namespace: data\nhelmCharts:\n  - { ${REMOTE}, valuesFile: ${file} }\n  - { ${REMOTE}, valuesFile: late.yaml }\n`;
  const BASE = {
    'db/kustomization.yaml': listing('values.yaml'),
    'db/values.yaml': 'a: 1\nb: 2\n',
    'db/late.yaml': 'c: 3\n',
    ...chart('app', {
      metadata:
        'dependencies:\n  - { name: db, version: 1.0.0, repository: "https://charts.example.com" }\n  - { name: lib, version: 1.0.0, repository: "file://../lib" }\n',
    }),
    ...chart('lib'),
    'ns.yaml': namespace('data', 'privileged'),
    'other.yaml': namespace('other', 'privileged'),
  };
  const moved = Object.entries(BASE)
    .filter(([file]) => file.startsWith('db/'))
    .flatMap(([file, text]) => [
      [file, null],
      [`data/${file}`, text],
    ]);

  it.each([
    ['a comment and the order of keys', { 'db/values.yaml': '# sizes\nb: 2\na: 1 # GiB\n' }],
    ['a moved folder', Object.fromEntries(moved)],
    [
      'a renamed file',
      { 'db/values.yaml': null, 'db/prod.yaml': 'a: 1\nb: 2\n', 'db/kustomization.yaml': listing('prod.yaml') },
    ],
    ["a chart's README", { 'app/README.md': 'How to install.' }],
    ['a tighter label elsewhere', { 'other.yaml': namespace('other', 'restricted') }],
  ])('is as before after %s', async (_, change) => {
    expect(await resultOf(BASE, change)).toBe('passed');
  });

  it.each([
    ['a value', { 'db/values.yaml': 'a: 1\nb: 3\n' }],
    ['a file that it failed before reading', { 'db/late.yaml': 'c: 4\n' }],
    ['two files that swap their contents', { 'db/values.yaml': 'c: 3\n', 'db/late.yaml': 'a: 1\nb: 2\n' }],
    ['a local dependency after the missing one', { 'lib/values.yaml': 'hostPID: false\nmore: 1\n' }],
    ['a copy', Object.fromEntries(moved.filter(([, text]) => text))],
    ['a tighter label on its namespace', { 'ns.yaml': namespace('data', 'baseline') }],
    ['a deleted Namespace', { 'ns.yaml': null }],
  ])('is new after %s', async (_, change) => {
    expect(await resultOf(BASE, change)).toBe('unchecked');
  });

  it('is new after a grant of its namespace goes', async () => {
    const granted = { ...BASE, 'grant.yaml': binding('system:openshift:scc:anyuid', 'data') };
    expect(await resultOf(granted, { 'grant.yaml': null }, { clusters: ['openshift@4.16'] })).toBe('unchecked');
  });

  it('is new when the runner is at fault', async () => {
    const cwd = repository(chart('app'), { 'README.md': '' });
    const { exit } = await podgate(cwd, ['scan', '--base', 'HEAD~1', '--no-cache'], {
      env: { TMPDIR: join(cwd, 'none') },
    });
    expect(exit).toBe(2);
  });
});

describe('the base is its commit', () => {
  it('without ignored files, or edits that git was told to overlook', async () => {
    const cwd = repository({
      '.gitignore': 'local.yaml',
      'web.yaml': deployment(),
      'k/kustomization.yaml': 'resources: [local.yaml]',
    });
    git(cwd, 'update-index', '--assume-unchanged', 'web.yaml');
    write(cwd, { 'web.yaml': hostPid(), 'k/local.yaml': hostPid({ name: 'local' }) });
    const { summary, notes } = await scan({ cwd, base: 'HEAD' });
    expect(summary).toMatchObject({ errors: 2, existing: 0 });
    expect(notes).toEqual([expect.stringMatching(/^At the base, k could not be checked/)]);
  });

  it('with its run bits', async () => {
    const cwd = repository({ 'make.sh': `#!/bin/sh\ncat <<END\n${hostPid()}END\n` });
    chmodSync(join(cwd, 'make.sh'), 0o755);
    commit(cwd, {});
    expect((await scan({ cwd, base: 'HEAD', generators: ['web=./make.sh'] })).summary).toMatchObject({
      result: 'passed',
      existing: 1,
    });
  });

  it('with a built dependency only if it asks for that version', async () => {
    const asking = (version) =>
      chart('app', {
        template: '',
        metadata: `dependencies: [{ name: db, version: ${version}, repository: "https://charts.example.com" }]`,
      });
    const cwd = repository(asking('0.9.0'), asking('1.0.0'), { 'README.md': '' });
    execFileSync('helm', ['package', 'db', '-d', join(cwd, 'app/charts')], {
      cwd: folder(chart('db', { values: 'hostPID: true' })),
    });
    const result = async (base) => (await scan({ cwd, base })).summary.result;
    expect([await result('HEAD~2'), await result('HEAD~1')]).toEqual(['failed', 'passed']);
  });
});

describe('a finding', () => {
  it('is new where it moves between units that both revisions have', async () => {
    expect(
      await resultOf(
        { 'dev.yaml': hostPid(), 'prod.yaml': deployment() },
        { 'dev.yaml': deployment(), 'prod.yaml': hostPid() },
      ),
    ).toBe('failed');
  });

  it.each([
    ['migrate-1-2-0', 'migrate-1-3-0', 'passed'],
    ['migrate-9f86d08', 'migrate-c3ab8ff', 'passed'],
    ['migrate-1', 'backup-1', 'failed'],
  ])('of a Job renamed from %s to %s has %s', async (before, after, result) => {
    const job = (name) => ({
      'job.yaml': hostPid({ name }).replace('apps/v1', 'batch/v1').replace('Deployment', 'Job'),
    });
    expect(await resultOf(job(before), job(after))).toBe(result);
  });
});
