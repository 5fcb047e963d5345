// Writes one entry for each cause: its line, whom it hits, what is wrong, the rules, and one fix.

import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { counted, listed, plural, shortened } from '../../base/words.ts';
import { adviceFor, fixKey, withoutToldNote } from '../advice.ts';
import type { RootCause } from '../causes.ts';
import { type Diagnostic, inAnyNamespace, placeKey, relatedPlaces, rulesOf } from '../diagnose.ts';
import { firstTime } from '../groups.ts';
import { describeReach, type Reach, reachFinder } from '../reach.ts';
import type { Finding, Related, Report } from '../report.ts';
import { code, codeList, prose, sentence } from './escape.ts';
import { fixBlock, fixLabel, openFix } from './fixes.ts';
import { cut, folded, lines, paragraphs, visibleRows } from './layout.ts';
import { firstOf, type MarkdownOptions, placeLink, whereTheRestIs } from './options.ts';

export const MAX_NAMED = 2;
const MAX_MESSAGE = 400;
const MAX_RULES = 6;
/** Of the lines that one cause breaks, so many show. */
const OPEN_LINES = 3;
const OPEN_DIFF_ROWS = 16;
const UNDO = 'Undo it, or change those workloads to match';
/** No list in an entry takes more than this share of a page with a limit. */
const LIST_SHARE = 1 / 8;

export function whom(reach: Reach, file: string): string {
  // Several workloads' own names tell their units apart.
  const brief = reach.workloads.length > 1 && reach.units.length > 0 ? { ...reach, units: ['.'] } : reach;
  return describeReach(brief, { file, countPast: MAX_NAMED, quote: code });
}

export function statement({ message, implied }: Diagnostic): string {
  const ports = unique(implied.map(({ impliedHostPort = '' }) => impliedHostPort));
  const opened = ports.length > 0 ? ` It also opens ${plural(ports.length, 'host port')} ${prose(listed(ports))}.` : '';
  return sentence(shortened(message, MAX_MESSAGE)) + opened;
}

/** What is wrong, if that is the same on every line. */
function sharedStatement(diagnostics: RootCause['diagnostics']): string | undefined {
  const [first] = diagnostics;
  const isSameBy = (words: (one: Diagnostic) => Diagnostic): string | undefined =>
    diagnostics.every((one) => statement(words(one)) === statement(words(first))) ? statement(words(first)) : undefined;
  return isSameBy((one) => one) ?? isSameBy((one) => ({ ...one, message: inAnyNamespace(one) }));
}

export function ruleTags(findings: readonly Finding[]): string {
  return `<sub>${codeList(rulesOf(findings), MAX_RULES)}</sub>`;
}

export function relatedNote(place: Related, options: MarkdownOptions): string {
  return `${placeLink(place, options)}: ${prose(shortened(place.note, MAX_MESSAGE))}`;
}

/** A cause's other lines. A changed one shows, and so do those of a hint, which makes no sense without them. */
export function relatedOf({ place, diagnostics }: RootCause): { shown: Related[]; folded: Related[] } {
  const all = uniqueBy(diagnostics.flatMap(relatedPlaces), placeKey).filter((one) => placeKey(one) !== placeKey(place));
  const isHint = diagnostics[0].first.found === undefined;
  const shown = diagnostics.length > 1 ? [] : all.filter(({ changed }) => changed || isHint).slice(0, MAX_NAMED);
  return { shown, folded: all.filter((one) => !shown.includes(one)) };
}

/** What ends an entry: lines that go on from its text, then blocks. */
interface Ending {
  words: (string | false)[];
  block?: string;
}

/** Writes the entries of one page in order, so that what an earlier one said is not said again. */
export class EntryWriter {
  private readonly isNews = firstTime();
  /** For each fix, the number of the entry that has it. */
  private readonly fixedAt = new Map<string, number>();
  private count = 0;
  private mayShowDiff = true;

  constructor(
    private readonly report: Report,
    private readonly options: MarkdownOptions,
    private readonly isNumbered: boolean,
  ) {}

  write(cause: RootCause, mark = ''): string {
    const { place, trigger, diagnostics, findings, reach } = cause;
    const [only] = diagnostics;
    const isSingle = diagnostics.length === 1 && !trigger;
    this.count++;
    const where = `${mark}**${!trigger && only.first.approximate ? 'near ' : ''}${placeLink(place, this.options)}**`;
    const hit = whom(reach, place.file);
    const shared = trigger && sharedStatement(diagnostics);
    const isLone = trigger && diagnostics.length === 1;
    const what = trigger
      ? [isLone && `${placeLink(only.first, this.options)}:`, shared, sentence(shortened(trigger.note, MAX_MESSAGE))]
          .filter(Boolean)
          .join(' ')
      : isSingle && statement(only);
    const tags = ruleTags(findings);
    const head = [
      trigger
        ? `${where} · this change ${only.first.severity === 'error' ? 'breaks' : 'affects'} ${hit}`
        : [where, hit].filter(Boolean).join(' · '),
      ...(visibleRows(`${what} ${tags}`) > 1 || !what ? [what, tags] : [`${what} ${tags}`]),
      ...relatedOf(cause).shown.map((one) => `${one.changed ? 'Changed at' : 'See'} ${relatedNote(one, this.options)}`),
    ];
    const { words, block } = this.ending(cause);
    const text =
      isSingle || isLone
        ? paragraphs([lines([...head, ...words]), block])
        : paragraphs([lines(head), this.list(cause, !shared), lines(words), block]);
    const marker = `${this.count}. `;
    return this.isNumbered ? marker + text.replace(/\n(?!\n)/g, `\n${' '.repeat(marker.length)}`) : text;
  }

  /** The several things that a cause breaks, each without what the entry has said. */
  private list({ place, reach, diagnostics }: RootCause, hasStatements: boolean): string {
    const item = (diagnostic: Diagnostic): string => {
      const { first, findings } = diagnostic;
      const hit = reachFinder(this.report)(findings);
      const own = whom(reach.units.length === 1 && hit.variants.length === 0 ? { ...hit, units: [] } : hit, first.file);
      const subject = [
        placeKey(first) !== placeKey(place) && placeLink(first, this.options),
        whom(hit, first.file) !== whom(reach, first.file) && own,
      ];
      const where = subject.filter(Boolean).join(' · ');
      return `- ${[where, (hasStatements || !where) && statement(diagnostic)].filter(Boolean).join(': ')}`;
    };
    // A fold takes a row, so one more line may as well show.
    const open = diagnostics.length > OPEN_LINES + 1 ? OPEN_LINES : diagnostics.length;
    const later = diagnostics.slice(open);
    return paragraphs([
      diagnostics.slice(0, open).map(item).join('\n'),
      later.length > 0 &&
        folded(`${later.length} more of the ${diagnostics.length} problems`, this.bounded(later, item)),
    ]);
  }

  private bounded<T>(all: readonly T[], write: (item: T) => string, gap?: string): string {
    const budget = { bytes: (this.options.limit ?? Infinity) * LIST_SHARE, rest: whereTheRestIs(this.options) };
    return cut(firstOf(all, this.options, write).items, all.length, budget, gap);
  }

  private ending({ place, trigger, diagnostics, reach }: RootCause): Ending {
    const advice = diagnostics.map((one) => ({ ...adviceFor(one, this.report), isOwn: one.first.lacks !== undefined }));
    const offered = groupBy(
      uniqueBy(
        advice.flatMap((one) => one.fixes),
        fixKey,
      ),
      (fix) => this.fixedAt.get(fixKey(fix)),
    );
    const fixes = (offered.get(undefined) ?? []).map((fix) => withoutToldNote(fix, this.isNews));
    for (const fix of fixes) this.fixedAt.set(fixKey(fix), this.count);
    const caveat = advice.find((one) => one.caveat)?.caveat;
    const edits = (isLabelled: boolean): string =>
      paragraphs([
        this.bounded(fixes, (fix) => fixBlock(fix, this.options.limit !== undefined, isLabelled), '\n\n'),
        caveat,
      ]);
    const several = counted(fixes.length, fixes.every(({ verified }) => verified) ? 'verified edit' : 'step');
    if (trigger) {
      return fixes.length > 0
        ? { words: [], block: folded(`<b>Fix:</b> ${UNDO} (${several})`, edits(false)) }
        : { words: [`**Fix:** ${UNDO}.`] };
    }
    const earlier = [...offered.keys()].flatMap((number) => (number === undefined ? [] : `${number}`));
    const remedies = unique(
      advice.flatMap(({ remedy, isOwn }) => (remedy && (isOwn || this.isNews(remedy)) ? remedy : [])),
    );
    const words = [
      ...remedies.slice(0, MAX_NAMED).map((remedy) => `**Fix:** ${sentence(remedy)}`),
      earlier.length > 0 &&
        `**Fix:** ${fixes.length > 0 ? 'Partly the' : 'The'} same as for number ${listed(earlier)}.`,
    ];
    const [first] = fixes;
    // Pods that only run in the cluster have no line but the changed one, and no edit.
    const isStranding = diagnostics[0].first.changed && diagnostics.length > 1 && reach.workloads.length > 1;
    if (!first) return { words: isStranding && !words.some(Boolean) ? [`**Fix:** ${UNDO}.`] : words };
    if (fixes.length > 1) return { words, block: folded(`<b>Fix:</b> ${several}`, edits(false)) };
    // The page's first diff shows, if it is short.
    const open = this.mayShowDiff && openFix(first, place.file);
    this.mayShowDiff = false;
    return open && visibleRows(open.listing) <= OPEN_DIFF_ROWS
      ? { words: [...words, open.title], block: paragraphs([open.listing, caveat]) }
      : { words, block: folded(fixLabel(first), edits(true)) };
  }
}
