import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { deployment } from '../support/objects.ts';
import { folder, git, write } from '../support/repo.ts';
import { BASIC, TOKEN } from './support/github.ts';
import { checkout, namespace, pod, pullRequest, refusedPods, runAction } from './support/runner.ts';

const refusal = (state) => pullRequest({ 'web.yaml': pod('web') }, { 'web.yaml': pod('web', true) }, state);

test('a refused pod gets an annotation, a comment, a summary, outputs and exit 1', async () => {
  const { hub, event } = await refusal();
  const workspace = checkout(hub, event.sha);
  const run = await runAction(hub, event, {}, workspace);
  expect(run.exit).toBe(1);
  expect(run.outputs).toMatchObject({ result: 'failed', errors: '1', warnings: '0', unchecked: '0' });
  expect(run.errors).toMatchObject([{ file: 'web.yaml', line: '7', title: 'psa/hostNamespaces: Pod/shop/web' }]);
  expect(run.report().findings).toHaveLength(1);
  expect(run.log).toContain('web.yaml:7');
  expect(hub.comments).toHaveLength(1);
  for (const page of [hub.comments[0].body, run.summary]) {
    expect(page).toContain('❌ podgate: 1 thing to fix; 1 workload would be refused');
    expect(page).toContain(`[web.yaml:7](${hub.url}/acme/shop/blob/${event.head}/web.yaml#L7)`);
  }
  expect(git(workspace, 'status', '--porcelain')).toBe('');
});

test('an input overrides the configuration file only when it is given', async () => {
  const { hub, event } = await pullRequest({ '.podgate.yaml': 'level: restricted\n' }, { 'web.yaml': pod('web') });
  expect((await runAction(hub, event, { level: '', fetch: '' })).exit).toBe(1);
  expect((await runAction(hub, event, { level: 'baseline' })).exit).toBe(0);
});

test('action.yml declares the inputs that are read, with no default but the token', () => {
  const { inputs } = parse(readFileSync('action.yml', 'utf8'));
  const read = readFileSync('src/action/inputs.ts', 'utf8').match(
    /(?<=\b(?:text|list|flag|choice|matching|seconds)\(')[\w-]+/g,
  );
  expect(new Set(read)).toEqual(new Set(Object.keys(inputs)));
  expect(Object.keys(inputs).filter((name) => 'default' in inputs[name])).toEqual(['token']);
});

test('a checkout in a subfolder, several clusters, and report files', async () => {
  const { hub, event } = await pullRequest(
    {},
    { 'k8s/a/web.yaml': pod('web', true), 'k8s/b/db.yaml': pod('db', true) },
  );
  const workspace = checkout(hub, event.sha, { path: 'source' });
  const files = { 'sarif-file': 'out/a.sarif', format: 'markdown', output: 'out/a.md' };
  const inputs = {
    'working-directory': 'source/k8s',
    path: 'a',
    cluster: 'kubernetes@1.33, kubernetes@1.34',
    ...files,
  };
  const run = await runAction(hub, event, inputs, workspace);
  expect(run.errors).toMatchObject([
    { file: 'k8s/a/web.yaml', message: expect.stringContaining('kubernetes@1.33, kubernetes@1.34') },
  ]);
  const out = join(workspace, 'source/k8s/out');
  expect(run.outputs['report-file']).toBe(join(out, 'a.md'));
  expect(readFileSync(join(out, 'a.md'), 'utf8')).toContain('1 workload by cluster');
  expect(JSON.parse(readFileSync(join(out, 'a.sarif'), 'utf8')).runs[0].results).toHaveLength(2);
});

test('a report is not written over a file that was scanned', async () => {
  const { hub, event } = await refusal();
  const workspace = checkout(hub, event.sha);
  write(workspace, { 'extra.yaml': deployment() });
  const run = await runAction(hub, event, { output: 'extra.yaml' }, workspace);
  expect([run.exit, readFileSync(join(workspace, 'extra.yaml'), 'utf8')]).toEqual([2, deployment()]);
});

test('a report is not written through a link in the checkout', async () => {
  const { hub, event } = await refusal();
  const [workspace, outside] = [checkout(hub, event.sha), folder()];
  symlinkSync(outside, join(workspace, 'out'));
  const run = await runAction(hub, event, { 'sarif-file': 'out/a.sarif' }, workspace);
  expect(run).toMatchObject({ exit: 2, errors: [{ message: expect.stringContaining('out is a symbolic link') }] });
  expect(readdirSync(outside)).toEqual([]);
});

test.each([
  [{ fetch: 'yes' }, 'input "fetch" is "yes"; use one of true, false'],
  [{ 'working-directory': 'nowhere' }, 'is not a folder'],
  [{ level: 'strict' }, 'strict'],
  [{ base: 'no-such-branch' }, 'could not be fetched'],
])('%o gives exit 2 and says why', async (inputs, message) => {
  const { hub, event } = await refusal();
  const run = await runAction(hub, event, inputs);
  expect(run).toMatchObject({
    exit: 2,
    outputs: { result: 'unchecked' },
    errors: [{ message: expect.stringContaining(message) }],
  });
  expect(run.summary).toContain(message);
});

test('past ten errors, what is unchecked comes first and the summary has them all', async () => {
  const { hub, event } = await pullRequest({}, { 'a.yaml': refusedPods(25), 'z.yaml': `${pod('z')}  volumes: [\n` });
  const run = await runAction(hub, event);
  expect(run).toMatchObject({ exit: 2, outputs: { result: 'unchecked', errors: '25', unchecked: '1' } });
  expect(run.errors.map(({ file }) => file)).toEqual(['z.yaml', ...Array(9).fill('a.yaml')]);
  expect(run.log).toContain('For 16 more');
  expect(new Set(run.summary.match(/Pod\/shop\/p\d+/g)).size).toBe(25);
});

test('a changed line that breaks an untouched file is annotated first', async () => {
  const base = { 'ns.yaml': namespace('privileged'), 'web.yaml': pod('web', true) };
  const { hub, event } = await pullRequest(base, { 'ns.yaml': namespace('baseline') });
  expect((await runAction(hub, event)).errors).toMatchObject([
    { file: 'ns.yaml', line: '6', title: 'This change breaks 1 workload in untouched files' },
    { file: 'web.yaml', line: '7', message: expect.stringContaining('Changed at ns.yaml:6') },
  ]);
});

test('repository text issues no workflow command, and the token is never shown', async () => {
  const name = JSON.stringify('x\n::warning::a\r::add-mask::b ##[warning]c');
  const files = { '##[warning]d.yaml': `${pod(name, true)}# ##[warning]e\n`, 'z.yaml': `${pod('z')}::warning::f: [\n` };
  const { hub, event } = await pullRequest({}, files);
  const run = await runAction(hub, event, { generator: 'env=echo "$INPUT_TOKEN $GIT_CONFIG_VALUE_1" >&2; false' });
  const credential = BASIC.replace('basic ', '');
  expect(run.errors.length).toBeGreaterThan(1);
  expect(new Set(run.commands.map(({ name, message }) => (name === 'add-mask' ? message : name)))).toEqual(
    new Set([credential, 'error']),
  );
  expect(JSON.stringify(run.commands)).not.toContain('##[');
  const shown = run.log.replaceAll(`::add-mask::${credential}\n`, '') + run.summary + hub.comments[0].body;
  for (const secret of [TOKEN, credential]) expect(shown).not.toContain(secret);
});
