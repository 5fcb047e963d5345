#!/usr/bin/env node
// The `podgate` program: sets V8 up, then runs the bundle of main.ts.

import { join } from 'node:path';
import { runBundle } from '../host/compiled-code.ts';
import { tuneForOneScan } from './tuning.ts';

/** The bundler puts a hash of the bundle here. V8 itself only compares lengths. */
declare const BUNDLE_HASH: string;

/**
 * It lies beside the code, since whoever could plant it there could change the code too. Each command compiles other
 * functions. Undefined where that would write into the folder that is scanned.
 */
function compiledFile(): string | undefined {
  const command = /^[a-z]+$/.exec(process.argv[2] ?? '')?.[0];
  if (!command || process.env.NODE_DISABLE_COMPILE_CACHE || __dirname.startsWith(process.cwd())) return undefined;
  return join(__dirname, '.compiled', [BUNDLE_HASH, process.version, process.arch, command].join('-'));
}

// V8 takes only what it compiled under the same flags. So Node's own modules are loaded before they change, and ours after.
for (const name of ['child_process', 'crypto', 'os', 'util']) require(`node:${name}`);
void [process.stdout, process.stderr];
tuneForOneScan();

runBundle(join(__dirname, 'cli-main.js'), compiledFile(), require);
