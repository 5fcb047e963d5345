import { remember } from '../base/collections.ts';
import type { Deployed } from '../sources/deployed.ts';
import { peekText } from '../sources/discover.ts';
import type { Candidate } from '../sources/queue.ts';
import { folderOf, isUnder } from '../tree/paths.ts';
import type { Tree } from '../tree/tree.ts';

/** PATH limits what is judged: the units that lie under it or read from it, and the releases that those yield. */
export function isInScope(deployed: Deployed, paths: readonly string[]): boolean {
  if (paths.includes('.') || deployed.top.unit.type === 'generated') return true;
  const isCovered = (file: string): boolean => paths.some((path) => isUnder(file, path));
  const declaredHere = (one: Deployed): boolean => isCovered(one.unit.place().file);
  const reads = ({ output }: Deployed): boolean => [...output.inputs].some(isCovered);
  return (
    deployed.chain.some(declaredHere) ||
    reads(deployed) ||
    (deployed.parent !== undefined && isCovered(folderOf(deployed.top.unit.place().file)))
  );
}

/** A kind that matters to other units, or one that a template computes. */
const MAY_LEND =
  /kind["']?\s*:?\s*["']?(?:Namespace|Project|PodSecurity|SecurityContext|(?:Cluster)?Role|ServiceAccount|Application|Kustomization|HelmRelease|Template|ClusterService|\w*List\b|\{\{)/;

/**
 * Leaves out charts beyond PATH that can lend nothing to the units within it.
 * @param grantsMatter PSP or SCC may run, so roles and bindings count as well as Namespaces.
 */
export function neededCandidates(
  candidates: Candidate[],
  tree: Tree,
  paths: readonly string[],
  grantsMatter: boolean,
): Candidate[] {
  if (paths.includes('.')) return candidates;
  const pattern = grantsMatter ? MAY_LEND : new RegExp(MAY_LEND.source.replace('(?:Cluster)?Role|ServiceAccount|', ''));
  const needed = new Map<string, boolean>();
  const isNeeded = (folder: string): boolean =>
    paths.some((path) => isUnder(folder, path) || isUnder(path, folder)) ||
    tree
      .files()
      .some(
        (file) =>
          isUnder(file, folder) && (pattern.test(peekText(tree, file)) || /^dependencies:/m.test(peekText(tree, file))),
      ) ||
    tree.list(`${folder}/charts`).length > 0;
  return candidates.filter(({ unit }) => {
    const folder = folderOf(unit.place().file);
    return unit.type !== 'chart' || unit.configured || remember(needed, folder, () => isNeeded(folder));
  });
}
