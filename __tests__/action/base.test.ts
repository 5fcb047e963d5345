import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, folder, git, repository } from '../support/repo.ts';
import { startGitHub } from './support/github.ts';
import { checkout, namespace, pod, pullRequest, runAction } from './support/runner.ts';

const OLD = { 'old.yaml': pod('old', true) };
const NEW = { 'new.yaml': pod('new', true) };
const annotated = ({ errors }) => errors.map(({ file }) => file);

async function twoCommits() {
  const hub = await startGitHub(repository(OLD));
  return { hub, before: git(hub.origin, 'rev-parse', 'HEAD'), sha: commit(hub.origin, NEW) };
}

test.each([true, false])("the base is the merge's first parent (credentials persisted: %s)", async (persist) => {
  const { hub, event } = await pullRequest(OLD, NEW, { meanwhile: { 'theirs.yaml': pod('theirs', true) } });
  const run = await runAction(hub, event, {}, checkout(hub, event.sha, { persist }));
  expect(run.report().base.commit).toBe(git(hub.origin, 'rev-parse', 'main'));
  expect(annotated(run)).toEqual(['new.yaml']);
  expect(hub.comments[0].body).toMatch(/1 thing to fix;.*From before this change: 2 things to fix/s);
});

test("annotations and links use the head's lines", async () => {
  const meanwhile = { 'web.yaml': `# one\n# two\n# three\n${pod('web')}` };
  const { hub, event } = await pullRequest({ 'web.yaml': pod('web') }, { 'web.yaml': pod('web', true) }, { meanwhile });
  const run = await runAction(hub, event);
  expect(run.report().findings).toMatchObject([{ line: 10 }]);
  expect(run.errors).toMatchObject([{ line: '7' }]);
  expect(hub.comments[0].body).toContain(`/blob/${event.head}/web.yaml#L7)`);
});

test('a checkout of the head is not blamed for a fix that it has not merged', async () => {
  const { hub, event } = await pullRequest(OLD, NEW, { meanwhile: { 'old.yaml': pod('old') } });
  event.payload.pull_request.base.sha = git(hub.origin, 'rev-parse', 'main');
  const run = await runAction(hub, event, {}, checkout(hub, event.head));
  expect(run.report().base.commit).toBe(hub.firstCommit);
  expect(annotated(run)).toEqual(['new.yaml']);
});

test('a merge group and a push name their own base, and get no comment', async () => {
  const { hub, before, sha } = await twoCommits();
  for (const [name, payload] of Object.entries({
    merge_group: { merge_group: { base_sha: before } },
    push: { before },
  })) {
    expect(annotated(await runAction(hub, { name, sha, payload }))).toEqual(['new.yaml']);
  }
  expect(hub.calls).toEqual([]);
});

test.each([
  ['0'.repeat(40), 'this push creates the branch'],
  ['f'.repeat(40), 'it could not be fetched'],
])('a push from %s scans everything and says so', async (before, reason) => {
  const { hub, sha } = await twoCommits();
  const run = await runAction(hub, { name: 'push', sha, payload: { before } });
  expect(annotated(run)).toEqual(['new.yaml', 'old.yaml']);
  for (const text of [run.log, run.summary]) expect(text).toContain(`No base to compare with, since ${reason}`);
});

test('without git, everything is scanned', async () => {
  const { hub, event } = await pullRequest(OLD, NEW);
  const workspace = checkout(hub, event.sha);
  rmSync(join(workspace, '.git'), { recursive: true });
  expect(annotated(await runAction(hub, event, {}, workspace))).toEqual(['new.yaml', 'old.yaml']);
  expect(hub.comments[0].body).toContain('not a git checkout');
});

test('a named base is fetched, and a full clone stays full', async () => {
  const { hub, event } = await pullRequest(OLD, NEW);
  const workspace = checkout(hub, event.sha, { depth: [] });
  expect(annotated(await runAction(hub, event, { base: 'origin/main' }, workspace))).toEqual(['new.yaml']);
  expect(git(workspace, 'rev-parse', '--is-shallow-repository')).toBe('false');
  expect(annotated(await runAction(hub, event, { base: 'none' }, workspace))).toEqual(['new.yaml', 'old.yaml']);
});

test("pull_request_target refuses the default branch's checkout", async () => {
  const { hub, event } = await pullRequest({ 'web.yaml': pod('web') }, NEW);
  const target = { ...event, name: 'pull_request_target', sha: hub.firstCommit };
  const run = await runAction(hub, target);
  expect(run).toMatchObject({ exit: 2, errors: [{ message: expect.stringContaining('is not pull request 7') }] });
  expect(annotated(await runAction(hub, target, {}, checkout(hub, event.head)))).toEqual(['new.yaml']);
});

test.each(['its first push', 'a later push'])(
  'a branch is compared with where it left the default one, on %s',
  async (which) => {
    const hub = await startGitHub(repository(OLD));
    const forkPoint = git(hub.origin, 'rev-parse', 'HEAD');
    git(hub.origin, 'checkout', '-qb', 'topic');
    const broken = commit(hub.origin, NEW);
    const sha = commit(hub.origin, { 'README.md': 'later' });
    const before = which === 'a later push' ? broken : '0'.repeat(40);
    const payload = { before, ref: 'refs/heads/topic', repository: { default_branch: 'main' } };
    const run = await runAction(hub, { name: 'push', sha, payload });
    expect([run.report().base.commit, annotated(run)]).toEqual([forkPoint, ['new.yaml']]);
  },
);

test('a sparse, partial clone without credentials is completed with the token', async () => {
  const base = { 'cluster/ns.yaml': namespace('restricted'), 'apps/web.yaml': '# nothing yet\n' };
  const { hub, event } = await pullRequest(base, { 'apps/web.yaml': pod('web') });
  git(hub.origin, 'config', 'uploadpack.allowFilter', 'true');
  const workspace = folder();
  git(workspace, 'init', '-q');
  git(workspace, 'remote', 'add', 'origin', `file://${hub.origin}`);
  git(workspace, 'fetch', '-q', '--depth=1', '--filter=blob:none', 'origin', event.sha);
  git(workspace, 'sparse-checkout', 'set', 'apps');
  git(workspace, 'checkout', '-q', event.sha);
  git(workspace, 'remote', 'set-url', 'origin', `${hub.url}/acme/shop`);
  const { summary, workloads } = (await runAction(hub, event, {}, workspace)).report();
  expect(summary).toMatchObject({ result: 'failed', unchecked: 0 });
  expect(workloads[0].psa.level).toBe('restricted:latest');
});
