import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { Blob } from '../tree/blob.ts';
import { leavesRoot, normalizePath } from '../tree/paths.ts';

/** Replaces a file whole or not at all, keeping its permissions and any link to it. */
export function writeAtomically(path: string, content: Buffer | string): void {
  const old = statSync(path, { throwIfNoEntry: false });
  // A device such as /dev/stdout cannot be replaced.
  if (old && !old.isFile()) return void writeFileSync(path, content);
  const target = old ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  if (!existsSync(dirname(target))) mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, content, { flag: 'wx' });
    if (old) chmodSync(draft, old.mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function writeFiles(folder: string, files: Iterable<[string, Blob]>): void {
  const made = new Set<string>();
  for (const [path, blob] of files) {
    if (leavesRoot(normalizePath(path))) throw new InputError(`${path} is outside the repository`);
    const target = join(folder, path);
    if (!made.has(dirname(target))) mkdirSync(dirname(target), { recursive: true });
    made.add(dirname(target));
    writeFileSync(target, blob.bytes);
  }
}

/** Writes a file unless something has its name already. Tells whether it did. */
export function writeIfAbsent(path: string, text: string): boolean {
  if (lstatSync(path, { throwIfNoEntry: false })) return false;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: 'wx' });
  return true;
}
