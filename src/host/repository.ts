import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lazy, sortedUnique } from '../base/collections.ts';
import type { Tree } from '../tree/tree.ts';
import { diskTree } from './disk.ts';
import { git, nulSeparated, tryGit } from './git.ts';

export interface Repository {
  /** The git top level, else the working folder. */
  root: string;
  tree: Tree;
  isGit: boolean;
  /** It has a .git, and git is missing or refuses to read it. */
  isUnreadable: boolean;
  remotes(): Promise<string[]>;
}

function findGitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : findGitRoot(dirname(folder));
}

/** Tracked files whatever .gitignore says, untracked ones that it does not ignore, and those of submodules. */
async function listFiles(root: string): Promise<string[] | undefined> {
  const all = await git(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  if (!all.ok) return undefined;
  const hasModules = existsSync(join(root, '.gitmodules'));
  const nested = hasModules ? nulSeparated((await git(root, ['ls-files', '-z', '--recurse-submodules'])).stdout) : [];
  return sortedUnique([...nulSeparated(all.stdout), ...nested].filter((path) => !path.endsWith('/')));
}

export async function openRepository(cwd: string): Promise<Repository> {
  const start = realpathSync(cwd);
  const gitRoot = findGitRoot(start);
  const listing = gitRoot ? await listFiles(gitRoot) : undefined;
  const root = gitRoot ?? start;
  const remotes = lazy(async () => {
    const lines = listing && (await tryGit(root, ['config', '--get-regexp', '^remote\\..*\\.url$']));
    return (lines ?? '').split('\n').flatMap((line) => line.split(' ').slice(1, 2));
  });
  return {
    root,
    tree: diskTree(root, listing),
    isGit: listing !== undefined,
    isUnreadable: gitRoot !== undefined && !listing,
    remotes,
  };
}
