import { type Manifest, typeOf } from '../../kube/manifest.ts';
import type { Unit } from '../unit.ts';
import type { ReleaseObject } from './release.ts';

type Maker = (release: ReleaseObject) => Unit;

// Loaded on first use: most repositories have no release at all.
const MAKERS = new Map<string, () => Promise<Maker>>([
  [
    'kustomize.toolkit.fluxcd.io/Kustomization',
    async () => (await import('../flux/kustomization.ts')).fluxKustomizationUnit,
  ],
  ['helm.toolkit.fluxcd.io/HelmRelease', async () => (await import('../flux/helm-release.ts')).helmReleaseUnit],
  ['fluxcd.controlplane.io/FluxInstance', async () => (await import('../flux/instance.ts')).fluxInstanceUnit],
  ['fluxcd.controlplane.io/ResourceSet', async () => (await import('../flux/resource-set.ts')).resourceSetUnit],
  ['argoproj.io/Application', async () => (await import('../argo/application.ts')).applicationUnit],
  ['argoproj.io/ApplicationSet', async () => (await import('../argo/application-set.ts')).applicationSetUnit],
]);

export const RELEASE_KINDS = [...MAKERS.keys()].map((type) => type.slice(type.indexOf('/') + 1));
/** What Flux's releases refer to. */
export const SOURCE_KINDS = ['GitRepository', 'HelmRepository', 'OCIRepository', 'HelmChart', 'ArtifactGenerator'];

export function isRelease(manifest: Manifest): boolean {
  return MAKERS.has(typeOf(manifest));
}

export async function unitOfRelease(release: ReleaseObject): Promise<Unit | undefined> {
  return (await MAKERS.get(typeOf(release.manifest))?.())?.(release);
}
