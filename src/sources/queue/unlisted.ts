// Decides which plain manifests are parked: they lie where a release deploys a kustomization that does not list them.

import { folderOf, nameOf } from '../../tree/paths.ts';
import { KUSTOMIZATION_NAMES } from '../kustomize/fields.ts';
import type { QueueNode } from './node.ts';

/** For each such manifest, that kustomization. */
export function unlistedManifests(live: readonly QueueNode[]): Map<QueueNode, string> {
  const deployed = new Map<string, string>();
  for (const { parent, claims } of live) {
    const kustomizations = parent ? [...claims].filter((file) => KUSTOMIZATION_NAMES.includes(nameOf(file))) : [];
    for (const file of kustomizations) deployed.set(folderOf(file), file);
  }
  return new Map(
    live.flatMap((node) => {
      // A root Application or Kustomization is often applied by hand, from beside what it deploys.
      const isPlain =
        node.unit.type === 'manifest' && !node.unit.isNamed && node.children.every(({ unit }) => unit.isLeaf);
      const kustomization = isPlain ? deployed.get(folderOf(node.unit.id)) : undefined;
      return kustomization ? [[node, kustomization] as const] : [];
    }),
  );
}
