// Runs a program within the limits.

import { type ChildProcess, spawn } from 'node:child_process';
import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { LIMITS, mebibytes } from '../base/limits.ts';
import { onInterrupt } from './cleanup.ts';

export interface RunOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** How errors call the program. */
  name: string;
  input?: string;
  seconds?: number;
  outputBytes?: number;
  /** Only for commands that the user wrote, never for text from a repository. */
  shell?: boolean;
}

export interface RunResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

const WINDOWS = process.platform === 'win32';
const MAX_STDERR = 64 * 1024;
const PAGE_BYTES = 4096;
const SHELL_SIGNALS: Record<number, string> = {
  134: 'SIGABRT',
  135: 'SIGBUS',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

/** Searches absolute PATH entries only, so that a repository cannot supply its own `helm`. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders
    .map((folder) => join(folder, WINDOWS ? `${name}.exe` : name))
    .find((candidate) => {
      try {
        accessSync(candidate, constants.X_OK);
        return statSync(candidate).isFile();
      } catch {
        return false;
      }
    });
}

function killGroup(child: ChildProcess): void {
  try {
    if (WINDOWS || !child.pid) child.kill('SIGKILL');
    else process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

/** Resident memory, where /proc tells it. */
function residentBytes(child: ChildProcess): number {
  try {
    return Number(readFileSync(`/proc/${child.pid}/statm`, 'utf8').split(' ')[1]) * PAGE_BYTES;
  } catch {
    return 0;
  }
}

/** Runs a program within the limits. Past one, its whole process group is ended and an `InputError` names the limit. */
export function run(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  const { cwd, env, name, shell, seconds = LIMITS.renderSeconds, outputBytes = LIMITS.renderOutputBytes } = options;
  return new Promise((resolve, reject) => {
    const stdin = options.input === undefined ? 'ignore' : 'pipe';
    const child = spawn(program, args, { cwd, env, shell, detached: !WINDOWS, stdio: [stdin, 'pipe', 'pipe'] });
    const release = onInterrupt(() => killGroup(child));
    const output: Buffer[] = [];
    let size = 0;
    let stderr = '';
    let failure: string | undefined;
    const stop = (reason: string): void => {
      failure ??= `${name} ${reason}`;
      killGroup(child);
      child.stdout?.destroy();
      child.stderr?.destroy();
    };
    const deadline = setTimeout(() => stop(`ran past the time limit of ${seconds} s`), seconds * 1000);
    const watch = setInterval(() => {
      if (residentBytes(child) <= LIMITS.renderMemoryBytes) return;
      stop(`went over the memory limit of ${mebibytes(LIMITS.renderMemoryBytes)}`);
    }, 200);
    child.stdout?.on('data', (data: Buffer) => {
      size += data.length;
      if (size > outputBytes) stop(`printed more than the output limit of ${mebibytes(outputBytes)}`);
      else output.push(data);
    });
    child.stderr?.on('data', (data: Buffer) => {
      stderr = (stderr + data.toString()).slice(-MAX_STDERR);
    });
    child.stdin?.on('error', () => undefined).end(options.input);
    child.on('error', (error) => stop(`could not be started: ${error.message}`));
    child.on('close', (code, signal) => {
      clearTimeout(deadline);
      clearInterval(watch);
      release();
      // A shell that wraps the program reports a signal as 128 plus its number.
      const killer = signal ?? SHELL_SIGNALS[code ?? 0];
      if (killer) failure ??= `${name} was killed by ${killer}; the machine may be short of memory`;
      if (failure) reject(new InputError(failure, undefined, 'runner'));
      else resolve({ ok: code === 0, stdout: Buffer.concat(output), stderr });
    });
  });
}
