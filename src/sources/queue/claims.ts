// Decides which units stand alone.

import { groupBy, uniqueBy } from '../../base/collections.ts';
import { type QueueNode, withDescendants } from './node.ts';

export interface LiveUnits {
  /** The units whose objects count, rendered or not. */
  live: QueueNode[];
  /** Each file that some live unit deploys, with one such unit. */
  claimed: Map<string, QueueNode>;
}

function anchorOf(root: QueueNode): string {
  return root.unit.place().file;
}

/** A chart's own units all claim its Chart.yaml, which says nothing about each other. */
function claimsOf(root: QueueNode): [string, QueueNode][] {
  const anchor = anchorOf(root);
  return (root.children.length > 0 ? withDescendants([root]) : [root]).flatMap((one) =>
    [...one.claims].flatMap((file): [string, QueueNode][] => (one === root && file === anchor ? [] : [[file, one]])),
  );
}

/** A release that deploys a changed copy of itself is replaced by it, provided that the copy covers the same files. */
function replacedAmong(nodes: readonly QueueNode[]): Set<QueueNode['children']> {
  const replaces = (copy: QueueNode, release: QueueNode): boolean =>
    release !== copy &&
    release.parent !== undefined &&
    release.unit.id === copy.unit.id &&
    release.site === copy.site &&
    [...release.claims].every((file) => copy.claims.has(file));
  // Its repeats share its children, and go with it.
  return new Set(
    nodes.flatMap((copy) => copy.chain.filter((one) => replaces(copy, one)).map(({ children }) => children)),
  );
}

/** Those of a root's releases that lead to its own file. */
function deployingAgain(root: QueueNode): QueueNode[] {
  const anchor = anchorOf(root);
  const known = new Map<QueueNode['children'], boolean>();
  const leadsBack = ({ claims, children }: QueueNode): boolean => {
    if (!known.has(children)) known.set(children, false).set(children, children.some(leadsBack));
    return claims.has(anchor) || known.get(children) === true;
  };
  return root.children.filter(leadsBack);
}

/** A root that one of its own releases deploys again, as Flux's bootstrap does, lives on only through that release. */
function survivors(root: QueueNode): QueueNode[] {
  if (root.children.length === 0) return [root];
  const through = root.unit.configured ? [] : deployingAgain(root);
  const all = withDescendants(through.length > 0 ? through : [root]);
  const replaced = replacedAmong(all);
  // A release that still waits may yet turn out to differ from its namesake.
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
        : (claimants.get(anchorOf(root)) ?? []).filter((rival) => anchorOf(rival.root) !== anchorOf(root));
      verdicts.set(root, !rivals.some((rival) => stands(rival.root)));
    }
    return verdicts.get(root) === true;
  };
  for (const root of roots.toSorted((a, b) => (claims.get(b)?.length ?? 0) - (claims.get(a)?.length ?? 0)))
    stands(root);
  const kept = roots.filter(stands);
  return { live: kept.flatMap(survivors), claimed: new Map(kept.flatMap((root) => claims.get(root) ?? [])) };
}
