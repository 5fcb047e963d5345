// Removes temporary folders and ends child processes, on an interrupt too.

import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
const pending = new Set<() => void>();

function runPending(): void {
  // Newest first: a child process is ended before its folder is removed.
  for (const task of [...pending].reverse()) task();
  pending.clear();
  unlisten();
}

function onSignal(signal: NodeJS.Signals): void {
  runPending();
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

function unlisten(): void {
  process.off('exit', runPending);
  for (const signal of SIGNALS) process.off(signal, onSignal);
}

/** Runs `task` if the process ends or is interrupted before the returned function is called. */
export function onInterrupt(task: () => void): () => void {
  if (pending.size === 0) {
    process.on('exit', runPending);
    for (const signal of SIGNALS) process.on(signal, onSignal);
  }
  pending.add(task);
  return () => {
    pending.delete(task);
    if (pending.size === 0) unlisten();
  };
}

export async function withTemporaryFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  let folder: string | undefined;
  const remove = (): void => {
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const release = onInterrupt(remove);
  try {
    folder = realpathSync(mkdtempSync(join(tmpdir(), 'podgate-')));
    return await use(folder);
  } finally {
    remove();
    release();
  }
}
