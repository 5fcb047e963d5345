// Decides which tag and layer of an OCI artifact a release means, and downloads that layer.

import { gzipSync } from 'node:zlib';
import { InputError } from '../../base/errors.ts';
import { listAt, stringAt, stringsAt } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { parseRemote } from '../../base/url.ts';
import { newestIn } from '../../gotemplate/functions/constraints.ts';
import { matchingTexts } from '../../gotemplate/functions/patterns.ts';
import { sha256 } from '../../tree/blob.ts';
import type { Access, ArtifactReference } from './access.ts';
import { withinTime } from './file.ts';
import { speaksPlainHttp } from './plain-http.ts';
import { parseJson, Registry } from './registry.ts';

const MANIFESTS = 'application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json';
const TAG_OR_DIGEST = /^(?:\w[\w.-]{0,127}|sha256:[0-9a-f]{64})$/;

async function newestTag(registry: Registry, range: string, filter: string | undefined): Promise<string> {
  let tags: string[] = [];
  for (let page: string | undefined = 'tags/list?n=1000'; page; ) {
    const { body, next } = await registry.get(page);
    tags = tags.concat(stringsAt(parseJson(body), 'tags'));
    page = next;
  }
  // A tag spells a version's "+" as "_".
  const tag = newestIn(range, filter ? matchingTexts(filter, tags) : tags, (one) => one.replace('_', '+'));
  if (!tag) throw new InputError('no tag is in that range');
  return tag;
}

async function verified(registry: Registry, kind: 'manifests' | 'blobs', ref: string): Promise<Buffer> {
  if (!TAG_OR_DIGEST.test(ref)) throw new InputError('that is no tag or digest');
  const { body } = await registry.get(`${kind}/${ref}`, kind === 'manifests' ? MANIFESTS : undefined);
  if (ref.startsWith('sha256:') && ref !== `sha256:${sha256(body)}`)
    throw new InputError('its content does not have the digest that it should');
  return body;
}

/** A .tgz. */
export async function downloadArtifact(reference: ArtifactReference, access: Access): Promise<Buffer> {
  const { url, ref = 'latest', range, filter, mediaType } = reference;
  const { listed } = access.check(url);
  const remote = parseRemote(url);
  if (remote?.scheme !== 'oci') throw new InputError('that is no oci:// URL');
  const seconds = access.seconds ?? LIMITS.fetchSeconds;
  const isPlain = listed && (await speaksPlainHttp(remote, seconds));
  return withinTime(seconds, async (signal) => {
    const host = remote.port ? `${remote.host}:${remote.port}` : remote.host;
    const registry = new Registry(isPlain ? 'http' : 'https', host, remote.path.replace(/^\/|\/$/g, ''), signal);
    const tag = range ? await newestTag(registry, range, filter) : ref.replace('+', '_');
    const layers = listAt(parseJson(await verified(registry, 'manifests', tag)), 'layers');
    const typed = layers.map((layer) => ({
      type: stringAt(layer, 'mediaType') ?? '',
      digest: stringAt(layer, 'digest'),
    }));
    const layer = mediaType
      ? typed.find(({ type }) => type === mediaType)
      : (typed.find(({ type }) => /tar/.test(type)) ?? typed[0]);
    if (!layer?.digest) throw new InputError(`it has no layer${mediaType ? ` of type ${mediaType}` : ''}`);
    const content = await verified(registry, 'blobs', layer.digest);
    return layer.type.endsWith('.tar') ? gzipSync(content) : content;
  });
}
