// Decides a page's order and size. One screen answers: can I merge, what did this change break, and what do I edit?

import { counted, plural } from '../../base/words.ts';
import { searchedNotes } from '../../findings/features.ts';
import { bumpLines } from '../bumps.ts';
import type { RootCause } from '../causes.ts';
import { rootCauses } from '../causes.ts';
import { diagnose } from '../diagnose.ts';
import { newlyWaived } from '../outcome.ts';
import type { Report } from '../report.ts';
import { describeUnknownSetting, inBrief, unknownSettings } from '../unknown-settings.ts';
import { auditSections, blockerSections, changeSections, namespaceSections } from './audit.ts';
import {
  assumptionSection,
  briefSection,
  countedSections,
  grantSection,
  matrixSection,
  reasonSection,
} from './background.ts';
import { EntryWriter, statement } from './entries.ts';
import { fenced, prose, sentence } from './escape.ts';
import { featureSections } from './features.ts';
import { counting, fit, folded, LEAST_ROWS, paragraphs, type Section, visibleRows } from './layout.ts';
import { locallySection } from './locally.ts';
import { type AuditChanges, firstOf, type MarkdownOptions, placeLink, whereTheRestIs } from './options.ts';
import { smallPrint } from './small-print.ts';
import { uncheckedSections } from './unchecked.ts';
import { type Triage, title, triage, verdict } from './verdict.ts';

export type { AuditChanges, MarkdownOptions, TrackedItem } from './options.ts';
export { headline } from './verdict.ts';

/** How many rows show without a click. Forty come to about 1,000 pixels. */
const ROWS = { green: 8, other: 40 };
const OPEN_ITEMS = 5;
const OPEN_BUMPS = 3;
/** Past this many, a comment gives each warning one line. */
const MANY_ENTRIES = 10;
/** Of a job summary's bytes; the rest is for what a comment only counts. */
const SCREEN_SHARE = 3 / 4;
const MAX_FAILURE = 4000;

function firstDiagnostic(cause: RootCause): RootCause {
  const [{ first, findings, implied }] = cause.diagnostics;
  const message = [first.condition, first.found].filter(Boolean).join(', ') || first.message;
  return { ...cause, diagnostics: [{ first, implied, message, findings: findings.slice(0, 1) }] };
}

/** What asks something of the reader, most pressing first. */
function newsSections(report: Report, { toFix, loosened, warnings: all }: Triage, options: MarkdownOptions): Section[] {
  const settings = unknownSettings(all.flatMap(({ findings }) => findings));
  const waiting = new Set(settings.flatMap(({ findings }) => findings));
  const warnings = all.filter(({ findings }) => !findings.every((one) => waiting.has(one)));
  const { audit, unchecked } = report;
  const amongAssumptions = searchedNotes(report.features);
  const notes = report.notes.filter((note) => !amongAssumptions.includes(note));
  const writer = new EntryWriter(report, options, toFix.length > 1 || warnings.length > 1);
  return [
    {
      ...firstOf(settings, options, (one) => `💡 ${prose(describeUnknownSetting(one))}`),
      label: counting('unknown setting'),
      open: 1,
      spaced: true,
    },
    briefSection(rootCauses(inBrief([...waiting]), report), () => 'What depends on it', report, options),
    {
      ...firstOf(bumpLines(report), options, (bump) => `⬆️ ${placeLink(bump, options)}: ${prose(bump.text)}`),
      label: counting('chart upgrade'),
      open: OPEN_BUMPS,
      spaced: true,
    },
    {
      ...firstOf(toFix, options, (cause) => writer.write(cause)),
      label: counting('thing to fix', 'things to fix'),
      open: Infinity,
      spaced: true,
      main: true,
    },
    {
      ...briefSection(rootCauses(newlyWaived(report), report), counting('waived refusal'), report, options),
      heading: 'A waiver lets this check pass, but the cluster knows no waivers and will refuse these pods:',
      open: OPEN_ITEMS,
    },
    {
      ...firstOf(diagnose(loosened), options, (one) => `⚠️ **${placeLink(one.first, options)}**: ${statement(one)}`),
      label: counting('change that loosens policy', 'changes that loosen policy'),
      open: OPEN_ITEMS,
      spaced: true,
    },
    ...uncheckedSections(
      unchecked.filter(({ status }) => status === 'new'),
      options,
    ),
    ...(audit ? auditSections(audit, options) : []),
    ...blockerSections(report, options),
    ...featureSections(report),
    {
      ...(toFix.length + warnings.length > MANY_ENTRIES && toFix.length > 0 && !options.long
        ? briefSection(warnings.map(firstDiagnostic), String, report, options)
        : { ...firstOf(warnings, options, (cause) => writer.write(cause, '⚠️ ')), spaced: true }),
      label: (count) => `${counted(count, 'warning')}, which ${plural(count, 'does', 'do')} not fail the check`,
      // Beside something to fix, a warning in the open would be taken for one more.
      open: toFix.length > 0 || audit ? 0 : 'all',
    },
    { ...firstOf(notes, options, (note) => `> ${sentence(note)}`), label: counting('note'), open: 2, spaced: true },
  ];
}

/** The report as GitHub-flavoured Markdown: a comment, a job summary or an audit's issue. */
export function formatMarkdown(report: Report, given: MarkdownOptions = {}): string {
  const { summary, audit, base } = report;
  const options = given.long ? { ...given, fullReport: undefined } : given;
  const sorted = triage(report);
  const top = verdict(report, sorted, options);
  const isGreen = summary.result === 'passed' && sorted.toFix.length + newlyWaived(report).length === 0 && !audit;
  const room = (isGreen ? ROWS.green : ROWS.other) - visibleRows(top);
  const bottom = smallPrint(report, sorted, given, room - LEAST_ROWS);
  // With no base, the page is about the whole repository. A pull request's leaves the rest to the job summary.
  const whole = (): Section[] => countedSections(report, options);
  const hasMatrix = !base || sorted.toFix.length > 0;
  const page = {
    news: [
      ...namespaceSections(report, options),
      ...(options.changes ? changeSections(options.changes, options, 0) : []),
      ...newsSections(report, sorted, options),
    ],
    smallPrint: given.long ? smallPrint(report, sorted, options, room - LEAST_ROWS) : bottom,
    folds: [
      locallySection(report, sorted, options),
      briefSection(sorted.notices, counting('notice'), report, options),
      grantSection(sorted.toFix, report, options),
      reasonSection([...sorted.toFix, ...sorted.warnings], report, options),
      ...(hasMatrix ? [matrixSection(report, options)] : []),
      ...(base ? [] : whole()),
      assumptionSection(report, options),
    ],
  };
  const rows = room - visibleRows(bottom);
  const bytes = (options.limit ?? Infinity) - Buffer.byteLength(`${top}\n\n${bottom}\n\n\n\n\n`);
  const screen = fit(page, { rows, bytes: given.long ? bytes * SCREEN_SHARE : bytes, rest: whereTheRestIs(options) });
  if (!given.long) return `${paragraphs([top, screen])}\n`;
  const folds = [
    ...(base ? whole() : []),
    ...(hasMatrix ? [] : [matrixSection(report, options)]),
    briefSection(rootCauses(sorted.muted, report), () => 'What is muted', report, options),
  ];
  return `${paragraphs([top, screen, fit({ folds }, { rows: Infinity, bytes: bytes - Buffer.byteLength(screen) })])}\n`;
}

/** What changed between two audits, alone. */
export function formatChanges(changes: AuditChanges, options: MarkdownOptions): string {
  const budget = { rows: ROWS.other, bytes: options.limit ?? Infinity, rest: whereTheRestIs(options) };
  return fit({ news: changeSections(changes, options, OPEN_ITEMS) }, budget);
}

/** Stands in for the report when there is none. */
export function formatFailure(message: string, label?: string): string {
  const text = message.slice(0, MAX_FAILURE);
  const listing = fenced('text', text);
  return `${title('❌', 'nothing was checked', label)}\n\n${visibleRows(listing) < ROWS.other - 2 ? listing : folded('Why', listing)}\n`;
}
