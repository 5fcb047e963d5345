// Decides which tag and layer of an OCI artifact a release means, and downloads that layer.

import { gzipSync } from 'node:zlib';
import { InputError } from '../../base/errors.ts';
import { listAt, stringAt } from '../../base/json.ts';
import { newestIn, parseVersion } from '../../gotemplate/functions/constraints.ts';
import { matchingTexts } from '../../gotemplate/functions/patterns.ts';
import type { Access, ArtifactReference, ChartReference, Download } from './access.ts';
import { parseJson, Registry } from './registry.ts';

const CHART_LAYERS = ['application/vnd.cncf.helm.chart.content.v1.tar+gzip', 'application/tar+gzip'];
/** A tag such as `2` or `20240101` is no version. */
const FULL_VERSION = /^v?\d+\.\d+\.\d+(?:[-+_]|$)/;

/** A tag spells a version's "+" as "_". */
function newestTag(range: string, tags: readonly string[]): string | undefined {
  const versions = tags.filter((tag) => FULL_VERSION.test(tag));
  return newestIn(range, versions, (tag) => tag.replace('_', '+'));
}

/** @param mediaTypes the types that will do; without any, the first archive. */
async function downloadLayer(registry: Registry, tag: string | undefined, mediaTypes?: string[]): Promise<Download> {
  if (!tag) throw new InputError('no tag is in that range');
  const layers = listAt(parseJson(await registry.read('manifests', tag.replace('+', '_'))), 'layers').map((layer) => ({
    type: stringAt(layer, 'mediaType') ?? '',
    digest: stringAt(layer, 'digest'),
  }));
  const layer = mediaTypes
    ? layers.find(({ type }) => mediaTypes.includes(type))
    : (layers.find(({ type }) => /tar/.test(type)) ?? layers[0]);
  if (!layer?.digest) throw new InputError(`it has no layer${mediaTypes ? ` of type ${mediaTypes[0]}` : ''}`);
  const content = await registry.read('blobs', layer.digest);
  return { content: layer.type.endsWith('.tar') ? gzipSync(content) : content, isPublic: registry.isPublic };
}

/** A .tgz. */
export async function downloadArtifact(reference: ArtifactReference, access: Access): Promise<Download> {
  const { url, ref = 'latest', range, filter, mediaType } = reference;
  const registry = new Registry(url, access);
  const tags = range ? await registry.tags() : [];
  const tag = range ? newestTag(range, filter ? matchingTexts(filter, tags) : tags) : ref;
  return downloadLayer(registry, tag, mediaType ? [mediaType] : undefined);
}

async function chartTag(registry: Registry, { version = '*', byHelm }: ChartReference): Promise<string | undefined> {
  if (version.startsWith('sha256:') || (FULL_VERSION.test(version) && parseVersion(version.replace('_', '+'))))
    return version;
  const tags = await registry.tags();
  if (tags.includes(version)) return version;
  const seenByHelm = byHelm ? tags.filter((tag) => !tag.startsWith('v')) : [];
  return newestTag(version, seenByHelm) ?? newestTag(version, tags);
}

export async function downloadRegistryChart(reference: ChartReference, access: Access): Promise<Download> {
  const registry = new Registry(`${reference.repository.replace(/\/+$/, '')}/${reference.name}`, access);
  return downloadLayer(registry, await chartTag(registry, reference), CHART_LAYERS);
}
