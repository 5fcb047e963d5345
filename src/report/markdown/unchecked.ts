// Writes what could not be checked, one line for each cause.

import { groupBy } from '../../base/collections.ts';
import { firstTime } from '../groups.ts';
import { nextStep } from '../next-steps.ts';
import type { Unchecked } from '../report.ts';
import { sentence } from './escape.ts';
import { counting, type Section } from './layout.ts';
import { firstOf, type MarkdownOptions, placeLink } from './options.ts';

const OPEN_CAUSES = 4;
const NEED_FETCH = 'They need charts or bases that are not in the repository.';

export function uncheckedItems(entries: Unchecked[], options: MarkdownOptions): Pick<Section, 'items' | 'total'> {
  return firstOf(entries, options, (one) => `- ${placeLink(one, options)}: ${sentence(one.reason)}`);
}

/** Those that fail the check come first. Inputs that share a cause are listed one by one in a fold. */
export function uncheckedSections(entries: Unchecked[], options: MarkdownOptions): Section[] {
  const ordered = entries.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
  const causes = [...groupBy(ordered, ({ code, reason }) => (code === 'needs-fetch' ? code : reason)).values()];
  const isNews = firstTime();
  const write = ([first, ...others]: [Unchecked, ...Unchecked[]]): string => {
    const why = first.code === 'needs-fetch' && others.length > 0 ? NEED_FETCH : sentence(first.reason);
    const step = nextStep(first.code, isNews);
    return `- **Not checked:** ${placeLink(first, options)}${others.length > 0 ? ` and ${others.length} more` : ''}: ${why}${step && ` ${step}`}`;
  };
  return [
    {
      ...firstOf(causes, options, write),
      label: counting('reason why something was not checked', 'reasons why something was not checked'),
      open: OPEN_CAUSES,
    },
    {
      ...uncheckedItems(causes.filter(({ length }) => length > 1).flat(), options),
      label: () => 'What was not checked, one by one',
    },
  ];
}
