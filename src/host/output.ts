// Writes a command's result to the file that the user names.

import { fstatSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { writeAtomically } from './write.ts';

const DESCRIPTOR = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/;
const WRITE_BITS = 0o222;

function isSameFile(a: Stats, b: Stats | undefined): boolean {
  return a.dev === b?.dev && a.ino === b.ino;
}

/** Those of `files` that are the file at `path`, under whatever name. */
export function namesOf(path: string, files: Iterable<string>): string[] {
  const statOf = (file: string): Stats | undefined => {
    try {
      return statSync(file);
    } catch {
      return undefined;
    }
  };
  const target = statOf(path);
  return target?.isFile() ? [...files].filter((file) => isSameFile(target, statOf(file))) : [];
}

/** A file that the process was given open, such as a job's log, is added to. Any other is replaced. */
export function writeOutput(path: string, content: Buffer | string): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const stream = old && [process.stdout, process.stderr].find(({ fd }) => isSameFile(old, fstatSync(fd)));
  const descriptor = DESCRIPTOR.exec(path)?.[1];
  if (stream) stream.write(content);
  else if (descriptor) writeFileSync(Number(descriptor), content);
  // Renaming over a file asks only for the folder's permission.
  else if (old?.isFile() && (old.mode & WRITE_BITS) === 0) throw new Error('it is read-only');
  else writeAtomically(path, content);
}
