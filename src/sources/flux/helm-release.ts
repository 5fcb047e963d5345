// Turns a HelmRelease into a unit.

import { InputError } from '../../base/errors.ts';
import { at, type Json, LIST_END, listAt, stringAt } from '../../base/json.ts';
import type { Origin } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { sha256 } from '../../tree/blob.ts';
import { type Deployer, installRelease } from '../gitops/helm-install.ts';
import { postRender } from '../gitops/post-render.ts';
import { lineOf, naming, ownLine, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { unknownField } from '../gitops/unknown-values.ts';
import { hooksOf } from '../helm/hooks.ts';
import type { RenderedRelease } from '../helm/render.ts';
import { patchEntry } from '../kustomize/patch-plan.ts';
import { withoutDocuments } from '../manifests/filter.ts';
import type { RenderSession } from '../session.ts';
import type { Found, Unit } from '../unit.ts';
import { fluxDestination } from './destination.ts';
import { chartOf, chartSourceOf } from './helm-source.ts';
import { releaseValues, valuesSources } from './helm-values.ts';
import { patchOverrides, withCommonMetadata } from './overrides.ts';
import { findRef } from './sources.ts';

const MAX_NAME = 53;

function releaseName({ manifest: { value, name } }: ReleaseObject): string {
  const target = stringAt(value, 'spec', 'targetNamespace');
  const whole = stringAt(value, 'spec', 'releaseName') ?? (target ? `${target}-${name}` : name);
  return whole.length > MAX_NAME ? `${whole.slice(0, 40)}-${sha256(whole).slice(0, 12)}` : whole;
}

/** A test runs unless a filter excludes it, or filters name only others. */
function runsTest(name: string, test: Json | undefined): boolean {
  const named = (excludes: boolean): (string | undefined)[] =>
    listAt(test, 'filters').flatMap((one) =>
      (at(one, 'exclude') === true) === excludes ? [stringAt(one, 'name')] : [],
    );
  const only = named(false);
  return at(test, 'enable') === true && !named(true).includes(name) && (only.length === 0 || only.includes(name));
}

/** Whether Flux ever creates an object: a hook may be switched off for every action that it belongs to. */
function isCreated({ value, name }: Manifest, { manifest }: ReleaseObject): boolean {
  const runs = (hook: string): boolean =>
    hook.startsWith('test')
      ? runsTest(name, at(manifest.value, 'spec', 'test'))
      : at(manifest.value, 'spec', hook.replace(/^\w+-/, '').replace('delete', 'uninstall'), 'disableHooks') !== true;
  const hooks = hooksOf(value);
  return hooks.length === 0 || hooks.some(runs);
}

async function postRendered(
  release: ReleaseObject,
  { text, manifests }: RenderedRelease,
  session: RenderSession,
): Promise<Manifest[]> {
  const { manifest } = release;
  const holders = [...listAt(manifest.value, 'spec', 'postRenderers').keys()].map((index) => [
    'spec',
    'postRenderers',
    index,
    'kustomize',
  ]);
  if (holders.length === 0) return manifests;
  const overrides = holders.flatMap((holder) => [
    ...patchOverrides(manifest, holder),
    { field: 'images', from: manifest, path: [...holder, 'images'] },
  ]);
  const hooks = manifests.filter(({ value }) => hooksOf(value).length > 0);
  const strategy = stringAt(manifest.value, 'spec', 'postRenderStrategy');
  if (!strategy && hooks.some((hook) => isCreated(hook, release))) {
    session.assume(
      `HelmRelease ${manifest.name}: its post-renderers are taken to reach the chart's hooks, which they do not in a Flux built on Helm 3.`,
    );
  }
  const skipsHooks = strategy === 'nohooks';
  const blob = skipsHooks ? withoutDocuments(text, (value) => hooksOf(value).length > 0) : text;
  const patched = await postRender(
    { blob, manifests },
    overrides,
    { origin: manifest.origin, path: ['spec'] },
    session,
  );
  return skipsHooks ? [...patched, ...hooks] : patched;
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
      const unknown = unknownField(manifest);
      if (unknown) throw new InputError(unknown, valuesLine(), 'unknown-value');
      const finish: Deployer['finish'] = async (rendered, own) =>
        own.created(await postRendered(release, rendered, own), (object) =>
          isCreated(object, release) ? undefined : 'the release does not run this hook',
        );
      const final = await installRelease(wanted, { valuesName: "the release's values", valuesLine, finish }, session);
      return withCommonMetadata(
        final.map((one) => ({ ...one, origin: withPostRenderFix(one.origin, one.value, release) })),
        release,
      );
    },
  );
}
