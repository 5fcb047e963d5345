import { execFileSync } from 'node:child_process';
import { describe, expect, test, vi } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { explain } from '../../src/explain/explain.ts';
import { commandLine } from '../../src/report/command.ts';
import { formatMarkdown, headline } from '../../src/report/markdown/index.ts';
import { progressEvery } from '../../src/report/progress.ts';
import { formatText } from '../../src/report/text.ts';
import { chart, deployment, hostPid, namespace, scanFiles } from '../support/objects.ts';
import { folder, podgate, repository } from '../support/repo.ts';

const change = (...commits) => scan({ cwd: repository(...commits), base: 'HEAD~1', fixes: false });
const openPart = (report) => formatMarkdown(report).split('<details')[0];
const ROOT_IMAGE = deployment({ pod: 'securityContext: { runAsNonRoot: true }' }).replace(/image: .*/, 'image: nginx');
const SWITCHED = deployment({
  pod: 'restartPolicy: Always\n{{- if .Values.profiler }}\nhostPID: true\n{{- end }}',
});

describe("a refusal that a chart's defaults do not have", () => {
  const values = { ...chart('app'), 'app/values-live.yaml': 'hostPID: true\n' };
  test.each([
    [
      "1 workload would be refused, but only with a chart's optional settings",
      { ...chart('app', { template: SWITCHED }), '.podgate.yaml': 'features: error\n' },
    ],
    ["1 workload would be refused, but only with a chart's other values files", values],
    [
      "1 workload would be refused; 1 more, but only with a chart's other values files",
      { ...values, 'a.yaml': hostPid({ name: 'a' }) },
    ],
  ])('is summed up as "%s"', async (words, files) => {
    const report = await scanFiles(files);
    expect(formatText(report)).toContain(`Failed: ${words};`);
    expect(headline(report).replace(/^.*? to fix; /, '')).toBe(words);
  });
});

test('a search that reached everything is told only among the assumptions', async () => {
  const report = await scanFiles(chart('app', { template: SWITCHED }));
  const told = 'also tried the optional settings of the chart app';
  expect(report.notes).toEqual([`podgate ${told}.`]);
  expect([openPart(report), formatMarkdown(report)].map((page) => page.includes(told))).toEqual([false, true]);
});

test('releases of one chart in one namespace go by their values files', async () => {
  const release = (name) => `  - { path: app, namespace: shop, values: [${name}.yaml] }\n`;
  const text = formatText(
    await scanFiles({
      ...chart('app'),
      'dev.yaml': 'hostPID: true\n',
      'live.yaml': 'hostPID: false\n',
      '.podgate.yaml': `charts:\n${release('dev')}${release('live')}`,
    }),
  );
  expect(text).toContain('= Deployment/shop/web in app with dev.yaml\n');
  expect(text).toContain('Checked 1 workload (2, counting each environment)');
});

test('a renamed account is told once for all overlays, and what broke comes first', async () => {
  const account = (name) => ({ 'base/sa.yaml': `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${name}\n` });
  const overlay = (name) => ({ [`${name}/kustomization.yaml`]: `namespace: ${name}\nresources: [../base]\n` });
  const report = await change(
    {
      'base/kustomization.yaml': 'resources: [web.yaml, sa.yaml]\n',
      'base/web.yaml': deployment({ pod: 'serviceAccountName: database' }),
      ...account('database'),
      ...overlay('dev'),
      ...overlay('live'),
    },
    account('db'),
  );
  expect(openPart(report)).toMatch(/breaks .*\n`base\/web.yaml:\d+`: The pod names ServiceAccount "database"/);
  for (const page of [openPart(report), formatText(report)])
    expect(page.match(/account .{1,30}\/database/g)).toEqual([expect.stringContaining('each namespace')]);
});

describe('a tightened namespace', () => {
  const pods = Object.fromEntries([...'abcde'].map((name) => [`${name}.yaml`, hostPid({ name, namespace: 'shop' })]));
  const tighten = (files) =>
    change({ ...files, 'ns.yaml': namespace('shop', 'privileged') }, { 'ns.yaml': namespace('shop', 'baseline') });

  test('says what its fold counts', async () => {
    const twice = deployment({ name: 'a', namespace: 'shop', pod: 'hostPID: true\nhostIPC: true' });
    const page = formatMarkdown(await tighten({ ...pods, 'a.yaml': twice }));
    expect(page).toMatch(/breaks 5 workloads.*<summary>3 more of the 6 problems/s);
  });

  test('says once what all its workloads do wrong', async () => {
    expect(formatMarkdown(await tighten(pods)).match(/The pod sets hostPID/g)).toHaveLength(1);
  });
});

test('what is unchecked comes with a next step, and with the command that shows it', async () => {
  const page = openPart(await change({ 'a.yaml': deployment() }, { 'b.yaml': 'apiVersion: v1\nkind: Pod\nspec: [' }));
  expect(page).toMatch(/Not checked:.* Correct it\. If it is never deployed, list it under `exclude`/);
  expect(page).toContain('To see this locally');
});

describe('the command that repeats a scan', () => {
  test('gives the shell each word as it is, and a path never as a flag', () => {
    const exclude = ["it's $HOME", '*', '--a b'];
    const line = commandLine('scan', 'abc', { options: { paths: ['-p'], exclude, fetch: true, images: false } });
    const words = execFileSync('sh', ['-c', `podgate() { printf '%s|' "$@"; }; ${line}`], { cwd: folder({ a: '' }) });
    expect(`${words}`).toBe("scan|./-p|--base|abc|--exclude|it's $HOME|--exclude|*|--exclude=--a b|--fetch|");
  });

  test('withholds what may be secret', () => {
    const options = { set: ['a.on=true,b=null', 'on=true,password=hunter2'], generators: ['app=make TOKEN=hunter2'] };
    expect(commandLine('audit', undefined, { options })).toBe(
      'podgate audit --set a.on=true,b=null --set on=... --generator app=...',
    );
  });

  test('is whole in a fold when it is long', async () => {
    const report = await change({ 'a.yaml': deployment() }, { 'a.yaml': hostPid() });
    const config = 'x'.repeat(400);
    expect(formatMarkdown(report, { invocation: { options: { config } } })).toContain(`--config ${config}\n\`\`\``);
  });
});

test('progress moves while its count stands still', () => {
  vi.useFakeTimers();
  const said: string[] = [];
  const tell = progressEvery(5000, (line) => said.push(line));
  for (const done of [0, 0, 0, 0, 0, 79]) {
    vi.advanceTimersByTime(3000);
    tell({ stage: 'fixing', done, total: 79 });
  }
  vi.useRealTimers();
  expect(said).toEqual([
    'Verifying fixes: 0 of 79 done, at step 2 (6 s)',
    'Verifying fixes: 0 of 79 done, at step 4 (12 s)',
    'Verifying fixes: 79 of 79 (18 s)',
  ]);
});

test('list heads each file as its last line counts it', async () => {
  const { stdout } = await podgate(folder({ ...chart('app'), 'other.yaml': 'a: 1\n' }), ['list']);
  expect(stdout).toMatch(
    /Read to render those \(2\)\n {2}app\/templates\/app.yaml.*Set aside \(1\)\n {2}other.yaml.*1 judged, 1 set aside, 2 read/s,
  );
});

test.each([
  [
    { failOn: 'warning' },
    { 'a.yaml': ROOT_IMAGE },
    'Failed, since --fail-on is warning: every workload would be admitted',
  ],
  [{ unchecked: 'warning' }, { 'a.yaml': 'kind: Pod\nspec: [' }, 'Passed, with warnings: 1 item'],
])('the closing line says when the setting %j decides the result', async (options, files, words) => {
  expect(formatText(await scanFiles(files, options))).toContain(words);
});

test('explain does not leave it at "admitted" when a container would not start', async () => {
  const { text } = await explain({ name: 'Deployment/web' }, { cwd: folder({ 'a.yaml': ROOT_IMAGE }) });
  expect(text).toMatch(/Starting\n.*runs as root.*Admitted: .* But a container may not start\./s);
});
