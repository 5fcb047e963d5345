// Reads a folder of the disk as a tree.

import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { lazy } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { LIMITS, mebibytes } from '../base/limits.ts';
import { Blob } from '../tree/blob.ts';
import { joinPath, normalizePath, pathFromRoot, relativePath } from '../tree/paths.ts';
import { type Entry, type FolderReader, Tree } from '../tree/tree.ts';

function unreadable(name: string, error: unknown): InputError {
  const code = error instanceof Error && 'code' in error ? error.code : 'unknown error';
  return new InputError(
    `${name} cannot be read (${code === 'ENOENT' ? 'no such file' : code})`,
    undefined,
    code === 'ENOENT' ? 'invalid' : 'runner',
  );
}

/** Reads a file from disk within the size limit. `name` is how errors call it. */
export function readBlob(absolute: string, name: string): Blob {
  try {
    if (statSync(absolute).size <= LIMITS.fileBytes) return new Blob(readFileSync(absolute));
  } catch (error) {
    throw unreadable(name, error);
  }
  throw new InputError(`${name} is over the file size limit of ${mebibytes(LIMITS.fileBytes)}`);
}

function entryOf(root: string, folder: string, item: Dirent): Entry | undefined {
  if (item.isDirectory()) return { type: 'folder' };
  const absolute = (): string => join(root, folder, item.name);
  if (item.isFile())
    return {
      type: 'file',
      read: lazy(() => readBlob(absolute(), joinPath(folder, item.name))),
      isExecutable: () => (statSync(absolute()).mode & 0o100) !== 0,
    };
  if (!item.isSymbolicLink()) return undefined;
  const target = readlinkSync(absolute());
  return {
    type: 'link',
    target: isAbsolute(target) ? pathFromRoot(join(root, folder), target) : normalizePath(target),
  };
}

function diskReader(root: string): FolderReader {
  return (folder) => {
    const entries = new Map<string, Entry>();
    try {
      for (const item of readdirSync(join(root, folder), { withFileTypes: true })) {
        // .git can hold credentials, and is no part of what gets deployed.
        const entry = item.name === '.git' ? undefined : entryOf(root, folder, item);
        if (entry) entries.set(item.name, entry);
      }
    } catch (error) {
      throw unreadable(folder, error);
    }
    return entries;
  };
}

/** Lists a folder that git does not know, honouring its .gitignore files. */
function listUnignored(reader: FolderReader, folder: string, above: [string, Ignore][]): string[] {
  const entries = reader(folder);
  const own = entries.get('.gitignore');
  const rules: [string, Ignore][] = own?.type === 'file' ? [[folder, ignore().add(own.read().text)], ...above] : above;
  const isIgnored = (path: string, suffix: string): boolean =>
    rules
      .map(([base, patterns]) => patterns.test(relativePath(base, path) + suffix))
      .find((result) => result.ignored || result.unignored)?.ignored ?? false;
  return [...entries].flatMap(([name, entry]) => {
    const path = joinPath(folder, name);
    if (entry.type !== 'folder') return isIgnored(path, '') ? [] : [path];
    return name === 'node_modules' || isIgnored(path, '/') ? [] : listUnignored(reader, path, rules);
  });
}

/** The tree at `root` on disk. `listing` comes from git where there is a repository. */
export function diskTree(root: string, listing?: readonly string[], isTracked?: Tree['isTracked']): Tree {
  const reader = diskReader(root);
  return new Tree(
    reader,
    lazy(() => listing ?? listUnignored(reader, '.', []).sort()),
    isTracked,
  );
}

/** Whether anything has this name, even a link that leads nowhere. */
export function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
