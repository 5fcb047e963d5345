// Runs each guide's shell blocks, in order and in one shell. A text block that follows one is what it prints.
// `npx vitest run guides -u` rewrites those. A block below `<!-- needs a cluster -->` is not run.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { fenced } from '../../scripts/docs/markdown.mjs';
import { built, folder } from '../support/repo.ts';

const ROOT = join(import.meta.dirname, '..', '..');
const GUIDES = readdirSync(join(ROOT, 'docs', 'guides')).map((name) => `docs/guides/${name}`);
const STEP = /(?<!<!-- needs a cluster -->\n)^(```sh\n([\s\S]*?)^```$)(\n\n```text\n[\s\S]*?^```$)?/gm;
const IDENTITY = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
  [`GIT_${role}_NAME`, 'test'],
  [`GIT_${role}_EMAIL`, 'test@example.com'],
]);

const read = (page) => readFileSync(join(ROOT, page), 'utf8');

/** Gives what each block printed, and the commands that failed. */
function run(blocks) {
  const scratch = folder({ 'bin/podgate': `#!/bin/sh\nexec '${process.execPath}' '${built('cli.js')}' "$@"\n` });
  chmodSync(join(scratch, 'bin', 'podgate'), 0o755);
  const env = {
    ...process.env,
    ...Object.fromEntries(IDENTITY),
    PATH: [join(scratch, 'bin'), process.env.PATH].join(delimiter),
    TMPDIR: scratch,
    GIT_CONFIG_GLOBAL: '/dev/null',
    NO_COLOR: '1',
  };
  const script = `trap 'echo "$BASH_COMMAND" >&3' ERR\n${blocks.join("printf '\\0'\n")}`;
  const stdio = ['ignore', 'pipe', 'pipe', 'pipe'];
  const [, stdout, stderr, failed] = spawnSync('bash', ['-c', script], {
    cwd: ROOT,
    env,
    stdio,
    encoding: 'utf8',
  }).output;
  return { printed: stdout.split('\0'), stderr, failed: failed.split('\n').filter(Boolean) };
}

it.each(GUIDES)('%s shows what its commands print', async (guide) => {
  const text = read(guide);
  const steps = [...text.matchAll(STEP)];
  const { printed, stderr, failed } = run(steps.map(([, , commands]) => commands));
  // A guide shows podgate failing on purpose, and nothing else.
  expect(
    failed.filter((command) => !command.startsWith('podgate ')),
    stderr,
  ).toEqual([]);
  expect(printed.map(Boolean), stderr).toEqual(steps.map(([, , , shown]) => shown !== undefined));
  const filled = text.replace(STEP, (_, block) => {
    const output = printed.shift();
    return output ? `${block}\n\n${fenced(output)}` : block;
  });
  await expect(filled).toMatchFileSnapshot(join(ROOT, guide));
});

it.each(['README.md', 'CHANGELOG.md', 'docs/glossary.md', ...GUIDES])('%s links to files that exist', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https:|#)([^)#]+)/g)].map(([, target]) => target);
  expect(links).not.toEqual([]);
  expect(links.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
});
