import { groupBy, uniqueBy } from '../../base/collections.ts';
import type { QueueNode } from './node.ts';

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
  return root.subtree.flatMap((one) =>
    [...one.claims].flatMap((file): [string, QueueNode][] => (one === root && file === anchor ? [] : [[file, one]])),
  );
}

/** A release that deploys a changed copy of itself is replaced by it, provided that the copy covers the same files. */
function isReplaced(release: QueueNode): boolean {
  if (!release.parent) return false;
  const covers = ({ claims }: QueueNode): boolean => [...release.claims].every((file) => claims.has(file));
  return release.subtree.some(
    (one) => one !== release && one.unit.id === release.unit.id && one.site === release.site && covers(one),
  );
}

/** A root that one of its own releases deploys again, as Flux's bootstrap does, lives on only through that release. */
function survivors(root: QueueNode): QueueNode[] {
  if (root.children.length === 0) return [root];
  const through = root.unit.configured
    ? []
    : root.children.filter((child) => child.subtree.some(({ claims }) => claims.has(anchorOf(root))));
  const all = through.length > 0 ? through.flatMap((child) => child.subtree) : root.subtree;
  return uniqueBy(
    all.filter((one) => !isReplaced(one)),
    (one) => (one.parent ? `${one.site}\0${one.unit.id}\0${one.signature}` : one),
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
