#!/usr/bin/env node
// Starts the CLI's bundle from V8's compiled form of it, where an earlier run has left one. Compiling is half of a small scan.

import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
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

function read(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

/** Whole or not at all, and never a reason to fail. */
function keep(file: string, content: () => Buffer): void {
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, '');
    try {
      writeFileSync(draft, content());
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // A folder that is not the user's to write in only costs time.
  }
}

// V8 takes only what it compiled under the same flags. So Node's own modules are loaded before they change, and ours after.
for (const name of ['child_process', 'crypto', 'os', 'util']) require(`node:${name}`);
void [process.stdout, process.stderr];
tuneForOneScan();

const file = compiledFile();
const known = file ? read(file) : undefined;
const filename = join(__dirname, 'cli-main.js');
const script = new Script(`(function (require) {${readFileSync(filename, 'latin1')}\n})`, {
  filename,
  cachedData: known?.length ? known : undefined,
});
// The first run only leaves a mark, as on a CI runner there is no second.
if (file && !known?.length)
  process.once(
    'exit',
    (status) => status < 2 && keep(file, () => (known ? script.createCachedData() : Buffer.alloc(0))),
  );
script.runInThisContext()(require);
