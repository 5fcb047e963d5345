import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { hostPid } from '../support/objects.ts';
import { built, folder } from '../support/repo.ts';

/** A copy of the CLI that has never run, and a way to scan one refused workload with it. */
function installed({ inside = false, env = {} } = {}) {
  const cwd = folder({ 'a.yaml': hostPid() });
  const dist = join(inside ? cwd : folder(), 'dist');
  cpSync(built(''), dist, { recursive: true, filter: (path) => !path.includes('.compiled') });
  const scan = () => {
    const options = { cwd, encoding: 'utf8', env: { ...process.env, ...env } };
    const { status, stdout, stderr } = spawnSync(process.execPath, [join(dist, 'cli.js'), 'scan', 'a.yaml'], options);
    return { status, stdout, stderr };
  };
  const kept = join(dist, '.compiled');
  return { scan, files: () => (existsSync(kept) ? readdirSync(kept).map((name) => join(kept, name)) : []) };
}

it('keeps its compiled code from the second run on, and answers the same with it, or with a damaged copy', () => {
  const { scan, files } = installed();
  const first = scan();
  expect([first.status, files().map((file) => statSync(file).size)]).toEqual([1, [0]]);
  expect(scan()).toEqual(first);
  expect(statSync(files()[0]).size).toBeGreaterThan(100_000);
  expect(scan()).toEqual(first);
  writeFileSync(files()[0], 'damaged');
  expect(scan()).toEqual(first);
});

it.each([
  ['inside the folder that it scans', { inside: true }],
  ['with NODE_DISABLE_COMPILE_CACHE', { env: { NODE_DISABLE_COMPILE_CACHE: '1' } }],
])('keeps nothing %s', (_, options) => {
  const { scan, files } = installed(options);
  expect([scan().status, files()]).toEqual([1, []]);
});
