import { expect, test } from 'vitest';
import { changesSince, openItems, readState, stateLine } from '../../src/action/tracking.ts';
import { finding, report } from '../report/samples.ts';
import { commit, repository } from '../support/repo.ts';
import { startGitHub } from './support/github.ts';
import { checkout, pod, pullRequest, runAction } from './support/runner.ts';

const audit = (hub, files, inputs) => runAction(hub, { name: 'schedule', sha: commit(hub.origin, files) }, inputs);

test('one issue is opened, updated, closed and reopened', async () => {
  const hub = await startGitHub(repository(), { faults: [{ call: /^POST \/issues$/, status: 502, applied: true }] });
  expect((await audit(hub, { 'a.yaml': pod('a') })).exit).toBe(0);
  expect(hub.issues).toEqual([]);

  expect(await audit(hub, { 'a.yaml': pod('a', true) })).toMatchObject({ exit: 1, warnings: [] });
  expect(hub.issues).toMatchObject([
    { state: 'open', title: 'podgate audit: 1 thing to fix; 1 workload would be refused' },
  ]);
  const [issue] = hub.issues;
  expect(issue.body).toContain('| `shop` | baseline (assumed) | **1**&nbsp;of&nbsp;1 | – | ❌ Fix `Pod/a` |');
  hub.issues.push({ ...issue, number: 500, user: { login: 'visitor', type: 'User' } });

  await audit(hub, { 'a.yaml': null, 'moved.yaml': `# moved\n${pod('a', true)}` });
  expect(issue.body).toContain('nothing changed');
  expect(hub.comments).toEqual([]);

  await audit(hub, { 'moved.yaml': pod('a'), 'b.yaml': pod('b', true) });
  for (const { body } of [issue, hub.comments[0]])
    expect(body).toMatch(/1 new, 1 resolved.*New:.*Pod\/shop\/b.*Resolved:.*Pod\/shop\/a/s);

  await audit(hub, { 'b.yaml': pod('b') });
  expect(issue).toMatchObject({ state: 'closed', body: expect.stringContaining('## ✅') });

  await audit(hub, { 'b.yaml': pod('b', true) });
  expect(hub.issues).toMatchObject([
    { state: 'open', body: expect.stringContaining('1 new, 0 resolved') },
    { number: 500 },
  ]);
  expect(hub.comments).toHaveLength(3);
});

test('a waiver near expiry opens the issue though the gate passes', async () => {
  const expires = new Date(Date.now() + 10 * 86_400_000).toISOString().slice(0, 10);
  const config = `waivers:\n  - { rule: psa/hostNamespaces, reason: Serves node DNS., expires: ${expires} }\n`;
  const hub = await startGitHub(repository());
  expect(await audit(hub, { '.podgate.yaml': config, 'a.yaml': pod('a', true) })).toMatchObject({
    exit: 0,
    errors: [],
  });
  expect(hub.issues).toMatchObject([
    { title: expect.stringContaining('1 waiver'), body: expect.stringContaining('Waivers near expiry') },
  ]);
});

test("another repository's audit has its links and issue there", async () => {
  const hub = await startGitHub(repository());
  const sha = commit(hub.origin, { 'a.yaml': pod('a', true) });
  const env = { GITHUB_REPOSITORY: 'acme/audits' };
  const run = await runAction(
    hub,
    { name: 'schedule', sha: 'f'.repeat(40) },
    { repository: 'acme/shop' },
    checkout(hub, sha),
    env,
  );
  expect(hub.issues[0].body).toContain(`/acme/shop/blob/${sha}/a.yaml#L7`);
  expect(hub.issues[0].body).toContain('/acme/audits/actions/runs/42');
  expect(run.errors.map(({ file, message }) => [file, message.split(' ')[0]])).toEqual([[undefined, 'a.yaml:7:']]);
});

test('an audit of a pull request leaves the issue alone', async () => {
  const { hub, event } = await pullRequest({}, { 'a.yaml': pod('a', true) });
  await runAction(hub, event, { audit: 'true' });
  expect(hub.issues).toEqual([]);
  expect(hub.comments[0].body).toContain('| Namespace | Level |');
});

test.each([
  [10, { resolved: [{ label: '`psa/hostPorts` in `DaemonSet/ops/w0`' }], added: [{}] }],
  [2000, { resolved: [{ label: '' }], added: [{}] }],
  [9000, { totals: { before: 9000, now: 9000 } }],
])('what is remembered of %i items fits in the issue', (count, expected) => {
  const named = (index) => finding({ workload: { kind: 'DaemonSet', namespace: 'ops', name: `w${index}` } });
  const items = (from) =>
    openItems(report({ findings: Array.from({ length: count }, (_, index) => named(from + index)) }));
  const line = stateLine(items(0));
  expect(line.length).toBeLessThan(25_000);
  expect(changesSince(readState(`marker\r\n${line}`), items(1))).toMatchObject(expected);
});
