import { at, listAt } from '../../base/json.ts';
import type { Place } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { BUILT_IN_WORKLOADS } from '../../kube/workload.ts';
import type { Blob } from '../../tree/blob.ts';
import type { TextHome } from '../../yaml/source.ts';
import { FileSource } from '../file-source.ts';
import type { Output, RenderContext, Unit } from '../unit.ts';

/** A workload without an image cannot be deployed as it stands. */
function isFragment({ value, kind }: Manifest): boolean {
  const type = BUILT_IN_WORKLOADS.find((one) => one.kind === kind);
  if (!type || kind === 'Rollout') return false;
  const containers = listAt(value, ...type.template, 'spec', 'containers');
  const lacksSelector =
    ['Deployment', 'StatefulSet', 'DaemonSet'].includes(kind) &&
    at(value, 'apiVersion') === 'apps/v1' &&
    !at(value, 'spec', 'selector');
  return (
    containers.length === 0 ||
    lacksSelector ||
    (kind !== 'DeploymentConfig' && containers.some((container) => !at(container, 'image')))
  );
}

export function addStream(home: TextHome, blob: Blob, { reader }: RenderContext, output: Output): void {
  const { manifests, problems, skipped } = reader.read(home, blob);
  output.manifests = output.manifests.concat(manifests);
  for (const problem of problems) output.problems.push(problem);
  for (const left of skipped) output.skipped.push(left);
}

/** Sets aside what can only be a patch, though no kustomization uses it. */
export function dropFragments(output: Output): void {
  const fragments = new Set(output.manifests.filter(isFragment));
  output.manifests = output.manifests.filter((manifest) => !fragments.has(manifest));
  for (const { origin, kind } of fragments) {
    const { file, line } = origin.locate([]);
    output.skipped.push({
      file,
      line,
      reason: `this incomplete ${kind} looks like a patch, and no kustomization uses it`,
    });
  }
}

/** @param mayBePatch the file lies among kustomizations, or is named like a patch. */
export function manifestUnit(file: string, mayBePatch: boolean): Unit {
  const place = (): Place => ({ file, line: 1 });
  return {
    id: file,
    type: 'manifest',
    place,
    async render(context, output) {
      const fileSource = FileSource.local(context.tree, output);
      addStream(fileSource.home(file), fileSource.require(file, place), context, output);
      if (mayBePatch) dropFragments(output);
    },
  };
}
