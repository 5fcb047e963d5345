// Patches what helm printed, as Flux's post-renderers and helmfile's patches do.

import type { Address } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { FileSource } from '../file-source.ts';
import { implied, type Override, overridden, type RenderedObjects } from '../kustomize/layer.ts';
import { builtManifests, gather, runBuild } from '../kustomize/render.ts';
import type { RenderSession } from '../session.ts';

/**
 * @param asker the setting that asks for it.
 * @param files those that the overrides name.
 */
export async function postRender(
  given: RenderedObjects,
  overrides: Override[],
  asker: Address,
  session: RenderSession,
  files = FileSource.generated(new Map()),
): Promise<Manifest[]> {
  const kustomization = overridden(implied(files, '.', {}, asker), overrides);
  if (Object.keys(kustomization.spec).length === 0 || given.manifests.length === 0) return given.manifests;
  return builtManifests(await runBuild(await gather({ ...kustomization, given }, session), session), session);
}
