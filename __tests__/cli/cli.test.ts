import { spawnSync } from 'node:child_process';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, it } from 'vitest';
import { chart, deployment, hostPid, namespace } from '../support/objects.ts';
import { built, folder, podgate, repository } from '../support/repo.ts';

const BROKEN = 'kind: Pod\nspec: [';

it('prints a diagnostic with its source line, its cause and a closing count', async () => {
  const cwd = folder({ 'web.yaml': hostPid({ namespace: 'shop' }), 'ns.yaml': namespace('shop', 'baseline') });
  expect(await podgate(cwd, ['scan', '--no-fixes'])).toEqual({
    exit: 1,
    stderr: '',
    stdout: `web.yaml:13: error: the pod sets hostPID: true; baseline allows only false [psa/hostNamespaces]
  13 |       hostPID: true
     = Deployment/shop/web
     = ns.yaml:6: namespace "shop" enforces baseline

Failed: 1 workload would be refused; 1 error. Checked 1 workload for kubernetes@1.37.
`,
  });
  expect((await podgate(cwd, ['scan'], { env: { NO_COLOR: '', FORCE_COLOR: '1' } })).stdout).toContain(
    '\u001b[31merror:',
  );
});

it.each([
  [{ 'a.yaml': deployment() }, [], 0, 'Passed: every workload would be admitted'],
  [{}, [], 0, 'no workloads found'],
  [{ 'a.yaml': hostPid(), 'b.yaml': BROKEN }, [], 2, 'Not fully checked: 1 workload would be refused'],
  [{ 'a.yaml': hostPid(), 'b.yaml': BROKEN }, ['--unchecked', 'warning'], 1, 'Failed'],
  [{ 'a.yaml': hostPid() }, ['--fail-on', 'never'], 0, '1 error'],
  [{ 'a.yaml': deployment({ pod: 'hostpid: true' }) }, ['--fail-on=warning'], 1, '1 warning'],
])('exits as the gate decides (%#)', async (files, args, exit, text) => {
  expect(await podgate(folder(files), ['scan', ...args])).toMatchObject({
    exit,
    stdout: expect.stringContaining(text),
  });
});

it.each([
  [['scan', '--levl', 'x'], 'did you mean --level?'],
  [['scan', '--level'], '--level needs a value'],
  [['scan', '--format', 'xml'], 'must be one of text, json, sarif, markdown'],
  [['scan', 'nowhere'], 'nowhere does not exist'],
  [['scan', '--cluster', 'talos@9'], 'is not PROFILE@VERSION'],
  [['scan', '--engines', 'scc'], 'no engine would run'],
  [['scan', '--values', 'gone.yaml'], 'gone.yaml does not exist'],
  [['scan', '--base', 'main'], 'needs a git repository'],
  [['sacn'], 'did you mean "podgate scan"?'],
])('refuses %j with no report', async (args, message) => {
  expect(await podgate(folder(), args)).toEqual({ exit: 2, stdout: '', stderr: expect.stringContaining(message) });
});

it('has help for each command', async () => {
  expect((await podgate(folder(), ['--help'])).stdout).toMatch(/scan .*\n.*audit/);
  expect((await podgate(folder(), ['fix', '-h'])).stdout).toContain('--dry-run');
});

it("judges standard input against the repository's Namespaces, and never passes an empty pipe", async () => {
  const cwd = repository({ 'ns.yaml': namespace('ops', 'privileged'), 'other.yaml': hostPid() });
  expect((await podgate(cwd, ['scan', '-'], { input: hostPid({ namespace: 'ops' }) })).exit).toBe(0);
  expect(await podgate(cwd, ['scan', '-'], { input: hostPid() })).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining('<stdin>:12: error'),
  });
  expect((await podgate(cwd, ['scan', '-'])).exit).toBe(2);
});

it('writes JSON that its schema describes in full', async () => {
  const schema = JSON.parse(readFileSync('schemas/report.schema.json', 'utf8'), (_, value) =>
    value?.type === 'object' ? { ...value, additionalProperties: false } : value,
  );
  const validate = new Ajv({ allowUnionTypes: true }).compile(schema);
  const config =
    'next: "1.36"\nwaivers: [{ path: w.yaml, reason: Old., expires: 2020-01-01 }, { path: v.yaml, reason: Kept. }]';
  const cwd = repository(
    { '.podgate.yaml': config, 'v.yaml': hostPid({ name: 'v' }) },
    { 'a.yaml': hostPid(), 'b.yaml': BROKEN, ...chart('app') },
  );
  for (const args of [['scan', '--base=HEAD~1', '--cluster=openshift@4.16', '--cluster=talos@1.32'], ['audit']]) {
    expect((await podgate(cwd, [...args, '--format=json', '--output=out/report.txt'])).stdout).toBe('');
    const report = JSON.parse(readFileSync(join(cwd, 'out/report.txt'), 'utf8'));
    expect([validate(report), validate.errors]).toEqual([true, null]);
    expect(report.findings.some(({ fixes }) => fixes.length > 0)).toBe(true);
  }
});

it.skipIf(!existsSync('/dev/full'))('exits 2 in one line when its output cannot be written', () => {
  const options = {
    cwd: folder({ 'a.yaml': '' }),
    stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
    encoding: 'utf8',
  };
  expect(spawnSync(process.execPath, [built('cli.js'), 'scan'], options)).toMatchObject({
    status: 2,
    stderr: 'podgate: cannot write to standard output: ENOSPC\n',
  });
});

it('says what is wrong with a quoted version', async () => {
  expect((await podgate(folder({ '.podgate.yaml': 'version: "1"' }), ['scan'])).stderr).toContain(
    'the number 1, without quotes',
  );
});
