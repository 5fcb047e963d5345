import { execFile, execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { has } from '../support/programs.ts';
import { commit, folder, git, repository } from '../support/repo.ts';

const POD = 'apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:\n  hostPID: true\n  containers: [{name: app}]\n';
const PROGRAM = `import { type Report, scan } from 'podgate';
const report: Report = await scan({ paths: ['pod.yaml'] });
// @ts-expect-error Were the types lost, this would pass.
const wrong: string = report.summary.errors;
console.log(report.findings.map(({ rule }) => rule).join(), wrong);
`;
const COMPILER = {
  strict: true,
  module: 'nodenext',
  target: 'es2023',
  types: ['node'],
  typeRoots: [resolve('node_modules/@types')],
};

function run(cwd, program, args, env = {}) {
  return new Promise((done) => {
    // Under `npm test`, npm's own settings would point a nested npm back at this checkout.
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^npm_(?:package|config_local_prefix)/.test(name),
    );
    execFile(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } }, (error, stdout, stderr) =>
      done({ exit: error?.code ?? 0, stdout, stderr }),
    );
  });
}

let scratch: string;
const published = () => join(scratch, 'published');

/** The repository as it would be pushed: today's files, a new dist/, and no node_modules. */
beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), 'pg-package-'));
  const files = git('.', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((one) => existsSync(one) && !one.startsWith('dist/'))) {
    mkdirSync(dirname(join(published(), file)), { recursive: true });
    copyFileSync(file, join(published(), file));
  }
  execFileSync(process.execPath, ['scripts/bundle.mjs', join(published(), 'dist')]);
  git(published(), 'init', '-q');
  commit(published(), {});
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const SOURCES = {
  'npm pack': async () => {
    const { stdout } = await run(published(), 'npm', ['pack', '--json', '--pack-destination', scratch]);
    return join(scratch, JSON.parse(stdout)[0].filename);
  },
  'a git URL': async () => `git+${pathToFileURL(published())}`,
};

it.each(Object.keys(SOURCES))(
  'installs from %s with no network, as a command and as a typed library',
  async (source) => {
    const project = folder({
      'package.json': '{"type": "module"}',
      'tsconfig.json': JSON.stringify({ compilerOptions: COMPILER }),
      'pod.yaml': POD,
      'main.ts': PROGRAM,
    });
    const flags = ['--offline', '--no-audit', '--no-fund', '--cache', join(scratch, 'npm-cache')];
    expect(await run(project, 'npm', ['install', ...flags, await SOURCES[source]()])).toMatchObject({ exit: 0 });
    for (const file of ['LICENSE', 'dist/NOTICES.txt', 'schemas/config.schema.json']) {
      expect(existsSync(join(project, 'node_modules/podgate', file)), file).toBe(true);
    }
    const scanned = await run(project, join(project, 'node_modules/.bin/podgate'), ['scan', 'pod.yaml']);
    expect(scanned).toMatchObject({ exit: 1, stdout: expect.stringContaining('pod.yaml:5') });
    expect(await run(project, process.execPath, [resolve('node_modules/typescript/bin/tsc')])).toMatchObject({
      exit: 0,
      stdout: '',
    });
    expect((await run(project, process.execPath, ['main.js'])).stdout).toBe('psa/hostNamespaces 1\n');
  },
);

describe.each(['node', 'node24'])('a bare clone, on %s', (node) => {
  it.skipIf(!has(node))('runs the CLI', async () => {
    const scanned = await run(folder({ 'pod.yaml': POD }), node, [join(published(), 'dist/cli.js'), 'scan']);
    expect(scanned).toEqual({ exit: 1, stdout: expect.stringContaining('psa/hostNamespaces'), stderr: '' });
  });

  it.skipIf(!has(node))('runs the Action', async () => {
    const [workspace, temp] = [
      repository({ 'pod.yaml': POD }),
      folder({ 'event.json': '{}', output: '', summary: '' }),
    ];
    const { main } = parse(readFileSync('action.yml', 'utf8')).runs;
    const ran = await run(workspace, node, [join(published(), main)], {
      RUNNER_TEMP: temp,
      GITHUB_WORKSPACE: workspace,
      GITHUB_REPOSITORY: 'example/app',
      GITHUB_SHA: git(workspace, 'rev-parse', 'HEAD'),
      GITHUB_EVENT_NAME: 'workflow_dispatch',
      GITHUB_EVENT_PATH: join(temp, 'event.json'),
      GITHUB_OUTPUT: join(temp, 'output'),
      GITHUB_STEP_SUMMARY: join(temp, 'summary'),
    });
    expect(ran).toEqual({ exit: 1, stdout: expect.stringMatching(/^::error .*file=pod\.yaml,line=5/m), stderr: '' });
    expect(readFileSync(join(temp, 'output'), 'utf8')).toMatch(/^result<<.*\nfailed$/m);
  });
});

it('has a pre-commit hook that runs the command, even for a commit that only deletes', async () => {
  const [{ entry, always_run }] = parse(readFileSync('.pre-commit-hooks.yaml', 'utf8'));
  const [command, ...args] = entry.split(' ');
  const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(always_run).toBe(true);
  expect(
    (await run(repository({ 'pod.yaml': POD }), process.execPath, [join(published(), bin[command]), ...args])).exit,
  ).toBe(1);
});
