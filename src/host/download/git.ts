// Downloads one commit of a git repository.

import { InputError } from '../../base/errors.ts';
import { newestIn } from '../../gotemplate/functions/constraints.ts';
import type { Entry } from '../../tree/tree.ts';
import { withTemporaryFolder } from '../cleanup.ts';
import { type GitOptions, mustGit } from '../git.ts';
import { listCommit, objectEntry, readObjects, SUBMODULE } from '../objects.ts';
import type { Access, Download, GitReference } from './access.ts';
import type { GitRemote } from './git-remote.ts';
import { type Submodule, submodulesOf } from './submodules.ts';

/** A file's path, git mode, and size; -1 for one that was too large to keep. */
type Packed = [path: string, mode: string, size: number];

interface Listing {
  files: Packed[];
  submodules: Submodule[];
}

async function newestTag(remote: GitRemote, range: string): Promise<string | undefined> {
  const lines = (await remote.ask(['ls-remote', '--tags', '--refs'])).split('\n');
  const tags = lines.map((line) => line.replace(/^.*refs\/tags\//, ''));
  const tag = newestIn(range, tags);
  return tag && `refs/tags/${tag}`;
}

/** Returns the name under which git now knows the commit. */
async function fetchCommit(remote: GitRemote, wanted: string): Promise<string> {
  try {
    await remote.ask(['fetch', '--quiet', '--depth=1', '--no-tags'], wanted);
    return 'FETCH_HEAD';
  } catch (error) {
    if (!(error instanceof InputError) || error.code === 'runner' || !/^[0-9a-f]{7,40}$/i.test(wanted)) throw error;
    // No server takes a short id, and some take no id at all, so it is looked for in the whole history.
    await remote.ask(['fetch', '--quiet', '--tags'], '+refs/heads/*:refs/heads/*');
    return `${await mustGit(remote.cwd, ['rev-parse', '--verify', `${wanted}^{commit}`], remote.options)}`.trim();
  }
}

/** One commit's files as a single buffer: a line of JSON that lists them, then their bytes. Nothing is checked out. */
async function packCommit(cwd: string, commit: string, options: GitOptions): Promise<Buffer> {
  const listed = await listCommit(cwd, commit, options);
  const files = listed.filter(({ mode }) => mode !== SUBMODULE);
  const ids = files.map(({ id }) => id);
  const objects = await readObjects(cwd, ids, options);
  const listing: Listing = {
    files: files.map(({ path, mode, id }): Packed => [path, mode, objects.get(id)?.length ?? -1]),
    submodules: await submodulesOf(cwd, commit, listed, options),
  };
  return Buffer.concat([Buffer.from(`${JSON.stringify(listing)}\n`), ...ids.flatMap((id) => objects.get(id) ?? [])]);
}

/** @param isKept it goes into the cache, so it matters whether a login was needed. */
export function downloadCommit({ url, ref, range }: GitReference, access: Access, isKept: boolean): Promise<Download> {
  const isName = /^\w[\w./+@#=-]*$/.test(ref ?? 'HEAD');
  if (!isName && !range) throw new InputError('that is no branch, tag or commit');
  return withTemporaryFolder(async (cwd) => {
    // A commit from the cache is read without loading the HTTP client.
    const remote = new (await import('./git-remote.ts')).GitRemote(url, cwd, access);
    await mustGit(cwd, ['init', '--quiet', '--bare', '--template='], remote.options);
    const wanted = range ? ((await newestTag(remote, range)) ?? (isName && ref)) : (ref ?? 'HEAD');
    if (!wanted) throw new InputError('no tag is in that range');
    const content = await packCommit(cwd, await fetchCommit(remote, wanted), remote.options);
    return { content, isPublic: isKept && (await remote.isPublic()) };
  });
}

export function readPackedCommit(packed: Buffer): { entries: [string, Entry][]; submodules: Submodule[] } {
  let position = packed.indexOf('\n') + 1;
  const { files, submodules }: Listing = JSON.parse(packed.toString('utf8', 0, position));
  const entries = files.map(([path, mode, size]): [string, Entry] => {
    const content = size < 0 ? undefined : packed.subarray(position, position + size);
    position += content?.length ?? 0;
    return [path, objectEntry(path, mode, content)];
  });
  return { entries, submodules };
}
