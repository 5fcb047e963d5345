import { uniqueBy } from '../../yaml/collections.ts';
import { listed } from '../../yaml/words.ts';
import type { FindingGroup } from '../groups.ts';
import type { Finding, Related } from '../report.ts';
import { code, prose, sentence } from './escape.ts';
import { type MarkdownOptions, placeLink } from './options.ts';

const MOST_RELATED = 3;

export function codeList(names: readonly string[]): string {
  return listed(names.map(code));
}

/** The lines that the change touched come first: they are the ones under review. */
export function relatedPlaces({ findings }: FindingGroup): Related[] {
  const all = findings.flatMap(({ related }) => related);
  const ordered = [...all.filter(({ changed }) => changed), ...all];
  return uniqueBy(ordered, ({ file, line }) => `${file}:${line}`);
}

function where(finding: Finding, options: MarkdownOptions): string {
  return `${finding.approximate ? 'near ' : ''}${placeLink(finding, options)}`;
}

/** A list item: the line, what is wrong there, the rule, then the remedy and the other lines involved. */
export function findingItem(group: FindingGroup, remedy: string | undefined, options: MarkdownOptions): string {
  const { first } = group;
  const related = relatedPlaces(group)
    .slice(0, MOST_RELATED)
    .map(
      (place) => `  - ${place.changed ? '**Changed here:** ' : ''}${placeLink(place, options)}: ${prose(place.note)}`,
    );
  const advice = remedy ? `<br>\n  **Remedy:** ${sentence(remedy)}` : '';
  return [`- ${where(first, options)}: ${sentence(first.message)} ${code(first.rule)}${advice}`, ...related].join('\n');
}

/** The same, for lists in which no heading names the workload. */
export function namedItem(group: FindingGroup, remedy: string | undefined, options: MarkdownOptions): string {
  const item = findingItem(group, remedy, options);
  return group.workloads.length > 0 ? `- ${codeList(group.workloads)}, ${item.slice('- '.length)}` : item;
}

/** One line, for findings that ask nothing of the reader. */
export function briefItem({ first, workloads }: FindingGroup, options: MarkdownOptions): string {
  const { waiver } = first;
  const excuse =
    waiver && ` Waived${waiver.expires ? ` until ${prose(waiver.expires)}` : ''}: ${sentence(waiver.reason)}`;
  const subject = workloads.length > 0 ? `${codeList(workloads)}, ` : '';
  return `- ${subject}${where(first, options)}: ${sentence(first.message)} ${code(first.rule)}${excuse ?? ''}`;
}
