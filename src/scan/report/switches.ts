// Tells once what one switch does against one rule, however many containers it reaches.

import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { noteAt } from '../../base/origin.ts';
import { counted } from '../../base/words.ts';
import { placeKey } from '../../report/diagnose.ts';
import { workloadId } from '../../report/groups.ts';
import type { Finding } from '../../report/report.ts';

const MAX_OTHERS = 5;

export function mergedBySwitch(findings: readonly Finding[]): Finding[] {
  const keyOf = (finding: Finding): string | Finding => {
    const { condition, unit, cluster, rule, status } = finding;
    return condition ? [condition, unit, cluster, rule, status].join('\0') : finding;
  };
  return [...groupBy(findings, keyOf).values()].map(([first, ...others]) => {
    if (others.length === 0) return first;
    const nameOf = ({ workload, container }: Finding): string =>
      [container && `container "${container}"`, workload && workloadId(workload)].filter(Boolean).join(' of ');
    const places = uniqueBy(others, (one) => placeKey(one) + nameOf(one)).slice(0, MAX_OTHERS);
    return {
      ...first,
      message: `${first.message} (and ${counted(others.length, 'more place')})`,
      related: [...first.related, ...places.map((one) => noteAt(one, `the same switch does it to ${nameOf(one)}`))],
      fixes: unique([first, ...others].flatMap(({ fixes }) => fixes)),
    };
  });
}
