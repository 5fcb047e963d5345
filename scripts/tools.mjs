// Installs the programs that the tests run into .tools/, linked from .tools/bin.
//   (no flag)         helm and kustomize, unless they are on PATH
//   --all             also helm 4, two control planes and the other programs that CI needs
//   --server VERSION  also the control plane of that Kubernetes version; repeatable
//   --into FOLDER     in place of .tools/
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { controlPlane, ESSENTIAL, FOR_CI } from './tools/catalog.mjs';
import { executable, findOnPath } from './tools/path.mjs';
import { installRelease } from './tools/release.mjs';

const { values: flags } = parseArgs({
  options: { all: { type: 'boolean' }, server: { type: 'string', multiple: true }, into: { type: 'string' } },
});
const home = resolve(flags.into ?? fileURLToPath(new URL('../.tools', import.meta.url)));
const bin = join(home, 'bin');

function run(program, ...args) {
  execFileSync(program, args, { stdio: ['ignore', 'inherit', 'inherit'] });
}

function installFromConda({ conda }, prefix) {
  if (!findOnPath('micromamba')) throw new Error('micromamba is not on PATH');
  run(
    'micromamba',
    'create',
    '--quiet',
    '--yes',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    conda,
  );
}

/** Tries each source in turn. A failed one leaves nothing behind, so that the next run tries again. */
async function download(tool, prefix) {
  const failures = [];
  for (const source of tool.release ? [installFromConda, installRelease] : [installFromConda]) {
    try {
      return await source(tool, prefix);
    } catch (error) {
      failures.push(error.message);
      rmSync(prefix, { recursive: true, force: true });
    }
  }
  throw new Error(`cannot install ${tool.conda}: ${failures.join('; ')}`);
}

async function install(tool) {
  const prefix = join(home, tool.conda.replace('=', '-'));
  const links = Object.entries(tool.links).map(([link, program]) => ({
    link: join(bin, executable(link)),
    target: join(prefix, 'bin', executable(program)),
  }));
  if (!links.every(({ target }) => existsSync(target))) {
    console.log(`Installing ${basename(prefix)}`);
    await download(tool, prefix);
  }
  for (const { link, target } of links) {
    mkdirSync(dirname(link), { recursive: true });
    rmSync(link, { force: true });
    symlinkSync(relative(dirname(link), target), link);
  }
}

function installRegistry() {
  if (findOnPath('docker-registry')) return;
  if (!findOnPath('apt-get')) throw new Error("cannot install Debian's docker-registry: apt-get is not on PATH");
  const apt = [
    ...(process.getuid?.() === 0 ? [] : ['sudo']),
    'env',
    'DEBIAN_FRONTEND=noninteractive',
    'apt-get',
    '-qq',
  ];
  run(...apt, 'update');
  run(...apt, 'install', '--yes', '--no-install-recommends', 'docker-registry');
}

try {
  const missing = ESSENTIAL.filter(({ links }) => !Object.keys(links).every(findOnPath));
  const servers = (flags.server ?? []).flatMap(controlPlane);
  for (const tool of [...missing, ...(flags.all ? FOR_CI : []), ...servers]) await install(tool);
  if (flags.all) installRegistry();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
