import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const built = (entry) => join(process.env.PODGATE_TEST_DIST, entry);

/** Writes files into a folder; null deletes one. */
export function write(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content === null) rmSync(join(root, path));
    else writeFileSync(join(root, path), content);
  }
}

/** A temporary folder that is removed after the test. */
export function folder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'pg-test-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  write(root, files);
  return root;
}

export function git(root, ...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', [...identity, ...args], { cwd: root, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commit(root, files) {
  write(root, files);
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '--allow-empty', '-m', 'change');
  return git(root, 'rev-parse', 'HEAD');
}

/** A git repository with one commit for each set of files. */
export function repository(...commits) {
  const root = folder();
  git(root, 'init', '-q', '-b', 'main');
  for (const files of commits) commit(root, files);
  return root;
}

/** Runs the built CLI as a process. */
export function podgate(cwd, args, { input = '', env = {} } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, NO_COLOR: '1', ...env }, maxBuffer: 1 << 30 };
    const child = execFile(process.execPath, [built('cli.js'), ...args], options, (error, stdout, stderr) =>
      resolve({ exit: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.on('error', () => undefined).end(input);
  });
}
