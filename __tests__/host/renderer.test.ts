import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findOnPath } from '../../scripts/tools/path.mjs';
import { chart, hostPid } from '../support/objects.ts';
import { folder, podgate, repository } from '../support/repo.ts';

const INPUTS = {
  helm: chart('app', { template: hostPid() }),
  kustomize: { 'kustomization.yaml': 'resources: [a.yaml]', 'a.yaml': hostPid() },
};

/** A PATH whose first program of that name tells its version truly, and otherwise runs the script. */
function wrapped(name, script) {
  const bin = folder({ [name]: `#!/bin/sh\n[ "$1" = version ] && exec ${findOnPath(name)} "$@"\n${script}\n` });
  chmodSync(join(bin, name), 0o755);
  return { PATH: bin + delimiter + process.env.PATH };
}

describe.each(Object.keys(INPUTS))('a faulty %s', (name) => {
  it.each([
    ['is killed', 'kill -9 $$'],
    ['is killed behind a shell', "sh -c 'kill -9 $$'; exit $?"],
    ['prints nothing', 'exit 0'],
    ['prints prose', 'echo Please sign in first.'],
    ['fails whatever it is given', 'echo No version is set. >&2; exit 1'],
  ])("that %s is the runner's fault, is not excused by the base, and is not cached", async (_, script) => {
    const cwd = repository(INPUTS[name], { 'README.md': 'text' });
    const args = ['scan', '--no-fixes', '--format', 'json', '--cache-dir', folder()];
    const faulty = await podgate(cwd, [...args, '--base', 'HEAD~1'], { env: wrapped(name, script) });
    expect([faulty.exit, JSON.parse(faulty.stdout).unchecked]).toMatchObject([2, [{ code: 'runner', status: 'new' }]]);
    expect((await podgate(cwd, args)).exit).toBe(1);
  });
});

it('takes an empty render by the real helm as it is', async () => {
  expect((await podgate(folder(chart('app', { template: '' })), ['scan'])).exit).toBe(0);
});
