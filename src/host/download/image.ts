// Reads an image's configuration from its registry.

import { InputError } from '../../base/errors.ts';
import { type Json, listAt, stringAt } from '../../base/json.ts';
import type { ImageReference } from '../../images/reference.ts';
import { sha256 } from '../../tree/blob.ts';
import type { Cache } from '../cache.ts';
import type { Access } from './access.ts';
import { parseJson, Registry } from './registry.ts';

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
  const registry = new Registry(`oci://${name}`, access);
  const manifest = await registry.read('manifests', image.digest ?? tag);
  const digest = image.digest ?? `sha256:${sha256(manifest)}`;
  const known = kept(digest);
  if (known !== undefined) return known;
  const forLinux = linuxDigest(parseJson(manifest));
  const own = parseJson(forLinux ? await registry.read('manifests', forLinux) : manifest);
  const configDigest = stringAt(own, 'config', 'digest');
  const config = configDigest ? parseJson(await registry.read('blobs', configDigest)) : null;
  if (!stringAt(config, 'rootfs', 'type')) throw new InputError('that is no container image');
  const user = stringAt(config, 'config', 'User') ?? '';
  cache?.set(`image user ${digest}`, Buffer.from(user));
  return user;
}
