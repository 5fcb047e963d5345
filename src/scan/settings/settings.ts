// The first stage. Decides what is scanned and under which settings; every mistake of usage is refused here.

import { asUsage, UsageError } from '../../base/errors.ts';
import type { Config } from '../../config/config.ts';
import { evidentPlatform } from '../../config/evident-platform.ts';
import { parseFlags } from '../../config/flags.ts';
import type { ScanOptions } from '../../config/options.ts';
import { exclusionsOf, resolveSettings, type Settings, type ValuesFile } from '../../config/settings.ts';
import { Cache, defaultCacheFolder } from '../../host/cache.ts';
import { type Commit, openCommit } from '../../host/commit.ts';
import { userEnvironment } from '../../host/environment.ts';
import { Fetcher } from '../../host/fetcher.ts';
import { Renderer } from '../../host/renderer.ts';
import { openRepository } from '../../host/repository.ts';
import { type Folders, readTyped, scannedPath, typedPath, workingFolder } from '../../host/typed-paths.ts';
import { valuesFromSet } from '../../sources/helm/values.ts';
import type { ManifestReader } from '../../sources/manifests/reader.ts';
import type { Revision } from '../../sources/source.ts';
import { normalizePath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import { baseConfigOf, configOf, hasConfig } from './config-file.ts';
import { adopted } from './first-configuration.ts';
import { formerPaths } from './moved-paths.ts';
import { expandPaths, withNamedFiles } from './named-paths.ts';

/** The programs and downloads of one command. They remember, so that identical work is done once. */
export interface Tools {
  renderer: Renderer;
  fetcher: Fetcher;
  /** By the kinds that they read. Both revisions share them, and so parse an unchanged file once. */
  readers: Map<string, ManifestReader>;
  remotes(): Promise<string[]>;
}

export type BaseRevision = Revision & Commit;

export interface ScanInput {
  settings: Settings;
  head: Revision;
  base?: BaseRevision;
  /** The configuration that decides the gate. */
  policy: Config;
  tools: Tools;
  notes: readonly string[];
}

function valuesFile(folders: Folders, tree: Tree, typed: string): ValuesFile {
  const path = typedPath(folders, typed);
  if (path === undefined) return { path: normalizePath(typed), outside: asUsage(() => readTyped(folders, typed)) };
  if (!asUsage(() => tree.read(path))) throw new UsageError(`--values: ${typed} does not exist`);
  return { path };
}

export async function openScan(options: ScanOptions): Promise<Readonly<ScanInput>> {
  const flags = parseFlags(options);
  for (const text of options.set ?? []) asUsage(() => valuesFromSet(text));
  const cwd = workingFolder(options.cwd);
  const access = options.gitEnvironment ?? userEnvironment();
  const repository = await openRepository(cwd, options.gitEnvironment || options.fetch ? access : undefined);
  const { root, tree, isGit, remotes } = repository;
  const folders = { root, cwd };
  const config = await configOf(folders, tree, options.config, true);
  const commit = options.base === undefined ? undefined : await openCommit(repository, options.base, access);
  const isFirst =
    commit !== undefined &&
    hasConfig(folders, tree, options.config) &&
    ![options.config, undefined].some((typed) => hasConfig(folders, commit.tree, typed));
  const atBase =
    commit &&
    (isFirst
      ? { ...adopted(config, tree, commit), notes: [] }
      : { ...(await baseConfigOf(folders, commit.tree, options.config)), tree: commit.tree });
  const policy = (flags.policyFrom === 'base' && atBase?.config) || config;
  const typed = options.paths?.length ? options.paths : options.stdin === undefined ? ['.'] : [];
  const namedPaths = expandPaths(
    tree,
    typed.map((path) => scannedPath(folders, tree, path)),
  );
  const { named } = namedPaths;
  const paths = [...namedPaths.paths, ...(commit ? formerPaths(namedPaths.paths, tree, commit) : [])];
  const values = (options.values ?? []).map((file) => valuesFile(folders, tree, file));
  // Outside a repository, piped manifests have nothing to do with whatever lies in the working folder.
  const scanned = paths.length === 0 && !isGit ? tree.listing([]) : withNamedFiles(tree, namedPaths);
  const namesCluster =
    flags.clusters.length > 0 || policy.settings.cluster !== undefined || policy.settings.clusters !== undefined;
  const policyTree = commit && policy !== config ? commit.tree : scanned;
  const evident = namesCluster ? undefined : evidentPlatform(policyTree, exclusionsOf(options, policy.settings));
  const locations = { ...folders, paths, named, values, evident };
  const settings = resolveSettings(options, flags, locations, policy.settings, config.settings, isFirst);
  const cache = options.cache === false ? undefined : Cache.open(options.cache ?? defaultCacheFolder(), root);
  const seconds = settings.timeoutSeconds;
  return Object.freeze({
    settings,
    head: { tree: scanned, config, isBase: false },
    base: commit &&
      atBase && { ...commit, tree: withNamedFiles(atBase.tree, namedPaths), config: atBase.config, isBase: true },
    policy,
    tools: {
      renderer: new Renderer(cache, seconds),
      fetcher: new Fetcher({ ...settings.fetch, seconds }, cache),
      readers: new Map(),
      remotes,
    },
    notes: [
      repository.isUnreadable &&
        'git cannot read this repository, so every file that .gitignore names is left out, tracked or not.',
      ...(atBase?.notes ?? []),
      !cache &&
        options.cache &&
        'The cache folder is inside the scanned tree, where it cannot be trusted, so it is not used.',
    ].filter((note) => typeof note === 'string'),
  });
}
