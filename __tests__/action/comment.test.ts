import { expect, test } from 'vitest';
import { classify } from '../../src/action/github/failure.ts';
import { BOT } from './support/github.ts';
import { pod, pullRequest, push, refusedPods, runAction } from './support/runner.ts';

const refusal = (state) => pullRequest({}, { 'web.yaml': pod('web', true) }, state);
const times = (hub, call) => hub.calls.filter((made) => call.test(made)).length;
const [LIST, CREATE] = [/^GET \/issues\/7\/comments/, /^POST \/issues\/7\/comments/];

test('a clean pull request gets no comment unless asked', async () => {
  const { hub, event } = await pullRequest({}, { 'web.yaml': pod('web') });
  expect((await runAction(hub, event)).exit).toBe(0);
  expect(hub.comments).toEqual([]);
  await runAction(hub, event, { comment: 'always' });
  expect(hub.comments).toMatchObject([{ body: expect.stringContaining('✅') }]);
});

test.each([BOT, { login: 'release-account', type: 'User' }])(
  "$login's comment is found past others and turned green",
  async (viewer) => {
    const { hub, event } = await refusal({ viewer });
    await runAction(hub, event);
    const [own] = hub.comments;
    const copy = { ...own, user: { login: 'github-actions', type: 'User' } };
    const quote = { ...own, body: `> ${own.body}` };
    hub.comments = [...Array(120).fill(copy), quote, own].map((comment, index) => ({ ...comment, id: index + 1 }));
    expect((await runAction(hub, push(hub, { 'web.yaml': pod('web') }))).exit).toBe(0);
    expect(hub.comments).toHaveLength(122);
    expect(hub.comments.filter(({ body }) => body.includes('## ✅'))).toMatchObject([{ id: 122 }]);
  },
);

test('each configuration has its own comment, and a run that cannot scan replaces it', async () => {
  const { hub, event } = await refusal();
  await runAction(hub, event);
  await runAction(hub, event, { level: 'restricted' });
  await runAction(hub, event, { level: 'restricted', 'comment-key': 'prod' });
  await runAction(hub, event, { level: 'strict', 'comment-key': 'prod' });
  expect(hub.comments.map(({ body }) => /## ❌ (.*)/.exec(body)[1])).toEqual([
    'podgate: 1 thing to fix; 1 workload would be refused',
    'podgate: 2 things to fix; 1 workload would be refused',
    'podgate (`prod`): nothing was checked',
  ]);
});

test("an earlier release's comment is updated, whether or not images and changed-only are set", async () => {
  const { hub, event } = await refusal();
  hub.comments = [
    {
      id: 1,
      user: BOT,
      issue: 7,
      body: '<!-- podgate:comment:34e28a9413014927 -->\n\n## ❌ podgate: 1 workload would be refused',
    },
  ];
  await runAction(hub, event, { images: 'false', 'changed-only': 'true' });
  expect(hub.comments).toMatchObject([{ id: 1, body: expect.stringContaining('1 thing to fix') }]);
});

test('thousands of findings fit the comment and the summary', async () => {
  const { hub, event } = await pullRequest({}, { 'a.yaml': refusedPods(700) });
  const run = await runAction(hub, event, { level: 'restricted', fixes: 'false' });
  expect(Number(run.outputs.errors)).toBeGreaterThan(3000);
  expect(hub.rejected).toEqual([]);
  expect(hub.comments[0].body).toMatch(/700 workloads would be refused.*more not shown._ See \[the job summary\]/s);
  expect(Buffer.byteLength(run.summary)).toBeLessThan(1024 * 1024);
});

test('a fork keeps its verdict, annotations and summary, with one line on permissions', async () => {
  const { hub, event } = await refusal({ writable: [] });
  event.payload.pull_request.head.repo = { full_name: 'fork/shop' };
  const run = await runAction(hub, event, { 'check-run': 'true' });
  expect(run).toMatchObject({
    exit: 1,
    errors: [{ file: 'web.yaml' }],
    summary: expect.stringContaining('Pod/shop/web'),
  });
  expect(run.warnings).toMatchObject([
    { message: expect.stringMatching(/"pull-requests: write" and "checks: write".*fork/) },
  ]);
  expect(times(hub, CREATE)).toBe(1);
});

test.each([
  [
    'rate limits',
    [
      { call: LIST, status: 429, headers: { 'retry-after': '0' } },
      { call: CREATE, status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' } },
    ],
  ],
  ['a 502 before the comment is made', [{ call: CREATE, status: 502 }]],
  ['a 502 after the comment is made', [{ call: CREATE, status: 502, applied: true }]],
  ['a timeout after the comment is made', [{ call: CREATE, hang: true, applied: true }]],
])('%s: exactly one comment', async (_, faults) => {
  const { hub, event } = await refusal({ faults });
  expect(await runAction(hub, event, { 'api-timeout': '2' })).toMatchObject({ exit: 1, warnings: [] });
  expect(faults.map(({ times }) => times)).toEqual(faults.map(() => 0));
  expect(hub.comments).toHaveLength(1);
});

test('a list that breaks off is not taken for an empty one', async () => {
  const { hub, event } = await refusal();
  await runAction(hub, event);
  hub.faults.push({ call: LIST, cut: true }, { call: /graphql/, status: 503 });
  expect((await runAction(hub, event)).warnings).toEqual([]);
  expect(hub.comments).toHaveLength(1);
});

test.each([
  [{ status: 500 }, 4],
  [{ status: 422, message: 'Validation Failed' }, 1],
  [{ status: 403, message: 'Unable to create comment because issue is locked' }, 1],
  [{ status: 429, headers: { 'retry-after': '3600' } }, 1],
])('%o is tried %i times, and a pass stays a pass', async (fault, tries) => {
  const { hub, event } = await pullRequest(
    {},
    { 'web.yaml': pod('web') },
    { faults: [{ ...fault, call: CREATE, times: 99 }] },
  );
  const run = await runAction(hub, event, { comment: 'always' });
  expect(run).toMatchObject({
    exit: 0,
    warnings: [{ message: expect.stringContaining(`the comment: ${fault.status}`) }],
  });
  expect(times(hub, CREATE)).toBe(tries);
});

test("a personal token's comment is still found when GraphQL answers a rate limit with status 200", async () => {
  const { hub, event } = await refusal({ viewer: { login: 'release-bot', type: 'User' } });
  await runAction(hub, event);
  hub.faults.push({ call: /graphql/, headers: { 'retry-after': '0' }, body: { errors: [{ type: 'RATE_LIMITED' }] } });
  await runAction(hub, event);
  expect([hub.faults[0].times, hub.comments.length]).toEqual([0, 1]);
});

test('a rate limit waits as long as it asks, else a minute', () => {
  const limit = (headers) =>
    classify(Object.assign(new Error('secondary rate limit'), { status: 403, response: { headers } }), 10_000);
  expect(limit({ 'retry-after': '7' }).seconds).toBe(7);
  expect(limit({ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '25' }).seconds).toBe(15);
  expect(limit({})).toMatchObject({ kind: 'rate-limit', seconds: 60 });
});

test('a check run carries every annotation once, on the head, through uncertain failures', async () => {
  const faults = [/^POST \/check-runs/, /^PATCH \/check-runs/].flatMap((call) => [
    { call, status: 500 },
    { call, status: 502, applied: true },
  ]);
  const { hub, event } = await pullRequest({}, { 'a.yaml': refusedPods(120) }, { faults });
  const run = await runAction(hub, event, { 'check-run': 'true', fixes: 'false' });
  expect(run).toMatchObject({ exit: 1, errors: [], warnings: [] });
  expect(hub.checkRuns).toMatchObject([{ head_sha: event.head, conclusion: 'failure' }]);
  expect(hub.checkRuns[0].annotations.map((one) => one.start_line)).toEqual(
    Array.from({ length: 120 }, (_, index) => 7 + index * 11),
  );
});

test("the command to run locally has the workflow's inputs", async () => {
  const { hub, event } = await pullRequest({}, { 'deploy/apps/web.yaml': pod('web', true) });
  await runAction(hub, event, { 'working-directory': 'deploy', path: 'apps', cluster: 'eks@1.33', level: 'baseline' });
  expect(hub.comments[0].body).toMatch(
    /`cd deploy && podgate scan apps --base \w{7} --cluster eks@1.33 --level baseline`/,
  );
});
