// Says what was judged, and counts what the change did not bring.

import { groupBy } from '../../base/collections.ts';
import { counted } from '../../base/words.ts';
import { type RootCause, rootCauses } from '../causes.ts';
import { isChangedOnly, mutedSentence, notJudgedParts, unevaluatedSentence } from '../coverage.ts';
import { mustBeFixed } from '../diagnose.ts';
import { checkedWorkloads } from '../outcome.ts';
import type { Report } from '../report.ts';
import { code, link } from './escape.ts';
import { lines, visibleRows } from './layout.ts';
import { locallySentence } from './locally.ts';
import type { MarkdownOptions } from './options.ts';
import { clusterName, type Triage, things } from './verdict.ts';

/** A part of the small print, and whether it stays when room is short. */
type Phrase = [text: string | false | undefined, isNeeded?: boolean];

function scope(report: Report, { commit }: MarkdownOptions): Phrase[] {
  const { clusters, units, base } = report;
  const judged = report.workloads.length;
  const rendered = units.filter((one) => one.variant && one.workloads > 0).length;
  const short = (sha: string): string => code(sha.slice(0, 7));
  const targets =
    clusters.length > 2
      ? counted(clusters.length, 'cluster')
      : clusters.map(({ name }) => clusterName(name)).join(' and ');
  const unjudged = notJudgedParts(report).join(', ');
  return [
    [`Checked ${judged === 0 ? 'no workload' : checkedWorkloads(report)}`, true],
    [isChangedOnly(report) && judged > 0 && ' that this change can affect', true],
    [rendered > 0 && `, with ${counted(rendered, 'values file')} besides the defaults`],
    [`, for ${targets}`],
    [commit && `, at ${short(commit)}`],
    [base && `${commit ? '' : ','} against ${short(base.commit)}`],
    [`.${unjudged && ` Not judged: ${unjudged}.`}${unevaluatedSentence(report)}`, true],
  ];
}

/** The findings that the base had too, sorted as new ones are. */
export function oldCauses(report: Report): { toFix: RootCause[]; others: RootCause[] } {
  const old = report.findings.filter((one) => one.status === 'existing' && (!one.muted || mustBeFixed(one, report)));
  const sorted = groupBy(old, (one) => mustBeFixed(one, report));
  return { toFix: rootCauses(sorted.get(true) ?? [], report), others: rootCauses(sorted.get(false) ?? [], report) };
}

/** What is only counted. */
function tally(report: Report, sorted: Triage, options: MarkdownOptions): Phrase[] {
  const { muted } = sorted;
  const { fullReport } = options;
  const { fixed, waived } = report.summary;
  const { toFix, others } = oldCauses(report);
  const unchecked = report.unchecked.filter(({ status }) => status === 'existing').length;
  const judged = [toFix.length > 0 && things(toFix.length), others.length > 0 && counted(others.length, 'warning')]
    .filter(Boolean)
    .join(', ');
  // What cannot be read is listed wherever it lies.
  const old = [
    judged && `${judged}${isChangedOnly(report) ? ' in what it can affect' : ''}`,
    unchecked > 0 && counted(unchecked, 'unchecked item'),
  ].filter(Boolean);
  return [
    [fixed > 0 && ` This change fixes ${counted(fixed, 'finding')}.`],
    [old.length > 0 && ` From before this change: ${old.join(', ')}.`, true],
    [waived > 0 && ` Waived: ${counted(waived, 'finding')}.`],
    [muted.length > 0 && ` ${mutedSentence(muted.length)}`],
    [locallySentence(report, sorted, options)],
    [fullReport && ` More in ${link(fullReport.label, fullReport.url)}.`, true],
  ];
}

/** What was judged and what is only counted, in so many rows. Three always hold what is needed. */
export function smallPrint(report: Report, sorted: Triage, options: MarkdownOptions, rows: number): string {
  const join = (phrases: Phrase[]): string =>
    phrases
      .map(([text]) => text || '')
      .join('')
      .trim();
  const parts = [scope(report, options), tally(report, sorted, options)];
  const roomy = [lines(parts.map(join)), join(parts.flat())].find((text) => visibleRows(text) <= rows);
  return roomy ?? join(parts.flat().filter(([, isNeeded]) => isNeeded));
}
