import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ESSENTIAL } from '../../scripts/tools/catalog.mjs';
import { findOnPath } from '../../scripts/tools/path.mjs';
import { has } from '../support/programs.ts';
import { folder } from '../support/repo.ts';

/** Archives and checksum files, laid out as the makers publish them. */
function releases() {
  const files = {};
  for (const { links, release } of ESSENTIAL) {
    const [name] = Object.keys(links);
    const member = join(release.inside, name);
    const cwd = folder({ [member]: `#!/bin/sh\necho released ${name}\n` });
    chmodSync(join(cwd, member), 0o755);
    files[release.archive] = execFileSync('tar', ['-czf', '-', member], { cwd });
    const sum = createHash('sha256').update(files[release.archive]).digest('hex');
    files[release.checksums] = `${'0'.repeat(64)}  another.tar.gz\n${sum}  ${release.archive}\n`;
  }
  return files;
}

/** A machine with only tar and the given scripts on PATH, and a loopback mirror. */
async function machine(files, scripts = {}) {
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.writeHead(files[url.slice(1)] ? 200 : 404).end(files[url.slice(1)]);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const [path, home] = [folder(scripts), folder()];
  for (const name of Object.keys(scripts)) chmodSync(join(path, name), 0o755);
  for (const name of ['tar', 'gzip']) symlinkSync(findOnPath(name), join(path, name));
  const env = { PATH: path, PODGATE_RELEASE_MIRROR: `http://127.0.0.1:${server.address().port}` };
  const install = (...flags) =>
    new Promise((resolve) => {
      execFile(process.execPath, ['scripts/tools.mjs', '--into', home, ...flags], { env }, (error, _, stderr) =>
        resolve({ exit: error?.code ?? 0, stderr }),
      );
    });
  return { home, requests, install, output: (name) => String(execFileSync(join(home, 'bin', name))).trim() };
}

describe('the tool installer', () => {
  const helm = ESSENTIAL[0].release;

  it("installs the makers' releases, once", async () => {
    const { install, output, requests } = await machine(releases());
    expect((await install()).exit).toBe(0);
    expect([output('helm'), output('kustomize')]).toEqual(['released helm', 'released kustomize']);
    expect((await install()).exit).toBe(0);
    expect(requests).toHaveLength(4);
  });

  it('leaves alone what is on PATH', async () => {
    const { install, home } = await machine(releases(), { helm: '#!/bin/sh\n' });
    await install();
    expect(readdirSync(join(home, 'bin'))).toEqual(['kustomize']);
  });

  it('asks micromamba first, and falls back when it fails', async () => {
    const micromamba = '#!/bin/sh\necho "asked: $*" >&2\nexit 1\n';
    const { install, output } = await machine(releases(), { micromamba });
    expect((await install()).stderr).toContain('--override-channels -c conda-forge kubernetes-helm=');
    expect(output('helm')).toBe('released helm');
  });

  it.each([
    ['an altered archive', { [helm.archive]: 'altered' }, 'but its maker published'],
    ['an archive with no checksum', { [helm.checksums]: 'abc  other.tar.gz\n' }, 'does not list'],
    ['a missing checksum file', { [helm.checksums]: undefined }, 'HTTP 404'],
  ])('refuses %s', async (_, changes, reason) => {
    const { install, home } = await machine({ ...releases(), ...changes });
    expect(await install()).toEqual({ exit: 1, stderr: expect.stringContaining(reason) });
    expect(existsSync(join(home, 'bin'))).toBe(false);
  });

  it('says that the programs for CI need micromamba', async () => {
    const { install } = await machine(releases());
    expect(await install('--all')).toEqual({ exit: 1, stderr: expect.stringContaining('micromamba is not on PATH') });
  });
});

it('lets a test skip for a missing program, except in CI', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PODGATE_REQUIRE_TOOLS', '');
  expect([has('git'), has('no-such-program')]).toEqual([true, false]);
  vi.stubEnv('PODGATE_REQUIRE_TOOLS', '1');
  expect(() => has('no-such-program')).toThrow('is not installed');
});
