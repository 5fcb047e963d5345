// Keeps public downloads between runs, in GitHub's cache. Renders and private downloads never go there: forks can read it.

import { existsSync, readdirSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { Cache, defaultCacheFolder } from '../host/cache.ts';
import { sha256 } from '../tree/blob.ts';
import type { Inputs } from './inputs.ts';
import { log } from './log.ts';

const PREFIX = 'podgate-downloads-';

/** An entry's name is the hash of its source, so the names tell whether anything was added. */
function listingOf(folder: string): string {
  return existsSync(folder) ? readdirSync(folder).sort().join() : '';
}

/** A cache that fails only costs time. */
async function attempt(work: Promise<unknown>): Promise<void> {
  await work.catch((error: unknown) => log(`GitHub's cache was not used: ${messageOf(error)}`));
}

export async function withKeptDownloads<T>({ scan, key }: Inputs, root: string, work: () => Promise<T>): Promise<T> {
  const cache = scan.fetch && scan.cache !== false ? Cache.open(scan.cache ?? defaultCacheFolder(), root) : undefined;
  const github = cache && (await import('@actions/cache'));
  if (!cache || !github?.isFeatureAvailable()) return work();
  const { folder } = cache.shared();
  // GitHub gives the newest entry with a prefix: this configuration's, else any other job's.
  const own = `${PREFIX}${key}-`;
  await attempt(github.restoreCache([folder], own, [own, PREFIX]));
  const before = listingOf(folder);
  const result = await work();
  const after = listingOf(folder);
  if (after !== before) await attempt(github.saveCache([folder], own + sha256(after)));
  return result;
}
