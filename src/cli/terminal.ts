// Prints, with colour only on a terminal.

import { messageOf, UsageError } from '../base/errors.ts';
import type { Progress } from '../config/options.ts';
import { namesOf, writeOutput } from '../host/output.ts';
import { LOG_INTERVAL_MS, progressEvery } from '../report/progress.ts';

const REDRAW_MS = 500;
const CLEAR_LINE = '\r\u001b[K';

let isDrawn = false;

export function usesColor(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY === true && TERM !== 'dumb');
}

/** On a terminal, one line that is redrawn. In a log, a new line now and then. */
export function showProgress(): (progress: Progress) => void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb')
    return progressEvery(LOG_INTERVAL_MS, (line) => process.stderr.write(`${line}\n`));
  return progressEvery(REDRAW_MS, (line) => {
    isDrawn = true;
    process.stderr.write(CLEAR_LINE + line);
  });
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
