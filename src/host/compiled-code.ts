// Loads a bundle from V8's compiled form of it, where an earlier run has left one. Compiling is half of a small scan.

import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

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

/** Runs an ASCII CommonJS bundle. The first run only leaves an empty `compiledFile`, as on a CI runner there is no second. */
export function runBundle(filename: string, compiledFile: string | undefined, load: NodeJS.Require): void {
  const known = compiledFile ? read(compiledFile) : undefined;
  const script = new Script(`(function (require) {${readFileSync(filename, 'latin1')}\n})`, {
    filename,
    cachedData: known?.length ? known : undefined,
  });
  if (compiledFile && !known?.length)
    process.once('exit', (status) => {
      if (status < 2) keep(compiledFile, () => (known ? script.createCachedData() : Buffer.alloc(0)));
    });
  script.runInThisContext()(load);
}
