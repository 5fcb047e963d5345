// Says how many of a chart's branches that matter were reached, and why each of the others was not.

import { uniqueBy } from '../../../base/collections.ts';
import { byPlace, type Place, placeOf } from '../../../base/origin.ts';
import type { Branch, Side } from '../../../gotemplate/syntax.ts';
import type { Tag } from '../../../gotemplate/tag.ts';
import { sidesOf } from '../../../gotemplate/walk.ts';
import type { Dependency } from '../chart.ts';
import { templateOf } from '../templates.ts';
import { bounded } from '../trace/evaluator.ts';
import type { Scope } from '../trace/scopes.ts';
import { tagOfSide } from './branches.ts';
import type { FeatureSearch } from './search.ts';

export interface UnreachedBranch extends Place {
  reason: string;
  /** No values could reach it on this cluster. */
  isFixed?: boolean;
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
  const skipped = [...goals.fixed].flatMap(sidesOf).filter((side) => !goals.isReached(side));
  const fixed = new Set(skipped.flatMap((side) => bounded(() => branches.sidesWithin(side)) ?? []));
  const unread = trials.defaults.runs.flatMap(({ file, documents }) => {
    const place = documents ? undefined : placeOfTag(top, { template: file.name, line: 1 });
    return place ? { ...place, reason: 'podgate cannot evaluate this template' } : [];
  });
  const cut = trials.isExhausted
    ? [
        {
          ...placeOf(top.chart.metadata.origin.locate([])),
          reason: 'the chart has more branches than the search has time for',
        },
      ]
    : [];
  const whyNot = (branch: Branch, side: Side): string => {
    if (goals.broken.has(side)) return 'the template gives no valid YAML with it';
    if (!sidesOf(branch).some((one) => goals.isReached(one))) return 'what lies around it was not reached';
    return goals.wasTried(side) ? 'no values that were tried reach it' : 'its condition gives no value to try';
  };
  const unreached = [
    ...sides.flatMap(({ branch, side, place }) =>
      goals.isReached(side)
        ? []
        : { ...place, reason: whyNot(branch, side), ...(fixed.has(side) && { isFixed: true }) },
    ),
    ...unread,
    ...cut,
    ...absent.map(({ name, origin }) => ({
      ...placeOf(origin.locate([])),
      reason: `the dependency ${name} is not in the repository; --fetch downloads it`,
    })),
  ];
  return { branches: sides.length + unread.length + cut.length + absent.length, unreached: unreached.sort(byPlace) };
}
