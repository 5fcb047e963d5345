// Finds the kustomizations that stand alone.

import { UsageError } from '../../base/errors.ts';
import type { Settings } from '../../config/settings.ts';
import { folderOf, nameOf, normalizePath } from '../../tree/paths.ts';
import { peekText, type Tree } from '../../tree/tree.ts';
import { usesFlux } from '../flux/index.ts';
import { manifestUnit } from '../manifests/unit.ts';
import { type Candidate, type Discovered, type Source, WAVES } from '../source.ts';
import { KUSTOMIZATION_NAMES } from './fields.ts';
import { type KustomizationGraph, lineageOf, mapKustomizations } from './roots.ts';
import { kustomizationUnit } from './unit.ts';

/** Flux's Kustomization objects are often saved under the same name. */
export function isKustomization(tree: Tree, file: string): boolean {
  return (
    KUSTOMIZATION_NAMES.includes(nameOf(file)) && !/^apiVersion:\s*["']?kustomize\.toolkit/m.test(peekText(tree, file))
  );
}

/** What another kustomization uses is a unit only if the user names it, or if none of its users gets built. */
function fallbackOf(file: string, graph: KustomizationGraph, { paths, isExcluded }: Settings): Candidate[] {
  const node = graph.nodes.get(file);
  const users = graph.users.get(file)?.filter(({ role }) => role === 'resource') ?? [];
  if (users.length === 0 || node?.isComponent || isExcluded(file)) return [];
  const lineage = lineageOf(graph, file);
  const wave = WAVES.bases + lineage.length;
  if (!node)
    return users.some(({ user }) => isExcluded(user)) ? [{ unit: manifestUnit(file, { mayBePatch: true }), wave }] : [];
  if (paths.some((path) => path !== '.' && (path === file || path === folderOf(file))))
    return [{ unit: kustomizationUnit(file, { configured: true }), wave: WAVES.kustomizations }];
  // It is meant for the namespace that its overlay would have put it in.
  const namespace = lineage
    .filter((user) => !isExcluded(user))
    .map((user) => graph.nodes.get(user)?.namespace)
    .findLast(Boolean);
  return [{ unit: kustomizationUnit(file, { namespace }), wave }];
}

export const kustomizeSource: Source = {
  discover({ revision: { tree, config, isBase }, settings, files }) {
    const graph = mapKustomizations(
      tree,
      files.filter((file) => isKustomization(tree, file)),
    );
    const found: Discovered = { candidates: [], taken: new Map() };
    const deployed = (config.settings.kustomizations ?? []).flatMap((written) => {
      const path = normalizePath(written);
      const file = [...graph.nodes.keys()].find((one) => one === path || folderOf(one) === path);
      if (!file && !isBase && settings.paths.length > 0)
        throw new UsageError(
          `kustomizations names ${written}, which holds no kustomization; paths start at the repository root`,
        );
      return file ?? [];
    });
    for (const file of graph.nodes.size > 0 ? files : []) {
      const user = graph.users.get(file)?.at(-1)?.user;
      if (deployed.includes(file)) {
        found.taken.set(file, undefined);
        const unit = kustomizationUnit(file, { configured: true });
        if (!settings.isExcluded(file)) found.candidates.push({ unit, wave: WAVES.kustomizations });
      } else if (graph.roots.has(file)) {
        found.taken.set(file, undefined);
        const wave = WAVES.kustomizations + (usesFlux(tree) ? file.split('/').length : 0);
        if (!settings.isExcluded(file)) found.candidates.push({ unit: kustomizationUnit(file), wave });
      } else if (user) {
        found.taken.set(file, { code: 'part-of-unit', reason: `used by ${user}` });
        found.candidates.push(...fallbackOf(file, graph, settings));
      } else if (graph.nodes.has(file))
        found.taken.set(file, { code: 'unused-component', reason: 'no kustomization or release uses this Component' });
    }
    return found;
  },
};
