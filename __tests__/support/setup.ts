import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

/** Gives every run its own build and cache, so that tests see today's source and nothing of the user's. */
export default function setup() {
  const scratch = mkdtempSync(join(tmpdir(), 'pg-tests-'));
  process.env.PODGATE_TEST_DIST = join(scratch, 'dist');
  process.env.PODGATE_CACHE_DIR = join(scratch, 'cache');
  process.env.PATH = [process.env.PATH, resolve('.tools/bin')].join(delimiter);
  execFileSync(process.execPath, ['scripts/bundle.mjs', process.env.PODGATE_TEST_DIST, '--code-only']);
  return () => rmSync(scratch, { recursive: true, force: true });
}
