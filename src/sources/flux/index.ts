// Registers Flux's kinds.

import { CONFIG_KINDS, kindsOf } from '../../kube/kinds.ts';
import type { Tree } from '../../tree/tree.ts';
import { mentionsIn } from '../mentions.ts';
import type { Source } from '../source.ts';

const SOURCE_KINDS = [
  ...kindsOf(
    'reference',
    'source.toolkit.fluxcd.io',
    'GitRepository',
    'HelmRepository',
    'OCIRepository',
    'HelmChart',
    'Bucket',
  ),
  ...kindsOf('reference', 'fluxcd.controlplane.io', 'ResourceSetInputProvider'),
  ...kindsOf('reference', 'source.extensions.fluxcd.io', 'ArtifactGenerator'),
];

export function usesFlux(tree: Tree): boolean {
  return mentionsIn(tree).flux;
}

/** By Flux's convention, `clusters/NAME` holds what one cluster syncs. */
export function fluxClusterOf(tree: Tree, file: string): string | undefined {
  return usesFlux(tree) ? /(?:^|\/)clusters\/([^/]+)\//.exec(file)?.[1] : undefined;
}

export const fluxSource: Source = {
  releases: [
    {
      group: 'kustomize.toolkit.fluxcd.io',
      kind: 'Kustomization',
      load: async () => (await import('./kustomization.ts')).fluxKustomizationUnit,
    },
    {
      group: 'helm.toolkit.fluxcd.io',
      kind: 'HelmRelease',
      load: async () => (await import('./helm-release.ts')).helmReleaseUnit,
    },
    {
      group: 'fluxcd.controlplane.io',
      kind: 'FluxInstance',
      load: async () => (await import('./instance.ts')).fluxInstanceUnit,
    },
    {
      group: 'fluxcd.controlplane.io',
      kind: 'ResourceSet',
      load: async () => (await import('./resource-set.ts')).resourceSetUnit,
    },
  ],
  references: (tree) => [...SOURCE_KINDS, ...(usesFlux(tree) ? CONFIG_KINDS : [])],
};
