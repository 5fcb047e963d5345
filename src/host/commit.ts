// Decides what the base holds: its commit, and nothing of the working copy but the files that are the same in both.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { tolerant, UsageError } from '../base/errors.ts';
import { folderOf, joinPath, nameOf } from '../tree/paths.ts';
import { type Entry, Tree } from '../tree/tree.ts';
import { mustGit, nulSeparated, tryGit } from './git.ts';
import { absentSubmodule, entriesFromGit, type Listed, listCommit, type PromisorAccess, SUBMODULE } from './objects.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  sha: string;
  tree: Tree;
  /** The files that differ from the working copy. */
  changed: ReadonlySet<string>;
}

/** What `helm dependency build` downloads. A chart uses an untracked one only if it is the version that it asks for. */
const DEPENDENCY_ARCHIVE = /(?:^|\/)charts\/[^/]+\.tgz$/;

async function resolveCommit(folder: string, ref: string): Promise<string | undefined> {
  return (await tryGit(folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]))?.trim();
}

/**
 * The commit's files in the repository or submodule at `prefix`. One that is as in the working copy shares its entry, and
 * so is read and parsed once.
 */
async function entriesAt(
  repository: Repository,
  prefix: string,
  sha: string,
  access: PromisorAccess,
): Promise<[string, Entry][]> {
  const { root, tree, unwatched } = repository;
  const folder = join(root, prefix);
  const [listing, differing] = await Promise.all([
    listCommit(folder, sha),
    mustGit(
      folder,
      ['diff', '--raw', '-z', '--no-abbrev', '--no-renames', '--no-ext-diff', '--ignore-submodules', sha, '--'],
      {
        env: access,
      },
    ).then((output) => new Set(nulSeparated(output).filter((_, index) => index % 2 === 1))),
  ]);
  const entries: [string, Entry][] = [];
  const unshared: Listed[] = [];
  for (const file of listing) {
    const path = joinPath(prefix, file.path);
    const own = differing.has(file.path) || unwatched.has(path) ? undefined : tree.entry(path);
    if (file.mode === SUBMODULE) {
      const isThere = existsSync(join(root, path, '.git')) && (await resolveCommit(join(root, path), file.id));
      const isSame = own?.type === 'unavailable' && own.id === file.id;
      if (!isThere) entries.push([path, isSame ? own : absentSubmodule({ ...file, path })]);
      else for (const entry of await entriesAt(repository, path, file.id, access)) entries.push(entry);
    } else if (own) entries.push([path, own]);
    else unshared.push(file);
  }
  return [...entries, ...(await entriesFromGit(folder, sha, unshared, access, { prefix }))];
}

function untrackedArchives({ tree }: Repository, tracked: ReadonlyMap<string, Entry>): [string, Entry][] {
  const folders = [...tracked.keys()]
    .filter((path) => nameOf(path) === 'Chart.yaml')
    .map((path) => joinPath(folderOf(path), 'charts'));
  const paths = folders.flatMap((folder) =>
    (tolerant(() => tree.list(folder)) ?? []).map((name) => joinPath(folder, name)),
  );
  return paths.flatMap((path): [string, Entry][] => {
    const entry = DEPENDENCY_ARCHIVE.test(path) && !tree.isTracked(path) && !tracked.has(path) && tree.entry(path);
    return entry ? [[path, entry]] : [];
  });
}

export async function openCommit(repository: Repository, ref: string, access: PromisorAccess): Promise<Commit> {
  const { root, tree: head, isGit } = repository;
  if (!isGit) throw new UsageError(`--base needs a git repository, and ${root} is not one`);
  const sha = await resolveCommit(root, ref);
  if (!sha)
    throw new UsageError(`--base: "${ref}" is not a commit in this repository; in a shallow clone, fetch it first`);
  const tracked = new Map(await entriesAt(repository, '.', sha, access));
  const tree = Tree.ofEntries(new Map([...tracked, ...untrackedArchives(repository, tracked)]), (path) =>
    tracked.has(path),
  );
  const changed = [...head.files(), ...tracked.keys()].filter((path) => head.entry(path) !== tree.entry(path));
  return { sha, tree, changed: new Set(changed) };
}
