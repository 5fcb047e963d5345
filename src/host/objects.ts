// Reads files' content from git's object store, which in a partial clone may lack some.

import { InputError } from '../base/errors.ts';
import { LIMITS, mebibytes } from '../base/limits.ts';
import { Blob } from '../tree/blob.ts';
import { ancestorsOf, folderOf, isDataFile, joinPath } from '../tree/paths.ts';
import type { Entry } from '../tree/tree.ts';
import { type GitOptions, git, mustGit, nulSeparated, tryGit } from './git.ts';

/** One line of a commit's or the index's listing. */
export interface Listed {
  path: string;
  mode: string;
  id: string;
}

/** The environment in which git may fetch what a partial clone lacks; undefined if it must not. */
export type PromisorAccess = NodeJS.ProcessEnv | undefined;

export const SUBMODULE = '160000';
const LINK = '120000';
const EXECUTABLE = '100755';

export async function listCommit(root: string, commit: string, options?: GitOptions): Promise<Listed[]> {
  return nulSeparated(await mustGit(root, ['ls-tree', '-r', '-z', commit], options)).map((line) => {
    const tab = line.indexOf('\t');
    const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
    return { mode, id, path: line.slice(tab + 1) };
  });
}

/** Those of the objects that a partial clone lacks, after fetching in one go what `access` allows. */
async function missingObjects(
  root: string,
  commit: string,
  ids: string[],
  access: PromisorAccess,
): Promise<Set<string>> {
  const promisors = await tryGit(root, ['config', '--get-regexp', '^remote\\..*\\.promisor$']);
  const remote = /^remote\.(.+)\.promisor true$/m.exec(promisors ?? '')?.[1];
  if (!remote) return new Set();
  const lacking = async (): Promise<Set<string>> => {
    const listing = await tryGit(root, ['rev-list', '--objects', '--missing=print', '--no-walk', commit]);
    const absent = new Set(listing?.match(/(?<=^\?)\w+/gm));
    return new Set(ids.filter((id) => absent.has(id)));
  };
  const missing = await lacking();
  if (missing.size === 0 || !access) return missing;
  const flags = [
    '--quiet',
    '--no-tags',
    '--no-write-fetch-head',
    '--recurse-submodules=no',
    '--filter=blob:none',
    '--stdin',
  ];
  const options = { env: access, input: `${[...missing].join('\n')}\n`, seconds: LIMITS.fetchSeconds };
  await git(root, ['-c', 'fetch.negotiationAlgorithm=noop', 'fetch', ...flags, '--', remote], options);
  return lacking();
}

/** The content of each object that is within the size limit. */
export async function readObjects(root: string, ids: string[], options?: GitOptions): Promise<Map<string, Buffer>> {
  const objects = new Map<string, Buffer>();
  if (ids.length === 0) return objects;
  const sizes = await mustGit(root, ['cat-file', '--batch-check'], { ...options, input: `${ids.join('\n')}\n` });
  const small = sizes
    .toString()
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([, , size]) => Number(size) <= LIMITS.fileBytes);
  const output = await mustGit(root, ['cat-file', '--batch'], {
    ...options,
    input: small.map(([id]) => `${id}\n`).join(''),
  });
  let position = 0;
  for (const [id = '', , size] of small) {
    const start = output.indexOf('\n', position) + 1;
    objects.set(id, output.subarray(start, start + Number(size)));
    position = start + Number(size) + 1;
  }
  return objects;
}

export function objectEntry(path: string, mode: string, content: Buffer | undefined): Entry {
  if (content && mode === LINK) return { type: 'link', target: content.toString() };
  const blob = content && new Blob(content);
  const read = (): Blob => {
    if (blob) return blob;
    throw new InputError(`${path} is over the file size limit of ${mebibytes(LIMITS.fileBytes)}`);
  };
  return { type: 'file', read, isExecutable: () => mode === EXECUTABLE };
}

export function absentSubmodule({ path, id }: Listed): Entry {
  const reason = `${path} is a submodule that is not checked out; check it out with submodules: true, or exclude it`;
  return { type: 'unavailable', id, error: new InputError(reason, undefined, 'submodule') };
}

/** A file that nothing is likely to read: it is no manifest, and lies in no chart or kustomization. */
function bystanders(all: readonly Listed[]): (file: Listed) => boolean {
  const anchors = all.filter(({ path }) => /(?:^|\/)(?:Chart|[kK]ustomization)(?:\.ya?ml)?$/.test(path));
  const units = new Set(anchors.map(({ path }) => folderOf(path)));
  return ({ path, mode }) =>
    mode !== LINK && !isDataFile(path) && !ancestorsOf(path).some((folder) => units.has(folder));
}

/**
 * Entries for some of a commit's files, by their path under `prefix`.
 * @param all when given, the whole listing: bystanders are then not read, as a sparse checkout may leave out gigabytes.
 */
export async function entriesFromGit(
  root: string,
  commit: string,
  files: readonly Listed[],
  access: PromisorAccess,
  { all, prefix = '.' }: { all?: readonly Listed[]; prefix?: string } = {},
): Promise<[string, Entry][]> {
  if (files.length === 0) return [];
  const isBystander = all ? bystanders(all) : () => false;
  const ids = files.filter((file) => !isBystander(file)).map(({ id }) => id);
  const missing = await missingObjects(root, commit, ids, access);
  const objects = await readObjects(
    root,
    ids.filter((id) => !missing.has(id)),
  );
  return files.map((file) => {
    const path = joinPath(prefix, file.path);
    if (!isBystander(file) && !missing.has(file.id)) return [path, objectEntry(path, file.mode, objects.get(file.id))];
    const reason = `${path} is not checked out, and could not be read from git; check it out, or run with --fetch`;
    const code = isBystander(file) ? 'invalid' : 'not-checked-out';
    return [path, { type: 'unavailable', id: file.id, error: new InputError(reason, undefined, code) }];
  });
}
