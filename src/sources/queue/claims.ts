// Decides which units are judged on their own. A unit claims the files that it deploys, and a chart, kustomization or
// manifest that another unit claims is judged only through that unit.

import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { type QueueNode, withDescendants } from './node.ts';

export interface LiveUnits {
  /** The units whose objects count, rendered or not. */
  live: QueueNode[];
  /** Each file that some live unit deploys, with one such unit. */
  claimed: Map<string, QueueNode>;
}

function ownFileOf(root: QueueNode): string {
  return root.unit.place().file;
}

/** Leaves out a root's claim on its own file, or a chart's variants would each claim the others' Chart.yaml. */
function claimsOf(root: QueueNode): [string, QueueNode][] {
  const ownFile = ownFileOf(root);
  return unique([root, ...survivors(root)]).flatMap((one) =>
    [...one.claims].flatMap((file): [string, QueueNode][] => (one === root && file === ownFile ? [] : [[file, one]])),
  );
}

/** A release that deploys a changed copy of itself is replaced by it, provided that the copy covers the same files. */
function replacedAmong(nodes: readonly QueueNode[]): Set<QueueNode['children']> {
  const replaces = (copy: QueueNode, release: QueueNode): boolean =>
    release !== copy &&
    release.parent !== undefined &&
    release.unit.id === copy.unit.id &&
    release.clusterId === copy.clusterId &&
    [...release.claims].every((file) => copy.claims.has(file));
  // Repeats of a release share one list of children, so that list stands for them all.
  return new Set(
    nodes.flatMap((copy) => copy.chain.filter((one) => replaces(copy, one)).map(({ children }) => children)),
  );
}

/** Those of a root's releases that lead to its own file. */
function deployingAgain(root: QueueNode): QueueNode[] {
  const ownFile = ownFileOf(root);
  const known = new Map<QueueNode['children'], boolean>();
  const leadsBack = ({ claims, children }: QueueNode): boolean => {
    if (!known.has(children)) known.set(children, false).set(children, children.some(leadsBack));
    return claims.has(ownFile) || known.get(children) === true;
  };
  return root.children.filter(leadsBack);
}

/** The units of a root that count. Where its own release deploys it again, as in Flux's bootstrap, only that release does. */
function survivors(root: QueueNode): QueueNode[] {
  if (root.children.length === 0) return [root];
  const through = root.unit.configured ? [] : deployingAgain(root);
  const all = withDescendants(through.length > 0 ? through : [root]);
  const replaced = replacedAmong(all);
  // Two releases of one name are merged only once both are rendered, since they may turn out to differ.
  return uniqueBy(
    all.filter(({ children }) => !replaced.has(children)),
    (one) => (one.parent && one.output ? one.signature : one),
  );
}

/** Decides which roots stand alone: those that no other such root deploys. Of two that deploy each other, the larger wins. */
export function liveUnits(roots: readonly QueueNode[]): LiveUnits {
  const claims = new Map(roots.map((root) => [root, claimsOf(root)]));
  const claimants = groupBy(
    [...claims].flatMap(([root, own]) => own.map(([file]) => ({ file, root }))),
    ({ file }) => file,
  );
  const verdicts = new Map<QueueNode, boolean>();
  const stands = (root: QueueNode): boolean => {
    if (!verdicts.has(root)) {
      verdicts.set(root, true);
      const rivals = root.unit.configured
        ? []
        : (claimants.get(ownFileOf(root)) ?? []).filter((rival) => ownFileOf(rival.root) !== ownFileOf(root));
      verdicts.set(root, !rivals.some((rival) => stands(rival.root)));
    }
    return verdicts.get(root) === true;
  };
  for (const root of roots.toSorted((a, b) => (claims.get(b)?.length ?? 0) - (claims.get(a)?.length ?? 0)))
    stands(root);
  const kept = roots.filter(stands);
  return { live: kept.flatMap(survivors), claimed: new Map(kept.flatMap((root) => claims.get(root) ?? [])) };
}
