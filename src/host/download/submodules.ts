// Finds a commit's submodules, and where each comes from.

import { InputError } from '../../base/errors.ts';
import { type GitOptions, tryGit } from '../git.ts';
import { type Listed, SUBMODULE } from '../objects.ts';

export interface Submodule {
  path: string;
  id: string;
  /** As `.gitmodules` has it. */
  url: string | undefined;
}

export async function submodulesOf(
  cwd: string,
  commit: string,
  files: readonly Listed[],
  options: GitOptions,
): Promise<Submodule[]> {
  const links = files.filter(({ mode }) => mode === SUBMODULE);
  if (links.length === 0) return [];
  const args = ['config', '--null', '--no-includes', `--blob=${commit}:.gitmodules`, '--list'];
  const settings = ((await tryGit(cwd, args, options)) ?? '').split('\0').map((pair) => pair.split('\n'));
  return links.map(({ path, id }) => {
    const pathKey = settings.find(([key, value]) => key?.endsWith('.path') && value === path)?.[0];
    return { path, id, url: settings.findLast(([key]) => key === pathKey?.replace(/path$/, 'url'))?.[1] };
  });
}

/** A URL that starts with `./` or `../` is relative to the outer repository's, taken as a folder. */
export function submoduleUrl(written: string | undefined, outer: string): string {
  if (!written) throw new InputError('.gitmodules gives no URL for it');
  const [, steps, rest] = /^((?:\.\.?\/)+)(.*)$/.exec(written) ?? [];
  if (!steps) return written;
  const [, host = '', path = ''] = /^(\w+:\/\/[^/]+\/|[^/:]+:)(.*)$/.exec(outer) ?? [];
  const folders = path.split('/').filter(Boolean);
  const kept = Math.max(0, folders.length - (steps.match(/\.\.\//g)?.length ?? 0));
  return host + [...folders.slice(0, kept), rest].join('/');
}
