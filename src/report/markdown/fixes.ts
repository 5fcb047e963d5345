import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { counted, shortened } from '../../base/words.ts';
import type { Finding, Fix } from '../report.ts';
import { fenced, sentence } from './escape.ts';
import { folded, paragraphs } from './layout.ts';

const MOST_LINES = 80;
const MOST_COLUMNS = 240;
const MOST_SUMMARIES = 4;

export const BEHAVIOUR_WARNING = '⚠️ **Changes behaviour:** it takes away something that the program may rely on.';
export const PROOF =
  'A verified fix was applied to a copy and judged again. That proves admission, not that the program still works.';

function listing(language: string, text: string, cut: boolean): string {
  if (!cut) return fenced(language, text);
  const lines = text.replace(/\n$/, '').split('\n');
  const shown = lines.slice(0, MOST_LINES).map((line) => shortened(line, MOST_COLUMNS));
  const hidden = lines.length - shown.length;
  return paragraphs([fenced(language, shown.join('\n')), hidden > 0 && `_${counted(hidden, 'more line')} not shown._`]);
}

function sentences(texts: (string | undefined)[]): string {
  const distinct = unique(texts.flatMap((text) => text || []));
  return [...distinct.slice(0, MOST_SUMMARIES).map(sentence), ...(distinct.length > MOST_SUMMARIES ? ['…'] : [])].join(
    ' ',
  );
}

function editBlock(same: [Fix, ...Fix[]], shownDiffs: Set<string>, cut: boolean): string {
  const { diff, manifest, verified } = same[0];
  const repeated = diff !== undefined && shownDiffs.has(diff);
  if (diff) shownDiffs.add(diff);
  const lines = [
    `**${verified ? 'Verified fix' : 'Possible fix, not verified'}:** ${sentences(same.map(({ summary }) => summary))}`,
    same.some(({ changesBehaviour }) => changesBehaviour) && BEHAVIOUR_WARNING,
    sentences(same.map(({ note }) => note)),
  ];
  return paragraphs([
    lines.filter(Boolean).join('<br>\n'),
    diff && (repeated ? '_The diff is the same as above._' : listing('diff', diff, cut)),
    manifest && listing('yaml', manifest, cut),
  ]);
}

function grantBlock({ summary, note, verified, diff, manifest }: Fix, cut: boolean): string {
  const change = paragraphs([diff && listing('diff', diff, cut), manifest && listing('yaml', manifest, cut)]);
  return paragraphs([
    `**To admit it unchanged${verified ? '' : ' (not verified)'}:** ${sentences([summary, note])}`,
    change && folded('The grant', change),
  ]);
}

/** Edits, then advice, then grants. Findings share their workload's edit, so each diff is shown once a page. */
export function fixBlocks(findings: readonly Finding[], shownDiffs: Set<string>, cut: boolean): string[] {
  const all = findings.flatMap(({ fixes }) => fixes);
  const ofKind = (wanted: Fix['kind']): Fix[] => all.filter(({ kind }) => kind === wanted);
  const edits = groupBy([...ofKind('edit'), ...ofKind('advice')], ({ diff, summary }) => diff ?? summary);
  return [
    ...[...edits.values()].map((same) => editBlock(same, shownDiffs, cut)),
    ...uniqueBy(ofKind('grant'), ({ summary }) => summary).map((grant) => grantBlock(grant, cut)),
  ];
}
