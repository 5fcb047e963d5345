// Decides which files a working copy has.

import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lazy } from '../base/collections.ts';
import type { Entry, Tree } from '../tree/tree.ts';
import { diskTree } from './disk.ts';
import { git, nulSeparated, tryGit } from './git.ts';
import { absentSubmodule, entriesFromGit, type Listed, type PromisorAccess, SUBMODULE } from './objects.ts';

export interface Repository {
  /** The git top level, else the working folder. */
  root: string;
  tree: Tree;
  isGit: boolean;
  /** It has a .git, and git is missing or refuses to read it. */
  isUnreadable: boolean;
  /** Files on disk whose edits git was told not to notice. */
  unwatched: ReadonlySet<string>;
  remotes(): Promise<string[]>;
}

function findGitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : findGitRoot(dirname(folder));
}

interface Indexed extends Listed {
  /** git's own tag: `S` for skip-worktree, and lower case for assume-unchanged. */
  tag: string;
}

/** The index, with that of each submodule that is checked out in place of the submodule. */
async function listIndex(root: string, prefix = '.'): Promise<Indexed[] | undefined> {
  const { ok, stdout } = await git(join(root, prefix), ['ls-files', '-z', '--stage', '-v']);
  if (!ok) return undefined;
  const files: Indexed[] = [];
  for (const line of nulSeparated(stdout)) {
    const tab = line.indexOf('\t');
    const [tag = '', mode = '', id = ''] = line.slice(0, tab).split(' ');
    const path = prefix === '.' ? line.slice(tab + 1) : `${prefix}/${line.slice(tab + 1)}`;
    const inner = mode === SUBMODULE && existsSync(join(root, path, '.git')) ? await listIndex(root, path) : undefined;
    for (const file of inner ?? [{ tag, mode, id, path }]) files.push(file);
  }
  return files;
}

/** Tracked files whatever .gitignore says, those outside a sparse checkout too, and untracked ones that it does not ignore. */
async function gitTree(
  root: string,
  access: PromisorAccess,
): Promise<Pick<Repository, 'tree' | 'unwatched'> | undefined> {
  const [index, others] = await Promise.all([
    listIndex(root),
    git(root, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  if (!index || !others.ok) return undefined;
  const tracked = new Set(index.map(({ path }) => path));
  const untracked = nulSeparated(others.stdout).filter((path) => !path.endsWith('/'));
  const disk = diskTree(root, [...tracked, ...untracked].sort(), (path) => tracked.has(path));
  const flagged = index.filter(({ tag, mode }) => /[Sa-z]/.test(tag) && mode !== SUBMODULE);
  const sparse = new Set(flagged.filter(({ tag, path }) => /s/i.test(tag) && !disk.entry(path)));
  const absent = [
    ...index.filter(({ mode }) => mode === SUBMODULE).map((one): [string, Entry] => [one.path, absentSubmodule(one)]),
    ...(await entriesFromGit(root, 'HEAD', [...sparse], access, { all: index })),
  ];
  return {
    tree: absent.length > 0 ? disk.overlay(new Map(absent)) : disk,
    unwatched: new Set(flagged.filter((one) => !sparse.has(one)).map(({ path }) => path)),
  };
}

export async function openRepository(cwd: string, access?: PromisorAccess): Promise<Repository> {
  const start = realpathSync(cwd);
  const gitRoot = findGitRoot(start);
  const listing = gitRoot ? await gitTree(gitRoot, access) : undefined;
  const root = gitRoot ?? start;
  const remotes = lazy(async () => {
    const lines = listing && (await tryGit(root, ['config', '--get-regexp', '^remote\\..*\\.url$']));
    return (lines ?? '').split('\n').flatMap((line) => line.split(' ').slice(1, 2));
  });
  return {
    root,
    ...(listing ?? { tree: diskTree(root), unwatched: new Set() }),
    isGit: listing !== undefined,
    isUnreadable: gitRoot !== undefined && !listing,
    remotes,
  };
}
