import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { executable } from './path.mjs';

/** PODGATE_RELEASE_MIRROR names one folder that holds the makers' archives and checksum files. */
async function read(folder, file) {
  const url = `${(process.env.PODGATE_RELEASE_MIRROR ?? folder).replace(/\/$/, '')}/${file}`;
  const response = await fetch(url).catch((error) => {
    throw new Error(`${url}: ${error.cause?.message ?? error.message}`);
  });
  if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

/** Reads the output of `sha256sum`. */
function publishedChecksum(text, archive) {
  const rows = text.split('\n').map((line) => line.trim().split(/\s+\*?/));
  return rows.find(([, name]) => name === archive)?.[0];
}

/** Installs a tool from its maker's release into PREFIX/bin. Nothing is unpacked before the checksum agrees. */
export async function installRelease({ release: { folder, archive, checksums, inside }, links }, prefix) {
  const published = publishedChecksum(String(await read(folder, checksums)), archive);
  if (!published) throw new Error(`${checksums} does not list ${archive}`);
  const bytes = await read(folder, archive);
  const actual = createHash('sha256').update(bytes).digest('hex');
  if (actual !== published) throw new Error(`${archive} has SHA-256 ${actual}, but its maker published ${published}`);
  const unpacked = join(prefix, 'unpacked');
  for (const made of [unpacked, join(prefix, 'bin')]) mkdirSync(made, { recursive: true });
  writeFileSync(join(unpacked, archive), bytes);
  execFileSync('tar', ['-xf', archive], { cwd: unpacked });
  for (const program of Object.values(links).map(executable)) {
    renameSync(join(unpacked, inside, program), join(prefix, 'bin', program));
  }
  rmSync(unpacked, { recursive: true });
}
