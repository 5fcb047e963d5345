import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { built, commit, folder, git, repository } from '../../support/repo.ts';
import { BASIC, startGitHub, TOKEN } from './github.ts';

/** `hostNetwork` is on line 7. */
export function pod(name, hostNetwork = false) {
  const spec = `  hostNetwork: ${hostNetwork}\n  containers:\n    - name: app\n      image: app:1\n`;
  return `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${name}\n  namespace: shop\nspec:\n${spec}`;
}

export const refusedPods = (count) => Array.from({ length: count }, (_, index) => pod(`p${index}`, true)).join('---\n');

/** The level is on line 6. */
export function namespace(level) {
  return `apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n  labels:\n    pod-security.kubernetes.io/enforce: ${level}\n`;
}

/** What actions/checkout leaves: one commit, detached. */
export function checkout(hub, sha, { persist = true, path = '.', depth = ['--depth=1'] } = {}) {
  const workspace = folder();
  git(workspace, 'init', '-q', path);
  const root = join(workspace, path);
  git(root, 'fetch', '-q', ...depth, `file://${hub.origin}`, sha);
  git(root, 'checkout', '-q', sha);
  git(root, 'remote', 'add', 'origin', `${hub.url}/acme/shop`);
  if (persist) git(root, 'config', `http.${hub.url}/.extraheader`, `AUTHORIZATION: ${BASIC}`);
  return workspace;
}

/** Commits to the pull request's branch, and returns the event with its test merge. */
export function push(hub, files) {
  git(hub.origin, 'checkout', '-q', 'topic');
  const head = commit(hub.origin, files);
  git(hub.origin, 'checkout', '-q', '--detach', 'main');
  git(hub.origin, 'merge', '-q', '--no-ff', '-m', 'test merge', 'topic');
  const repo = { full_name: 'acme/shop' };
  const payload = { pull_request: { number: 7, head: { sha: head, repo }, base: { sha: hub.firstCommit, repo } } };
  return { name: 'pull_request', sha: git(hub.origin, 'rev-parse', 'HEAD'), head, payload };
}

/** `meanwhile` lands on main after the branch was made, which the event's `base.sha` does not know. */
export async function pullRequest(base, change, { meanwhile, ...state } = {}) {
  const hub = await startGitHub(repository(base), state);
  hub.firstCommit = git(hub.origin, 'rev-parse', 'HEAD');
  git(hub.origin, 'branch', 'topic');
  if (meanwhile) commit(hub.origin, meanwhile);
  return { hub, event: push(hub, change) };
}

/** The commands that the runner would act on, in both of its forms. */
function commandsIn(output) {
  const commands = [];
  let resume: string | undefined;
  for (const line of output.split(/\r\n|\r|\n/)) {
    const [, name, properties = '', data = ''] =
      /^\s*::(.+?)(?: (.*?))?::(.*)$/.exec(line) ?? /##\[(.*?)()\](.*)/.exec(line) ?? [];
    if (resume) resume = name === resume ? undefined : resume;
    else if (name === 'stop-commands') resume = data;
    else if (name) {
      const pairs = properties.split(',').map((pair) => pair.split(/=(.*)/).map(decodeURIComponent));
      commands.push({ name, ...Object.fromEntries(pairs.filter(([key]) => key)), message: decodeURIComponent(data) });
    }
  }
  return commands;
}

/** Runs the built Action as the runner would. */
export async function runAction(hub, event, inputs = {}, workspace = checkout(hub, event.sha), env = {}) {
  const temp = folder({ 'event.json': JSON.stringify(event.payload ?? {}), output: '', summary: '' });
  const given = Object.entries({ token: TOKEN, ...inputs }).map(([name, value]) => [
    `INPUT_${name.toUpperCase()}`,
    value,
  ]);
  const runner = {
    PATH: process.env.PATH,
    HOME: temp,
    NO_COLOR: '1',
    RUNNER_TEMP: temp,
    GITHUB_WORKSPACE: workspace,
    GITHUB_REPOSITORY: 'acme/shop',
    GITHUB_RUN_ID: '42',
    GITHUB_SHA: event.sha,
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: join(temp, 'event.json'),
    GITHUB_OUTPUT: join(temp, 'output'),
    GITHUB_STEP_SUMMARY: join(temp, 'summary'),
    GITHUB_SERVER_URL: hub.url,
    GITHUB_API_URL: `${hub.url}/api/v3`,
    GITHUB_GRAPHQL_URL: `${hub.url}/api/graphql`,
  };
  const options = { cwd: workspace, env: { ...runner, ...Object.fromEntries(given), ...env }, maxBuffer: 1 << 28 };
  const { exit, log } = await new Promise((resolve) =>
    execFile(process.execPath, [built('action.js')], options, (error, stdout, stderr) =>
      resolve({ exit: error ? (error.code ?? error.signal) : 0, log: stdout + stderr }),
    ),
  );
  const read = (name) => readFileSync(join(temp, name), 'utf8');
  const outputs = Object.fromEntries(
    [...read('output').matchAll(/^(.+)<<(.+)\n(.*)\n\2$/gm)].map(([, name, , value]) => [name, value]),
  );
  const commands = commandsIn(log);
  const [errors, warnings] = ['error', 'warning'].map((level) => commands.filter(({ name }) => name === level));
  const report = () => JSON.parse(readFileSync(outputs['report-file'], 'utf8'));
  return { exit, log, outputs, commands, errors, warnings, report, summary: read('summary') };
}
