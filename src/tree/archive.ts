// Unpacks an archive in memory, within the limits.

import { gunzipSync } from 'node:zlib';
import { Parser } from 'tar/parse';
import { InputError } from '../base/errors.ts';
import { LIMITS, mebibytes } from '../base/limits.ts';
import { Blob } from './blob.ts';
import { leavesRoot, normalizePath } from './paths.ts';
import { Tree } from './tree.ts';

function inflate(archive: Blob, name: string): Buffer {
  try {
    return gunzipSync(archive.bytes, { maxOutputLength: LIMITS.archiveBytes });
  } catch (error) {
    if (error instanceof RangeError)
      throw new InputError(`${name} unpacks past the limit of ${mebibytes(LIMITS.archiveBytes)}`);
    throw new InputError(`${name} is not a gzip archive`);
  }
}

/** The regular files of a .tgz, in memory. */
export function unpack(archive: Blob, name: string): Tree {
  const files = new Map<string, Blob>();
  let problem: string | undefined;
  const parser = new Parser({
    onReadEntry(entry) {
      const path = normalizePath(entry.path);
      const parts: Buffer[] = [];
      if (leavesRoot(path)) problem = `it holds the path ${path}`;
      entry.on('data', (part) => parts.push(part));
      entry.on('end', () => entry.type.endsWith('File') && files.set(path, new Blob(Buffer.concat(parts))));
    },
  });
  parser.on('error', (error: Error) => {
    problem = error.message;
  });
  const content = inflate(archive, name);
  // The parser would inflate a second layer by itself, with no limit.
  if (content[0] === 0x1f || content[0] === 0x28) problem = 'it is compressed twice';
  else parser.end(content);
  if (files.size > LIMITS.unitFiles) problem = `it is over the limit of ${LIMITS.unitFiles} files`;
  if (problem || files.size === 0)
    throw new InputError(`${name} cannot be unpacked: ${problem ?? 'it holds no files'}`);
  return Tree.of(files);
}
