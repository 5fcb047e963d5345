// Writes the last line of the text form: the result, what the change did, what was there before, and how much was checked.

import { counted, listed } from '../../base/words.ts';
import { isChangedOnly, notJudgedParts, unevaluatedSentence } from '../coverage.ts';
import type { Diagnostic } from '../diagnose.ts';
import { allFindings } from '../diagnose.ts';
import { allClear, checkedWorkloads, refusedBefore, troubles } from '../outcome.ts';
import type { Report } from '../report.ts';
import type { Style } from './style.ts';
import { plain } from './style.ts';

/** Why a scan passes though its closing line names a refusal. */
function excuseOf({ summary, findings, unchecked, audit }: Report): string {
  if (summary.failOn === 'never' && summary.errors > 0) return ', since --fail-on is never';
  if (unchecked.some(({ status }) => status === 'new')) return ', with warnings';
  if (findings.some(({ status, severity }) => status === 'waived' && severity === 'error')) return ', with waivers';
  return audit?.upgrades.some(({ refused }) => refused.length > 0) ? ' for today' : '';
}

export function closingLine(report: Report, shown: readonly Diagnostic[], style: Style): string {
  const { summary, clusters, base, unchecked } = report;
  const { result, existing, waived, fixed, confirmed } = summary;
  const verdict = {
    passed: style.green(`Passed${excuseOf(report)}`),
    failed: style.red(summary.errors === 0 ? 'Failed, since --fail-on is warning' : 'Failed'),
    unchecked: style.red('Not fully checked'),
  }[result];
  const said = (count: number, words: string): string[] => (count > 0 ? [words] : []);
  const counts = (['error', 'warning', 'notice'] as const).flatMap((severity) => {
    const { length } = shown.filter(({ first }) => first.severity === severity);
    return said(length, counted(length, `${base ? 'new ' : ''}${severity}`));
  });
  const tally = [...counts, ...said(waived, `${waived} waived`), ...said(fixed, `${fixed} fixed`)].join(', ');
  const found = troubles(report, shown.map(allFindings));
  const refused = refusedBefore(report);
  const unseen = unchecked.filter(({ status }) => status === 'existing').length;
  const before = [
    ...said(existing, counted(existing, 'finding') + (refused && `, with ${refused}`)),
    ...said(unseen, counted(unseen, 'unchecked item')),
  ].join('; ');
  const scope = `${checkedWorkloads(report)}${isChangedOnly(report) ? ' that the change can affect' : ''}`;
  const asked = confirmed === undefined ? '' : `; ${confirmed} confirmed by the cluster`;
  const unjudged = notJudgedParts(report).join(', ');
  const sentences = [
    `${[...(found.length > 0 ? found : [allClear(report)]), tally].filter(Boolean).join('; ')}.`,
    before && `From before this change: ${before}.`,
    `Checked ${scope} for ${listed(clusters.map(({ name }) => name))}${asked}.`,
    unjudged && `Not judged: ${unjudged}.`,
  ];
  return `${style.bold(verdict)}: ${plain(sentences.filter(Boolean).join(' '))}${unevaluatedSentence(report)}`;
}
