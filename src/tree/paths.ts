// Paths from the repository's root.

import { posix, relative, sep } from 'node:path';

/** Paths inside a tree are relative to its root, with forward slashes; the root itself is `.`. */
export function joinPath(...parts: string[]): string {
  const plain = parts.join('/');
  // Most paths need no normalising, and a large scan joins very many.
  if (!/(?:^|\/)\.{0,2}(?:\/|$)/.test(plain)) return plain;
  return posix.join(...parts).replace(/(.)\/$/, '$1');
}

export const { dirname: folderOf, basename: nameOf } = posix;

export function leavesRoot(path: string): boolean {
  return path === '..' || path.startsWith('../') || path.startsWith('/') || /^[A-Za-z]:/.test(path);
}

export function isUnder(path: string, folder: string): boolean {
  return folder === '.' || path === folder || (path.startsWith(folder) && path[folder.length] === '/');
}

/** `path` as seen from `folder`. */
export function relativePath(folder: string, path: string): string {
  return posix.relative(`/${folder}`, `/${path}`) || '.';
}

/** A path that a person wrote, perhaps with Windows separators or a leading `./`. */
export function normalizePath(written: string): string {
  return joinPath(written.replaceAll('\\', '/'));
}

export function pathFromRoot(root: string, absolute: string): string {
  return relative(root, absolute).split(sep).join('/') || '.';
}

/** The folders above `path`, nearest first, ending with the root. */
export function ancestorsOf(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return [...folders, '.'];
}

export function isDataFile(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path) || nameOf(path) === 'Kustomization';
}
