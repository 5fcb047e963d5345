// Decides whether a build can be left out.

import { at, listAt } from '../../base/json.ts';
import type { KindRole } from '../../kube/kinds.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Blob } from '../../tree/blob.ts';
import { mayHoldCustomResource, maySetSecurityField, podsByShape } from '../../workloads/shapes.ts';
import { mayHideWords } from '../../yaml/peek.ts';
import type { ManifestReader } from '../manifests/reader.ts';
import type { Build } from './build.ts';
import type { Layer } from './layer.ts';

/** Text through which a patch could turn one kind into another, or a Namespace could carry a policy. */
const MAY_MATTER =
  /\/kind\b|allowKindChange|pod-?security|openshift\.io\/(?:run-level|sa\.scc)|\bpath["']?:\s*["']?\/?["']?\s*[,}\n]/i;

function isInert(role: KindRole | undefined): boolean {
  return role === 'namespace' || role === 'counted';
}

function generatesWhatMatters({ spec, configs }: Layer, reader: ManifestReader): boolean {
  const generates = ['configMapGenerator', 'secretGenerator'].some((field) => at(spec, field));
  return (generates && reader.kinds.has('ConfigMap')) || configs.length > 0 || listAt(spec, 'replacements').length > 0;
}

/**
 * The objects of a build that provably holds no workload, release or policy: only Namespaces without policy labels,
 * and custom resources that are merely counted. Undefined when it has to be rendered.
 */
export function inertObjects(build: Build, reader: ManifestReader): Manifest[] | undefined {
  if (build.layers.some((layer) => generatesWhatMatters(layer, reader))) return undefined;
  const objects: Manifest[] = [];
  const plain = new Set<Blob>();
  let hasCustom = false;
  for (const resource of build.layers.flatMap(({ resources }) => resources)) {
    if ('manifests' in resource) return undefined;
    if ('spec' in resource) continue;
    // Only spares parsing a file to learn that it matters.
    if (reader.plainlyDeploys(resource.blob.text)) return undefined;
    const { manifests, problems } = reader.read(resource.home, resource.blob, 'kustomize');
    if (
      problems.length > 0 ||
      manifests.some((one) => !isInert(reader.kinds.roleOf(one)) || podsByShape(one).length > 0)
    )
      return undefined;
    objects.push(...manifests);
    plain.add(resource.blob);
    hasCustom ||= mayHoldCustomResource(resource.blob.text, undefined);
  }
  // A patch may give a custom resource a security field.
  if (hasCustom && [...build.files.values()].some((blob) => !plain.has(blob) && maySetSecurityField(blob.text)))
    return undefined;
  return [...build.files.values()].some(
    ({ text }) => [MAY_MATTER, ...reader.kinds.markers].some((one) => one.test(text)) || mayHideWords(text),
  )
    ? undefined
    : objects;
}
