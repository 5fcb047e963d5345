import { spawnSync } from 'node:child_process';
import { chmodSync, closeSync, openSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { chart, deployment } from '../support/objects.ts';
import { built, folder, podgate } from '../support/repo.ts';

const FILES = { 'a.yaml': deployment(), '.podgate.yaml': 'level: baseline', 'kept.txt': 'kept', ...chart('app') };

it.each(['a.yaml', 'link.txt', '.podgate.yaml', 'app/values.yaml', 'app/templates/app.yaml', 'kept.txt'])(
  '--output leaves %s as it is, and prints the report',
  async (file) => {
    const cwd = folder(FILES);
    symlinkSync('a.yaml', join(cwd, 'link.txt'));
    chmodSync(join(cwd, 'kept.txt'), 0o444);
    const before = readFileSync(join(cwd, file), 'utf8');
    const { exit, stdout, stderr } = await podgate(cwd, ['scan', '--output', file]);
    expect([exit, readFileSync(join(cwd, file), 'utf8')]).toEqual([2, before]);
    expect(stderr).toContain(`cannot write ${file}`);
    expect(stdout).toContain('Passed');
  },
);

it('--output replaces an earlier report, even inside a chart', async () => {
  const cwd = folder(FILES);
  const run = async () => (await podgate(cwd, ['scan', '--format', 'json', '--output', 'app/report.json'])).exit;
  expect([await run(), await run()]).toEqual([0, 0]);
});

it.each(['/dev/stdout', '/dev/stderr', '/dev/fd/3'])('--output %s adds to the log that it leads to', (output) => {
  const cwd = folder({ 'a.yaml': deployment(), 'job.log': 'first\n' });
  const log = openSync(join(cwd, 'job.log'), 'a');
  spawnSync(process.execPath, [built('cli.js'), 'scan', '--output', output], { cwd, stdio: ['ignore', log, log, log] });
  closeSync(log);
  expect(readFileSync(join(cwd, 'job.log'), 'utf8')).toMatch(/^first\n.*Passed/s);
});
