import { InputError } from '../../base/errors.ts';
import { at, type Json, LIST_END, listAt, objectAt, stringAt } from '../../base/json.ts';
import type { Origin } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { sha256 } from '../../tree/blob.ts';
import { Tree } from '../../tree/tree.ts';
import { FileSource } from '../file-source.ts';
import { lineOf, naming, ownLine, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { isUnknown, securityDigest, stringPaths, unknownField } from '../gitops/unknown-values.ts';
import { hooksOf } from '../helm/hooks.ts';
import type { Release } from '../helm/release.ts';
import { type RenderedRelease, renderRelease } from '../helm/render.ts';
import { implied, overridden, type RenderedObjects } from '../kustomize/layer.ts';
import { patchEntry } from '../kustomize/patch-plan.ts';
import { builtManifests, gather, runBuild } from '../kustomize/render.ts';
import { withoutDocuments } from '../manifests/filter.ts';
import type { RenderSession } from '../session.ts';
import type { Found, Unit } from '../unit.ts';
import { fluxDestination } from './destination.ts';
import { chartOf, chartSourceOf } from './helm-source.ts';
import { mapStrings, releaseValues, valuesSources } from './helm-values.ts';
import { patchOverrides, withCommonMetadata } from './overrides.ts';
import { findRef } from './sources.ts';

const MOST_NAME = 53;

function releaseName({ manifest: { value, name } }: ReleaseObject): string {
  const target = stringAt(value, 'spec', 'targetNamespace');
  const whole = stringAt(value, 'spec', 'releaseName') ?? (target ? `${target}-${name}` : name);
  return whole.length > MOST_NAME ? `${whole.slice(0, 40)}-${sha256(whole).slice(0, 12)}` : whole;
}

/** Whether Flux ever creates an object: a hook may be switched off for every action that it belongs to. */
function isCreated(object: Json, { manifest }: ReleaseObject): boolean {
  const runs = (hook: string): boolean =>
    hook.startsWith('test')
      ? at(manifest.value, 'spec', 'test', 'enable') === true
      : at(manifest.value, 'spec', hook.replace(/^\w+-/, '').replace('delete', 'uninstall'), 'disableHooks') !== true;
  const hooks = hooksOf(object);
  return hooks.length === 0 || hooks.some(runs);
}

async function postRendered(
  release: ReleaseObject,
  rendered: RenderedObjects,
  session: RenderSession,
): Promise<Manifest[]> {
  const { manifest } = release;
  const patches = [...listAt(manifest.value, 'spec', 'postRenderers').keys()].flatMap((index) =>
    patchOverrides(manifest, ['spec', 'postRenderers', index, 'kustomize']),
  );
  const nowhere = FileSource.foreign(Tree.of([]), '', lineOf(release, 'spec', 'postRenderers'));
  const kustomization = overridden(implied(nowhere, '.', {}, { origin: manifest.origin, path: ['spec'] }), patches);
  if (Object.keys(kustomization.spec).length === 0 || rendered.manifests.length === 0) return rendered.manifests;
  const strategy = stringAt(manifest.value, 'spec', 'postRenderStrategy');
  if (!strategy && rendered.manifests.some(({ value }) => hooksOf(value).length > 0 && isCreated(value, release))) {
    session.assume(
      `HelmRelease ${manifest.name}: its post-renderers are taken to reach the chart's hooks, which they do not in a Flux built on Helm 3.`,
    );
  }
  const skipsHooks = strategy === 'nohooks';
  const hooks = skipsHooks ? rendered.manifests.filter(({ value }) => hooksOf(value).length > 0) : [];
  const blob = skipsHooks ? withoutDocuments(rendered.blob, (value) => hooksOf(value).length > 0) : rendered.blob;
  const built = await runBuild(await gather({ ...kustomization, given: { ...rendered, blob } }, session), session);
  return [...builtManifests(built, session), ...hooks];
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

type Wanted = Omit<Release, 'capabilities'>;

function template(wanted: Wanted, session: RenderSession): Promise<RenderedRelease> {
  return renderRelease(wanted, session, (key) => `set ${key} under the release's values`);
}

/** A value that is not known may be a switch. Rendering again with it empty shows whether a security field hangs on it. */
async function switchesSecurity(wanted: Wanted, rendered: Manifest[], session: RenderSession): Promise<boolean> {
  if (wanted.values.every(({ value }) => [...stringPaths(value, isUnknown)].length === 0)) return false;
  const values = wanted.values.map(({ value, set }) => ({
    value: objectAt(mapStrings(value, (text) => (isUnknown(text) ? '' : text))),
    set,
  }));
  try {
    const { manifests } = await template({ ...wanted, values }, session.trial());
    return securityDigest(manifests) !== securityDigest(rendered);
  } catch (error) {
    // The chart requires the value, so it cannot be empty in the cluster.
    if (error instanceof InputError) return false;
    throw error;
  }
}

export function helmReleaseUnit(found: Found): Unit {
  const { manifest } = found;
  const namespace = stringAt(manifest.value, 'spec', 'targetNamespace') ?? found.namespace;
  return releaseUnit(
    found,
    {
      namespace,
      isLeaf: true,
      isReady: (release) =>
        [chartSourceOf(release), ...valuesSources(release)].every((ref) => findRef(release.catalog, ref)),
    },
    async (release, session) => {
      session.deployTo(fluxDestination(release));
      const { chart, values } = await chartOf(release, session).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        // Reading the values records their files, so that a change to one counts as a change to this release.
        releaseValues(release, session);
        throw naming(release, namespace, error);
      });
      const wanted = {
        chart,
        name: releaseName(release),
        namespace,
        values: [...values, ...releaseValues(release, session)],
        skipsSchema: ['install', 'upgrade'].some((step) => at(manifest.value, 'spec', step, 'disableSchemaValidation')),
      };
      const field = at(manifest.value, 'spec', 'valuesFrom') ? 'valuesFrom' : 'values';
      const valuesLine = ownLine(release, lineOf(release, 'spec', field));
      const refuse = (reason: string | undefined): void => {
        if (reason) throw new InputError(reason, valuesLine(), 'unknown-value');
      };
      refuse(unknownField(manifest));
      const { text, manifests } = await template(wanted, session);
      const final = session.created(await postRendered(release, { blob: text, manifests }, session), ({ value }) =>
        isCreated(value, release) ? undefined : 'the release does not run this hook',
      );
      for (const object of final) refuse(unknownField(object));
      if (await switchesSecurity(wanted, manifests, session))
        refuse('a value that is encrypted or not in the repository switches a security field of the chart');
      return withCommonMetadata(
        final.map((one) => ({ ...one, origin: withPostRenderFix(one.origin, one.value, release) })),
        release,
      );
    },
  );
}
