// Says how many of a chart's branches that matter were reached, and why each of the others was not.

import { uniqueBy } from '../../../base/collections.ts';
import { byPlace, type Place, placeOf } from '../../../base/origin.ts';
import type { Branch } from '../../../gotemplate/syntax.ts';
import type { Tag } from '../../../gotemplate/tag.ts';
import type { Dependency } from '../chart.ts';
import { templateOf } from '../templates.ts';
import { bounded } from '../trace/evaluator.ts';
import type { Scope } from '../trace/scopes.ts';
import { type Side, sidesOf, tagOfSide } from './branches.ts';
import type { FeatureSearch } from './search.ts';

export interface UnreachedBranch extends Place {
  reason: string;
}

export interface BranchCoverage {
  /** Those in the repository that hold a workload, a container, a volume or a security field. */
  branches: number;
  unreached: UnreachedBranch[];
}

function placeOfTag({ chart }: Scope, { template = '', line }: Tag): Place | undefined {
  const found = templateOf(chart, template);
  return found?.chart.fileSource.isLocal ? placeOf(found.chart.home(found.file).trace(line)) : undefined;
}

export function coverageOf({ trials, goals }: FeatureSearch, absent: readonly Dependency[]): BranchCoverage {
  const { branches, podTemplates, top } = trials;
  const sides = uniqueBy(
    podTemplates.flatMap((file) => bounded(() => branches.sidesThatHold(file)) ?? []),
    ([, side]) => side,
  ).flatMap(([branch, side]) => {
    const place = placeOfTag(top, tagOfSide(branch, side));
    return place ? { branch, side, place } : [];
  });
  const whyNot = (branch: Branch, side: Side): string => {
    if (goals.broken.has(side)) return 'the template gives no valid YAML with it';
    if (!sidesOf(branch).some((one) => goals.isReached(one))) return 'what lies around it was not reached';
    return goals.wasTried(side) ? 'no values that were tried reach it' : 'its condition gives no value to try';
  };
  const unreached = [
    ...sides.flatMap(({ branch, side, place }) =>
      goals.isReached(side) ? [] : { ...place, reason: whyNot(branch, side) },
    ),
    ...absent.map(({ name, origin }) => ({
      ...placeOf(origin.locate([])),
      reason: `the dependency ${name} is not in the repository; --fetch downloads it`,
    })),
  ];
  return { branches: sides.length + absent.length, unreached: unreached.sort(byPlace) };
}
