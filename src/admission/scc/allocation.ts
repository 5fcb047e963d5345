// Completes an SCC with the id ranges of a namespace.

import type { IdRule, Range } from '../../cluster/constraints.ts';
import { ALLOCATION_PREFIX, type Allocation } from '../../cluster/namespace.ts';
import type { Scc } from '../../cluster/scc.ts';
import { UNKNOWN_LEVEL } from '../shared/se-linux.ts';

/** Stands for the first id of a range that the scan does not hold. No manifest can have it, so no fixed id passes. */
export const UNKNOWN_ID = 2 ** 31 - 1.5;
const UNKNOWN_RANGE: Range[] = [{ min: UNKNOWN_ID, max: UNKNOWN_ID }];

export function isUnknown(ranges: readonly Range[]): boolean {
  return ranges[0]?.min === UNKNOWN_ID;
}

/** `START/SIZE` or `START-END`, comma-separated. */
function parseBlocks(text: string | undefined): Range[] {
  const blocks = (text ?? '').split(',').map((block) => /^\s*(\d+)([/-])(\d+)\s*$/.exec(block));
  return blocks.flatMap((match) => {
    const min = Number(match?.[1]);
    const end = Number(match?.[3]);
    return blocks.includes(null) ? [] : [{ min, max: match?.[2] === '/' ? min + end - 1 : end }];
  });
}

/** The annotation that a namespace with its own `uid-range` lacks or has wrong. OpenShift then completes nothing. */
export function allocationError({ uids, groups, mcs }: Allocation): { key: string; missing: boolean } | undefined {
  if (uids === undefined) return undefined;
  if (parseBlocks(uids).length !== 1) return { key: `${ALLOCATION_PREFIX}uid-range`, missing: false };
  if (mcs === undefined) return { key: `${ALLOCATION_PREFIX}mcs`, missing: true };
  return groups !== undefined && parseBlocks(groups).length === 0
    ? { key: `${ALLOCATION_PREFIX}supplemental-groups`, missing: false }
    : undefined;
}

/** The SCC with the namespace's ranges and level in place of those that it leaves open. */
export function inNamespace(scc: Scc, { uids, groups, mcs }: Allocation): Scc {
  const userRanges = uids === undefined ? UNKNOWN_RANGE : parseBlocks(uids);
  const groupRanges = uids === undefined ? UNKNOWN_RANGE : parseBlocks(groups ?? uids);
  const completed = (own: IdRule, rule: string, ranges: Range[]): IdRule =>
    own.rule === rule && own.ranges.length === 0 ? { rule, ranges } : own;
  return {
    ...scc,
    runAsUser: completed(scc.runAsUser, 'MustRunAsRange', userRanges),
    fsGroup: completed(
      scc.fsGroup,
      'MustRunAs',
      groupRanges.slice(0, 1).map(({ min }) => ({ min, max: min })),
    ),
    supplementalGroups: completed(scc.supplementalGroups, 'MustRunAs', groupRanges),
    seLinux: scc.seLinux && { ...scc.seLinux, level: scc.seLinux.level || (mcs ?? UNKNOWN_LEVEL) },
  };
}

/** The last id of a namespace's first block. */
export function lastId(blocks: string | undefined): number {
  return parseBlocks(blocks)[0]?.max ?? UNKNOWN_ID;
}
