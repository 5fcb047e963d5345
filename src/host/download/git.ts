// Downloads one commit of a git repository.

import { InputError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { newestIn } from '../../gotemplate/functions/constraints.ts';
import { Tree } from '../../tree/tree.ts';
import { withTemporaryFolder } from '../cleanup.ts';
import { fetchEnvironment } from '../environment.ts';
import { type GitOptions, mustGit } from '../git.ts';
import { listCommit, objectEntry, readObjects, SUBMODULE } from '../objects.ts';
import type { Access, GitReference } from './access.ts';

/** A file's path, git mode, and size; -1 for one that was too large to keep. */
type Packed = [path: string, mode: string, size: number];

/** A redirect could lead beyond the list, and git cannot be asked where to. */
const FOR_LISTED_HOSTS = {
  GIT_ALLOW_PROTOCOL: 'https:http:ssh:git',
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: 'http.followRedirects',
  GIT_CONFIG_VALUE_0: 'false',
};

async function newestTag(cwd: string, url: string, range: string, options: GitOptions): Promise<string | undefined> {
  const lines = (await mustGit(cwd, ['ls-remote', '--tags', '--refs', '--', url], options)).toString().split('\n');
  const tags = lines.map((line) => line.replace(/^.*refs\/tags\//, ''));
  const tag = newestIn(range, tags);
  return tag && `refs/tags/${tag}`;
}

/** Returns the name under which git now knows the commit. */
async function fetchCommit(cwd: string, url: string, wanted: string, options: GitOptions): Promise<string> {
  try {
    await mustGit(cwd, ['fetch', '--quiet', '--depth=1', '--no-tags', '--', url, wanted], options);
    return 'FETCH_HEAD';
  } catch (error) {
    if (!(error instanceof InputError) || error.code === 'runner' || !/^[0-9a-f]{7,40}$/i.test(wanted)) throw error;
    // No server takes a short id, and some take no id at all, so it is looked for in the whole history.
    await mustGit(cwd, ['fetch', '--quiet', '--tags', '--', url, '+refs/heads/*:refs/heads/*'], options);
    return (await mustGit(cwd, ['rev-parse', '--verify', `${wanted}^{commit}`], options)).toString().trim();
  }
}

/** One commit's files as a single buffer: a line of JSON that lists them, then their bytes. Nothing is checked out. */
function packCommit({ url, ref, range }: GitReference, access: Access): Promise<Buffer> {
  const { listed } = access.check(url);
  const isName = /^\w[\w./+@#=-]*$/.test(ref ?? 'HEAD');
  if (!isName && !range) throw new InputError('that is no branch, tag or commit');
  const env = { ...fetchEnvironment(), ...(listed ? FOR_LISTED_HOSTS : { GIT_ALLOW_PROTOCOL: 'https' }) };
  const options = { env, seconds: access.seconds ?? LIMITS.fetchSeconds };
  return withTemporaryFolder(async (cwd) => {
    await mustGit(cwd, ['init', '--quiet', '--bare', '--template='], options);
    const wanted = range ? ((await newestTag(cwd, url, range, options)) ?? (isName && ref)) : (ref ?? 'HEAD');
    if (!wanted) throw new InputError('no tag is in that range');
    const commit = await fetchCommit(cwd, url, wanted, options);
    const files = (await listCommit(cwd, commit, options)).filter(({ mode }) => mode !== SUBMODULE);
    const objects = await readObjects(
      cwd,
      files.map(({ id }) => id),
    );
    const listing = files.map(({ path, mode, id }): Packed => [path, mode, objects.get(id)?.length ?? -1]);
    return Buffer.concat([
      Buffer.from(`${JSON.stringify(listing)}\n`),
      ...files.flatMap(({ id }) => objects.get(id) ?? []),
    ]);
  });
}

export function downloadCommit(reference: GitReference, access: Access): Promise<Buffer> {
  return packCommit(reference, access).catch((error: unknown) => {
    // GitLab redirects a URL without the suffix to the one with it.
    const isRedirect = error instanceof InputError && /error: 30\d/.test(error.message);
    if (!isRedirect || reference.url.endsWith('.git')) throw error;
    return packCommit({ ...reference, url: reference.url.replace(/\/*$/, '.git') }, access);
  });
}

export function readPackedCommit(packed: Buffer): Tree {
  let position = packed.indexOf('\n') + 1;
  const listing: Packed[] = JSON.parse(packed.toString('utf8', 0, position));
  const entries = listing.map(([path, mode, size]) => {
    const content = size < 0 ? undefined : packed.subarray(position, position + size);
    position += content?.length ?? 0;
    return [path, objectEntry(path, mode, content)] as const;
  });
  return Tree.ofEntries(new Map(entries));
}
