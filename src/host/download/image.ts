// Reads an image's configuration from its registry, through skopeo or crane and the user's own logins.

import { InputError } from '../../base/errors.ts';
import { type Json, listAt, stringAt } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { parseRemote } from '../../base/url.ts';
import type { ImageReference } from '../../images/reference.ts';
import { sha256 } from '../../tree/blob.ts';
import type { Cache } from '../cache.ts';
import { withTemporaryFolder } from '../cleanup.ts';
import { fetchEnvironment } from '../environment.ts';
import { findProgram, run } from '../run.ts';
import type { Access } from './access.ts';
import { speaksPlainHttp } from './plain-http.ts';

type Part = 'manifest' | 'config';

const PROBE_SECONDS = 10;
const MOST_BYTES = 8 * 1024 * 1024;

const CLIENTS: Record<string, (part: Part, target: string, isPlain: boolean) => string[]> = {
  skopeo: (part, target, isPlain) => [
    'inspect',
    '--raw',
    ...(part === 'config' ? ['--config'] : []),
    `--tls-verify=${!isPlain}`,
    `docker://${target}`,
  ],
  crane: (part, target, isPlain) => [part, ...(isPlain ? ['--insecure'] : []), '--', target],
};

/** The end of a client's last line, which is the registry's own answer. */
function causeOf(stderr: string): string {
  const last = stderr.trim().split('\n').at(-1) ?? '';
  return (/msg="(.*)"$/.exec(last)?.[1] ?? last)
    .replaceAll('\\"', '"')
    .replace(/^Error(?: parsing image name "[^"]*")?: /, '');
}

function parsed(content: Buffer): Json {
  try {
    return JSON.parse(content.toString());
  } catch {
    throw new InputError('the registry did not answer with JSON');
  }
}

async function readerOf(
  { host }: ImageReference,
  access: Access,
): Promise<(part: Part, target: string) => Promise<Buffer>> {
  const [client] = Object.entries(CLIENTS).flatMap(([name, argsOf]) => {
    const program = findProgram(name);
    return program ? [{ name, program, argsOf }] : [];
  });
  if (!client) throw new InputError('neither skopeo nor crane is on PATH', undefined, 'runner');
  const { listed } = access.check(`oci://${host}`);
  const remote = parseRemote(`oci://${host}`);
  const seconds = access.seconds ?? LIMITS.fetchSeconds;
  const isPlain = remote !== undefined && (await speaksPlainHttp(remote, Math.min(seconds, PROBE_SECONDS)));
  if (isPlain && !listed) throw new InputError('http is allowed only for hosts listed under fetch.hosts');
  const { name, program, argsOf } = client;
  const env = { ...fetchEnvironment(), REGISTRY_AUTH_FILE: process.env.REGISTRY_AUTH_FILE };
  return (part, target) =>
    withTemporaryFolder(async (cwd) => {
      const options = { cwd, env, seconds, name, outputBytes: MOST_BYTES };
      const { ok, stdout, stderr } = await run(program, argsOf(part, target, isPlain), options);
      if (!ok) throw new InputError(causeOf(stderr) || `${name} failed`);
      return stdout;
    });
}

/** Of an image for several platforms, the one that most clusters run. */
function linuxDigest(manifest: Json): string | undefined {
  const all = listAt(manifest, 'manifests');
  const linux = all.filter((one) => stringAt(one, 'platform', 'os') === 'linux');
  const digest = stringAt(
    linux.find((one) => stringAt(one, 'platform', 'architecture') === 'amd64') ?? linux[0],
    'digest',
  );
  if (all.length > 0 && !/^sha256:[\da-f]{64}$/.test(digest ?? '')) throw new InputError('it has no image for Linux');
  return digest;
}

/** The `User` of an image's configuration. A tag is resolved in every run, and a digest is asked for once. */
export async function downloadImageUser(
  image: ImageReference,
  access: Access,
  cache: Cache | undefined,
): Promise<string> {
  const { host, name, tag = 'latest' } = image;
  access.check(`oci://${host}`);
  const kept = (digest: string): string | undefined => cache?.get(`image user ${digest}`)?.toString();
  const pinned = image.digest && kept(image.digest);
  if (pinned !== undefined) return pinned;
  const read = await readerOf(image, access);
  const manifest = await read('manifest', image.digest ? `${name}@${image.digest}` : `${name}:${tag}`);
  const digest = image.digest ?? `sha256:${sha256(manifest)}`;
  const known = kept(digest);
  if (known !== undefined) return known;
  const config = parsed(await read('config', `${name}@${linuxDigest(parsed(manifest)) ?? digest}`));
  if (!stringAt(config, 'rootfs', 'type')) throw new InputError('that is no container image');
  const user = stringAt(config, 'config', 'User') ?? '';
  cache?.set(`image user ${digest}`, Buffer.from(user));
  return user;
}
