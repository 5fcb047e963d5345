import type { Report, Unchecked } from '../report.ts';
import { auditSections, changeSections } from './audit.ts';
import { assumptionSection, matrixSection, quietSections } from './background.ts';
import { fenced, link, sentence } from './escape.ts';
import { findingItems } from './findings.ts';
import { PROOF } from './fixes.ts';
import { fit, paragraphs, type Section } from './layout.ts';
import { type AuditChanges, type MarkdownOptions, placeLink, whereTheRestIs } from './options.ts';
import { refusalSections } from './refusals.ts';
import { isLoosening, isRefusal, title, verdict } from './verdict.ts';

export type { AuditChanges, MarkdownOptions, TrackedItem } from './options.ts';
export { headline } from './verdict.ts';

const MOST_FAILURE = 4000;

function looseningSection({ findings }: Report, options: MarkdownOptions): Section {
  const loosened = findings.filter((finding) => finding.status === 'new' && isLoosening(finding));
  return {
    lead: '> [!WARNING]\n> **This change loosens policy.** Check that it is meant to.',
    items: findingItems(loosened, options).map((item) => item.replace(/^/gm, '> ')),
  };
}

function uncheckedSection({ unchecked }: Report, options: MarkdownOptions): Section {
  const item = (entry: Unchecked): string =>
    `- ${placeLink(entry, options)}${entry.status === 'existing' ? ' (as before this change)' : ''}: ${sentence(entry.reason)}`;
  return {
    heading: '### Not checked\n\nPods from these inputs were not judged, and may be refused.',
    items: unchecked.toSorted((a, b) => Number(b.status === 'new') - Number(a.status === 'new')).map(item),
  };
}

function otherErrorSection({ findings }: Report, options: MarkdownOptions): Section {
  const errors = findings.filter(
    (one) => one.status === 'new' && one.severity === 'error' && !isRefusal(one) && !isLoosening(one),
  );
  return {
    heading: findings.some(isRefusal) ? '### Other errors' : '### Errors',
    items: findingItems(errors, options),
  };
}

function footer({ findings }: Report, { fullReport }: MarkdownOptions): string {
  const showsProof = findings.some((finding) => isRefusal(finding) && finding.fixes.some(({ verified }) => verified));
  return [showsProof && PROOF, fullReport && `More in ${link(fullReport.label, fullReport.url)}.`]
    .filter(Boolean)
    .join(' ');
}

/** The report as GitHub-flavoured Markdown: a comment, a job summary or an audit's issue. */
export function formatMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const top = verdict(report, options);
  const bottom = footer(report, options);
  const refusals = refusalSections(report, options);
  const unchecked = uncheckedSection(report, options);
  // A long list of unchecked inputs must not push the refusals out of sight, or out of the page.
  const findings = unchecked.items.length > 5 ? [...refusals, unchecked] : [unchecked, ...refusals];
  const sections = [
    looseningSection(report, options),
    { items: report.notes.map((note) => `> ${sentence(note)}`), spaced: true },
    ...(options.changes ? changeSections(options.changes, options) : []),
    ...findings,
    otherErrorSection(report, options),
    matrixSection(report),
    ...(report.audit ? auditSections(report.audit, options) : []),
    // Keeps the folds below from reading as part of the last workload.
    { items: ['---'] },
    ...quietSections(report, options),
    assumptionSection(report, options),
  ];
  const limit = (options.limit ?? Infinity) - Buffer.byteLength(`${top}\n\n${bottom}\n`);
  return `${paragraphs([top, fit(sections, { limit, rest: whereTheRestIs(options) }), bottom])}\n`;
}

/** What changed between two audits, alone. */
export function formatChanges(changes: AuditChanges, options: MarkdownOptions): string {
  return fit(changeSections(changes, options), { limit: options.limit ?? Infinity, rest: whereTheRestIs(options) });
}

/** Stands in for the report when there is none. */
export function formatFailure(message: string, label?: string): string {
  return `${title('❌', 'nothing was checked', label)}\n\n${fenced('text', message.slice(0, MOST_FAILURE))}\n`;
}
