// Keeps renders and downloads between runs.

import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, statSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { lazy } from '../base/collections.ts';
import { sha256 } from '../tree/blob.ts';
import { leavesRoot, pathFromRoot } from '../tree/paths.ts';
import { writeAtomically } from './write.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT_DAYS = 30;
const SUM_LENGTH = 64;
const SHARED_FOLDER = 'public-downloads';

function realLocation(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realLocation(dirname(path)), basename(path));
}

export function defaultCacheFolder(): string {
  return process.env.PODGATE_CACHE_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'podgate');
}

/** Renders and downloads by key. It never fails a scan: a damaged entry is a miss, a failed write is dropped. */
export class Cache {
  private pruned = false;

  private constructor(readonly folder: string) {}

  /** Undefined for a folder inside the scanned tree, where a pull request could plant entries. */
  static open(folder: string, root: string): Cache | undefined {
    const inside = (path: string): boolean => !leavesRoot(pathFromRoot(root, path));
    const real = realLocation(resolve(folder));
    return inside(resolve(folder)) || inside(real) ? undefined : new Cache(join(real, 'v1'));
  }

  /** The part for downloads that needed no login. It holds nothing secret, so it may leave the machine. */
  readonly shared = lazy(() => new Cache(join(dirname(this.folder), SHARED_FOLDER)));

  get(key: string): Buffer | undefined {
    const name = sha256(key);
    const file = join(this.folder, name);
    try {
      const stored = readFileSync(file);
      const content = stored.subarray(SUM_LENGTH);
      if (stored.toString('latin1', 0, SUM_LENGTH) !== sha256(name + sha256(content))) return undefined;
      if (Date.now() - statSync(file).mtimeMs > DAY_MS) utimesSync(file, new Date(), new Date());
      return content;
    } catch {
      return undefined;
    }
  }

  set(key: string, content: Buffer): void {
    const name = sha256(key);
    try {
      // Rendered output can hold Secrets.
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeAtomically(join(this.folder, name), Buffer.concat([Buffer.from(sha256(name + sha256(content))), content]));
      this.prune();
    } catch {
      // A full or read-only disk only costs time.
    }
  }

  private prune(): void {
    if (this.pruned) return;
    this.pruned = true;
    for (const name of readdirSync(this.folder).filter((entry) => /^[0-9a-f]{64}$/.test(entry))) {
      const file = join(this.folder, name);
      if (Date.now() - statSync(file).mtimeMs > KEPT_DAYS * DAY_MS) rmSync(file, { force: true });
    }
  }
}
