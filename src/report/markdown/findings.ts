import { listed } from '../../base/words.ts';
import { ruleOf } from '../../findings/rules.ts';
import { type FindingGroup, groupFindings, relatedPlaces } from '../groups.ts';
import type { Finding } from '../report.ts';
import { code, prose, sentence } from './escape.ts';
import { type MarkdownOptions, placeLink } from './options.ts';

const MOST_RELATED = 3;

export function codeList(names: readonly string[]): string {
  return listed(names.map(code));
}

function opening({ first, workloads }: FindingGroup, options: MarkdownOptions, named: boolean): string {
  const subject = named && workloads.length > 0 ? `${codeList(workloads)}, ` : '';
  const where = `${first.approximate ? 'near ' : ''}${placeLink(first, options)}`;
  return `- ${subject}${where}: ${sentence(first.message)} ${code(first.rule)}`;
}

/**
 * List items: the line, what is wrong there and the rule, then the remedy and the other lines involved.
 * A remedy or a related line comes only the first time. `named` is for lists whose heading names no workload.
 */
export function findingItems(findings: readonly Finding[], options: MarkdownOptions, named = true): string[] {
  const told = new Set<string>();
  const isNews = (text: string): boolean => !told.has(text) && !!told.add(text);
  return groupFindings(findings).map((group) => {
    const remedy = ruleOf(group.first.rule)?.remedy;
    const advice = remedy && isNews(remedy) ? `<br>\n  **Remedy:** ${sentence(remedy)}` : '';
    const related = relatedPlaces(group)
      .slice(0, MOST_RELATED)
      .map(
        (place) => `  - ${place.changed ? '**Changed here:** ' : ''}${placeLink(place, options)}: ${prose(place.note)}`,
      );
    return [opening(group, options, named) + advice, ...related.filter(isNews)].join('\n');
  });
}

/** One line, for findings that ask nothing of the reader. */
export function briefItem(group: FindingGroup, options: MarkdownOptions): string {
  const { waiver } = group.first;
  if (!waiver) return opening(group, options, true);
  const until = waiver.expires ? ` until ${prose(waiver.expires)}` : '';
  return `${opening(group, options, true)} Waived${until}: ${sentence(waiver.reason)}`;
}
