import { at, listAt } from '../../base/json.ts';
import { NAMESPACE_KINDS } from '../../cluster/definitions.ts';
import { type Manifest, typeOf } from '../../kube/manifest.ts';
import { POD_MAKING_TYPES } from '../../kube/workload.ts';
import { mayHideWords } from '../../yaml/peek.ts';
import type { ManifestReader } from '../manifests/reader.ts';
import type { Build } from './build.ts';
import type { Layer } from './layer.ts';

/** Text through which a patch could turn one kind into another, or a Namespace could carry a policy. */
const MAY_MATTER =
  /\/kind\b|allowKindChange|pod-?security|openshift\.io\/(?:run-level|sa\.scc)|\bpath["']?:\s*["']?\/?["']?\s*[,}\n]/i;

/** Only spares parsing a file to learn that it matters. */
const PLAINLY_A_WORKLOAD = /^kind: (?:Deployment|StatefulSet|DaemonSet|Job|CronJob|HelmRelease)\b/m;

function generatesWhatMatters({ spec, configs }: Layer, reader: ManifestReader): boolean {
  const generates = ['configMapGenerator', 'secretGenerator'].some((field) => at(spec, field));
  return (generates && reader.wants('ConfigMap')) || configs.length > 0 || listAt(spec, 'replacements').length > 0;
}

/**
 * The objects of a build that provably holds no workload, release or policy: only Namespaces without policy labels,
 * and custom resources that are merely counted. Undefined when it has to be rendered.
 */
export function inertObjects(build: Build, reader: ManifestReader): Manifest[] | undefined {
  if (!reader.shortcuts || build.layers.some((layer) => generatesWhatMatters(layer, reader))) return undefined;
  const objects: Manifest[] = [];
  for (const resource of build.layers.flatMap(({ resources }) => resources)) {
    if ('manifests' in resource) return undefined;
    if ('spec' in resource) continue;
    if (PLAINLY_A_WORKLOAD.test(resource.blob.text)) return undefined;
    const { manifests, problems } = reader.read(resource.home, resource.blob, 'kustomize');
    if (
      problems.length > 0 ||
      manifests.some((one) => !NAMESPACE_KINDS.includes(one.kind) && !POD_MAKING_TYPES.has(typeOf(one)))
    )
      return undefined;
    objects.push(...manifests);
  }
  return [...build.files.values()].some(({ text }) => MAY_MATTER.test(text) || mayHideWords(text))
    ? undefined
    : objects;
}
