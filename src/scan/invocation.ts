import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, UsageError } from '../base/errors.ts';
import { CONFIG_FILE, type Config } from '../config/config.ts';
import { parseConfig } from '../config/load.ts';
import type { ScanOptions } from '../config/options.ts';
import { Cache, defaultCacheFolder } from '../host/cache.ts';
import { type Commit, openCommit } from '../host/commit.ts';
import { readBlob } from '../host/disk.ts';
import { Fetcher } from '../host/fetcher.ts';
import { Renderer } from '../host/renderer.ts';
import { openRepository, type Repository } from '../host/repository.ts';
import type { ManifestReader } from '../sources/manifests/reader.ts';
import { leavesRoot, pathFromRoot } from '../tree/paths.ts';
import type { Tree } from '../tree/tree.ts';
import { oneOf, type Target, targetsOf } from './targets.ts';

/** One version of the repository, with the configuration that it holds. */
export interface Side {
  tree: Tree;
  config: Config;
  isBase: boolean;
}

/** What stays the same for the whole of one command. */
export interface Invocation {
  options: ScanOptions;
  cwd: string;
  repository: Repository;
  head: Side;
  base?: Side & Commit;
  /** The configuration that decides the gate: the base's, so that a change cannot excuse itself. */
  policy: Config;
  targets: Target[];
  /** What is judged, from the root. Empty when only standard input is. */
  paths: string[];
  renderer: Renderer;
  fetcher: Fetcher;
  /** By the kinds that they read. Both sides share them, and so parse an unchanged file once. */
  readers: Map<string, ManifestReader>;
  notes: string[];
}

/** A path that the user typed, from the repository root; undefined if it is outside. */
export function typedPath(
  { cwd, repository }: Pick<Invocation, 'cwd' | 'repository'>,
  typed: string,
): string | undefined {
  const absolute = resolve(cwd, existsSync(resolve(cwd, typed)) ? typed : typed.replaceAll('\\', '/'));
  const candidates = [absolute, ...(existsSync(absolute) ? [realpathSync(absolute)] : [])];
  return candidates.map((path) => pathFromRoot(repository.root, path)).find((path) => !leavesRoot(path));
}

export function asUsage<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new UsageError(error.place ? `${error.place.file}:${error.place.line}: ${error.message}` : error.message);
  }
}

function configOf(
  place: Pick<Invocation, 'cwd' | 'repository'>,
  tree: Tree,
  typed: string | undefined,
): Promise<Config> {
  const inside = typed === undefined ? CONFIG_FILE : typedPath(place, typed);
  if (inside === undefined)
    return parseConfig(
      `${typed}`,
      asUsage(() => readBlob(resolve(place.cwd, `${typed}`), `${typed}`)),
    );
  const file =
    typed === undefined && !asUsage(() => tree.typeOf(inside)) && asUsage(() => tree.typeOf('.podgate.yml'))
      ? '.podgate.yml'
      : inside;
  const blob = asUsage(() => tree.read(file));
  if (!blob && typed !== undefined && tree === place.repository.tree)
    throw new UsageError(`--config: ${typed} does not exist`);
  return parseConfig(file, blob);
}

/** A broken configuration at the base must not block the change that mends it. */
async function baseConfigOf(
  place: Pick<Invocation, 'cwd' | 'repository'>,
  tree: Tree,
  typed: string | undefined,
  notes: string[],
): Promise<Config> {
  try {
    return await configOf(place, tree, typed);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    notes.push(`The base's configuration is invalid, so the defaults stand in for it: ${error.message.split('\n')[0]}`);
    return parseConfig(CONFIG_FILE, undefined);
  }
}

function scopeOf(place: Pick<Invocation, 'cwd' | 'repository'>, { paths, stdin }: ScanOptions): string[] {
  return (paths?.length ? paths : stdin === undefined ? ['.'] : []).map((typed) => {
    const path = typedPath(place, typed);
    if (path === undefined)
      throw new UsageError(
        `${typed} is outside ${place.repository.root}; run podgate from its own repository or folder`,
      );
    if (!existsSync(resolve(place.repository.root, path))) throw new UsageError(`${typed} does not exist`);
    return path;
  });
}

export async function openInvocation(options: ScanOptions): Promise<Invocation> {
  if (options.cwd !== undefined && !existsSync(options.cwd)) throw new UsageError(`${options.cwd} does not exist`);
  const cwd = realpathSync(options.cwd ?? process.cwd());
  const repository = await openRepository(cwd);
  const place = { cwd, repository };
  const notes: string[] = [];
  if (repository.isUnreadable)
    notes.push('git cannot read this repository, so every file that .gitignore names is left out, tracked or not.');
  const head = { tree: repository.tree, config: await configOf(place, repository.tree, options.config), isBase: false };
  const commit = options.base === undefined ? undefined : await openCommit(repository, options.base);
  const base = commit && {
    ...commit,
    config: await baseConfigOf(place, commit.tree, options.config, notes),
    isBase: true,
  };
  const policy =
    (oneOf('--policy-from', options.policyFrom, ['base', 'head']) !== 'head' && base?.config) || head.config;
  const cache =
    options.cache === false ? undefined : Cache.open(options.cache ?? defaultCacheFolder(), repository.root);
  if (!cache && options.cache)
    notes.push('The cache folder is inside the scanned tree, where it cannot be trusted, so it is not used.');
  const seconds = options.timeoutSeconds;
  return {
    ...place,
    options,
    head,
    base,
    policy,
    notes,
    targets: targetsOf(policy.settings, options),
    paths: scopeOf(place, options),
    renderer: new Renderer(cache, seconds),
    fetcher: new Fetcher(
      { enabled: options.fetch === true, hosts: policy.settings.fetch?.hosts ?? [], seconds },
      cache,
    ),
    readers: new Map(),
  };
}
