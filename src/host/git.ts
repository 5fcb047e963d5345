// Runs git.

import { InputError } from '../base/errors.ts';
import { userEnvironment } from './environment.ts';
import { findProgram, type RunResult, run } from './run.ts';

export interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  seconds?: number;
}

const MAX_OUTPUT = 1024 * 1024 * 1024;
// A CI container often runs as another user than the one who made its checkout. Elsewhere git's own guard stands.
const TRUSTED = process.env.CI ? ['safe.directory=*'] : [];
const SETTINGS = [...TRUSTED, 'core.fsmonitor=false', 'core.quotePath=false'].flatMap((pair) => ['-c', pair]);

/** Runs git with prompts off, and without the index refresh that would write into the repository. */
export function git(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<RunResult> {
  const program = findProgram('git');
  if (!program) return Promise.resolve({ ok: false, stdout: Buffer.alloc(0), stderr: 'git is not on PATH' });
  const env = { ...(options.env ?? userEnvironment()), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
  return run(program, [...SETTINGS, ...args], { ...options, cwd, env, name: 'git', outputBytes: MAX_OUTPUT });
}

/** What git prints, or undefined if it fails. */
export async function tryGit(cwd: string, args: readonly string[], options?: GitOptions): Promise<string | undefined> {
  const { ok, stdout } = await git(cwd, args, options);
  return ok ? stdout.toString() : undefined;
}

export async function mustGit(cwd: string, args: readonly string[], options?: GitOptions): Promise<Buffer> {
  const { ok, stdout, stderr } = await git(cwd, args, options);
  if (!ok) throw new InputError(`git ${args[0]} failed: ${stderr.trim().split('\n')[0]}`);
  return stdout;
}

export function nulSeparated(output: Buffer): string[] {
  return output.toString().split('\0').filter(Boolean);
}
