// Writes files, whole or not at all.

import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf, tolerant } from '../base/errors.ts';
import type { Blob } from '../tree/blob.ts';
import { leavesRoot, normalizePath } from '../tree/paths.ts';
import type { Tree } from '../tree/tree.ts';

/** New content that is ready to take a file's place. */
interface Draft {
  commit(): void;
  discard(): void;
}

/** Tells whether the copy could be given the owner. Only root may give a file away. */
function copyOwner(draft: string, { uid, gid }: Stats): boolean {
  const own = statSync(draft);
  try {
    if (own.uid !== uid || own.gid !== gid) chownSync(draft, uid, gid);
    return true;
  } catch {
    return false;
  }
}

function draftOf(path: string, content: Buffer | string): Draft {
  const old = statSync(path, { throwIfNoEntry: false });
  const inPlace = (): Draft => {
    accessSync(path, constants.W_OK);
    return { commit: () => writeFileSync(path, content), discard: () => undefined };
  };
  // A device such as /dev/stdout cannot be replaced, and a file with several names would lose the others.
  if (old && (!old.isFile() || old.nlink > 1)) return inPlace();
  const target = old ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  const discard = (): void => rmSync(draft, { force: true });
  if (!existsSync(dirname(target))) mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, content, { flag: 'wx', mode: old && 0o600 });
    if (old && !copyOwner(draft, old)) {
      discard();
      return inPlace();
    }
    if (old) chmodSync(draft, old.mode);
    return { commit: () => renameSync(draft, target), discard };
  } catch (error) {
    discard();
    throw error;
  }
}

/** Replaces a file whole or not at all, keeping its owner, its permissions and any link to it. */
export function writeAtomically(path: string, content: Buffer | string): void {
  const draft = draftOf(path, content);
  try {
    draft.commit();
  } finally {
    draft.discard();
  }
}

export interface WriteFailure {
  file: string;
  reason: string;
  /** The files that were replaced all the same. */
  written: string[];
}

/** Replaces files under a folder. None is touched until the new content of all is on the disk. */
export function replaceFiles(root: string, contents: ReadonlyMap<string, Buffer>): WriteFailure | undefined {
  const drafts = new Map<string, Draft>();
  const written: string[] = [];
  let current = '';
  try {
    for (const [file, content] of contents) {
      current = file;
      drafts.set(file, draftOf(join(root, file), content));
    }
    for (const [file, draft] of drafts) {
      current = file;
      draft.commit();
      written.push(file);
    }
    return undefined;
  } catch (error) {
    return { file: current, reason: messageOf(error).replace(/^E[A-Z]+: ([^,]+),.*/s, '$1'), written };
  } finally {
    for (const draft of drafts.values()) draft.discard();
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
