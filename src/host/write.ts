import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, tolerant } from '../base/errors.ts';
import type { Blob } from '../tree/blob.ts';
import { leavesRoot, normalizePath } from '../tree/paths.ts';
import type { Tree } from '../tree/tree.ts';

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

/** Copies a tree's files as a checkout would, with their links and run bits. What cannot be read is left out. */
export function writeTree(folder: string, tree: Tree): void {
  for (const path of tree.files()) {
    const entry = tree.entry(path);
    const target = join(folder, path);
    const blob = entry?.type === 'file' ? tolerant(entry.read) : undefined;
    if (leavesRoot(normalizePath(path)) || !entry) continue;
    mkdirSync(dirname(target), { recursive: true });
    if (entry.type === 'link') symlinkSync(entry.target, target);
    else if (entry.type === 'file' && blob)
      writeFileSync(target, blob.bytes, { mode: entry.isExecutable?.() ? 0o755 : 0o644 });
  }
}
