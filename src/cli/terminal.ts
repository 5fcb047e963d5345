// Prints, with colour and progress only on a terminal.

import { messageOf, UsageError } from '../base/errors.ts';
import type { Progress } from '../config/options.ts';
import { namesOf, writeOutput } from '../host/output.ts';

const QUIET_MS = 700;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';

let isDrawn = false;

export function usesColor(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY === true && TERM !== 'dumb');
}

/** One line on the terminal, and only once a scan has gone on long enough to make someone wonder. */
export function showProgress(): ((progress: Progress) => void) | undefined {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return undefined;
  let next = Date.now() + QUIET_MS;
  return ({ stage, done, total }) => {
    if (Date.now() < next) return;
    next = Date.now() + REDRAW_MS;
    isDrawn = true;
    process.stderr.write(`${CLEAR_LINE}${stage === 'fixing' ? 'Verifying fixes' : 'Rendering'} ${done}/${total}`);
  };
}

export function clearProgress(): void {
  if (isDrawn) process.stderr.write(CLEAR_LINE);
  isDrawn = false;
}

/** @param sources the files that the command read, which its output must not replace. */
export function print(text: string | Buffer, file?: string, sources: Iterable<string> = []): void {
  clearProgress();
  if (file === undefined || file === '-') return void process.stdout.write(text);
  try {
    if (namesOf(file, sources).length > 0) throw new Error('it is one of the files that were scanned');
    writeOutput(file, text);
  } catch (error) {
    // The result took time to get, so it is not lost with the file.
    process.stdout.write(text);
    throw new UsageError(`cannot write ${file}: ${messageOf(error).replace(/,.*/, '')}`);
  }
}
