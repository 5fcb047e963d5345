import { InputError, UsageError } from '../base/errors.ts';
import { LIMITS, mebibytes } from '../base/limits.ts';
import { Blob } from '../tree/blob.ts';
import { type Entry, fileEntry, type Tree } from '../tree/tree.ts';
import { mustGit, nulSeparated, tryGit } from './git.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  sha: string;
  tree: Tree;
  /** The files that differ from the working copy. */
  changed: ReadonlySet<string>;
}

const ABSENT = '000000';
const LINK = '120000';
export const SUBMODULE = '160000';

/** The content of each object that is within the size limit. */
export async function readObjects(root: string, ids: string[]): Promise<Map<string, Buffer>> {
  const objects = new Map<string, Buffer>();
  if (ids.length === 0) return objects;
  const sizes = await mustGit(root, ['cat-file', '--batch-check'], { input: `${ids.join('\n')}\n` });
  const small = sizes
    .toString()
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([, , size]) => Number(size) <= LIMITS.fileBytes);
  const output = await mustGit(root, ['cat-file', '--batch'], { input: small.map(([id]) => `${id}\n`).join('') });
  let position = 0;
  for (const [id = '', , size] of small) {
    const start = output.indexOf('\n', position) + 1;
    objects.set(id, output.subarray(start, start + Number(size)));
    position = start + Number(size) + 1;
  }
  return objects;
}

export function objectEntry(path: string, mode: string, content: Buffer | undefined): Entry {
  if (content) return mode === LINK ? { type: 'link', target: content.toString() } : fileEntry(new Blob(content));
  const read = (): Blob => {
    throw new InputError(`${path} is over the file size limit of ${mebibytes(LIMITS.fileBytes)}`);
  };
  return { type: 'file', read };
}

/** A commit as the working copy plus its differences, so that unchanged files are read and parsed once. */
export async function openCommit({ root, tree, isGit }: Repository, ref: string): Promise<Commit> {
  if (!isGit) throw new UsageError(`--base needs a git repository, and ${root} is not one`);
  const sha = (await tryGit(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]))?.trim();
  if (!sha)
    throw new UsageError(`--base: "${ref}" is not a commit in this repository; in a shallow clone, fetch it first`);
  const [raw, untracked] = await Promise.all([
    mustGit(root, ['diff', '--raw', '-z', '--no-abbrev', '--no-renames', '--no-ext-diff', sha, '--']),
    mustGit(root, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const fields = nulSeparated(raw);
  const differences = fields.flatMap((field, index) => {
    const [mode = '', , id = ''] = field.slice(1).split(' ');
    return index % 2 === 0 && mode !== SUBMODULE ? [{ mode, id, path: fields[index + 1] ?? '' }] : [];
  });
  const objects = await readObjects(
    root,
    differences.filter(({ mode }) => mode !== ABSENT).map(({ id }) => id),
  );
  const changes = new Map<string, Entry | null>(nulSeparated(untracked).map((path) => [path, null]));
  for (const { mode, id, path } of differences) {
    changes.set(path, mode === ABSENT ? null : objectEntry(path, mode, objects.get(id)));
  }
  return { sha, tree: tree.overlay(changes), changed: new Set(changes.keys()) };
}
