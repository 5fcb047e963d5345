import { annotationOf, type Manifest } from '../../kube/manifest.ts';
import { sha256 } from '../../repo/blob.ts';
import { Tree } from '../../repo/tree.ts';
import { InputError } from '../../yaml/errors.ts';
import { at, type Json, LIST_END, listAt, stringAt } from '../../yaml/json.ts';
import type { Origin } from '../../yaml/origin.ts';
import { refuseDoubtful } from '../gitops/doubt.ts';
import { lineOf, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { renderRelease } from '../helm/render.ts';
import { implied, overridden, type Rendered } from '../kustomize/layer.ts';
import { patchEntry } from '../kustomize/patch-plan.ts';
import { builtManifests, gather, runBuild } from '../kustomize/render.ts';
import { withoutDocuments } from '../manifests/filter.ts';
import { Space } from '../space.ts';
import type { Output, RenderContext, Unit } from '../unit.ts';
import { chartOf, chartSourceOf } from './helm-source.ts';
import { releaseValues, valuesSources } from './helm-values.ts';
import { commonLabels } from './kustomization.ts';
import { findRef } from './sources.ts';

const MOST_NAME = 53;
const HOOK = 'helm.sh/hook';

function releaseName({ manifest: { value, name } }: ReleaseObject): string {
  const target = stringAt(value, 'spec', 'targetNamespace');
  const whole = stringAt(value, 'spec', 'releaseName') ?? (target ? `${target}-${name}` : name);
  return whole.length > MOST_NAME ? `${whole.slice(0, 40)}-${sha256(whole).slice(0, 12)}` : whole;
}

async function postRendered(
  release: ReleaseObject,
  rendered: Rendered,
  context: RenderContext,
  output: Output,
): Promise<Manifest[]> {
  const { manifest } = release;
  const renderers = listAt(manifest.value, 'spec', 'postRenderers');
  const legacy = renderers.findIndex(
    (one) => at(one, 'kustomize', 'patchesStrategicMerge') ?? at(one, 'kustomize', 'patchesJson6902'),
  );
  if (legacy >= 0)
    throw new InputError(
      'only `patches` is supported in a post-renderer',
      lineOf(release, 'spec', 'postRenderers', legacy)(),
    );
  const patches = [...renderers.keys()].map((index) => ({
    field: 'patches',
    from: manifest,
    path: ['spec', 'postRenderers', index, 'kustomize', 'patches'],
  }));
  const nowhere = Space.foreign(Tree.of([]), '', lineOf(release, 'spec', 'postRenderers'));
  const kustomization = overridden(implied(nowhere, '.', {}, { origin: manifest.origin, path: ['spec'] }), [
    ...patches,
    commonLabels(release),
  ]);
  if (Object.keys(kustomization.spec).length === 0 || rendered.manifests.length === 0) return rendered.manifests;
  const skipsHooks = stringAt(manifest.value, 'spec', 'postRenderStrategy') === 'nohooks';
  const hooks = skipsHooks ? rendered.manifests.filter((one) => annotationOf(one, HOOK)) : [];
  const blob = skipsHooks
    ? withoutDocuments(rendered.blob, (value) => Boolean(at(value, 'metadata', 'annotations', HOOK)))
    : rendered.blob;
  const built = await runBuild(
    await gather({ ...kustomization, given: { ...rendered, blob } }, context, output),
    context,
  );
  return [...builtManifests(built, context), ...hooks];
}

/** Where no value reaches a field, a post-render patch still does. */
function withPostRenderFix(origin: Origin, document: Json, { manifest }: ReleaseObject): Origin {
  return {
    locate: (path) => origin.locate(path),
    rewrite(changes) {
      const value = { kustomize: { patches: [patchEntry(document, changes)] } };
      const plans = manifest.origin.rewrite([{ path: ['spec', 'postRenderers', LIST_END], value }]).slice(0, 1);
      const note = 'No value of the chart reaches this field, so a post-render patch sets it.';
      return [...origin.rewrite(changes), ...plans.map(({ edits }) => ({ edits, note }))];
    },
  };
}

export function helmReleaseUnit(release: ReleaseObject): Unit {
  const { manifest, catalog } = release;
  const namespace = stringAt(manifest.value, 'spec', 'targetNamespace') ?? release.namespace;
  return releaseUnit(release, {
    namespace,
    site: stringAt(manifest.value, 'spec', 'kubeConfig', 'secretRef', 'name'),
    isLeaf: true,
    isReady: () => [chartSourceOf(release), ...valuesSources(release)].every((ref) => findRef(catalog, ref)),
    async render(context, output) {
      const { chart, values } = await chartOf(release, context, output).catch((error: unknown) => {
        throw error instanceof InputError
          ? new InputError(`HelmRelease ${manifest.name}, in namespace ${namespace}: ${error.message}`, error.place)
          : error;
      });
      const wanted = {
        chart,
        name: releaseName(release),
        namespace,
        values: [...values, ...releaseValues(release, output)],
      };
      const { text, manifests } = await renderRelease(
        wanted,
        context,
        output,
        (key) => `set ${key} under the release's values`,
      );
      const final = await postRendered(release, { blob: text, manifests }, context, output);
      refuseDoubtful(final);
      output.manifests = final.map((one) => ({ ...one, origin: withPostRenderFix(one.origin, one.value, release) }));
    },
  });
}
