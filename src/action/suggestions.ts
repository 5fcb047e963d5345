// Decides which verified fixes can be posted as review suggestions.

import { parsePatch } from 'diff';
import { compareText, uniqueBy } from '../base/collections.ts';
import { workloadId } from '../report/groups.ts';
import { code, fenced, sentence } from '../report/markdown/escape.ts';
import { BEHAVIOUR_WARNING } from '../report/markdown/fixes.ts';
import { paragraphs } from '../report/markdown/layout.ts';
import type { Finding, Fix, Replacement } from '../report/report.ts';
import { sha256 } from '../tree/blob.ts';
import type { Lines } from './lines.ts';

const MAX_SUGGESTIONS = 30;
const MAX_BYTES = 60_000;

/** The head's text of the lines that a pull request's diff shows, by file and line. */
export type DiffLines = ReadonlyMap<string, ReadonlyMap<number, { text: string; hunk: number }>>;

interface Range {
  file: string;
  first: number;
  last: number;
}

export interface Suggestion extends Range {
  /** Opens the body. It holds no line number, so it survives the lines' moving. */
  marker: string;
  body: string;
}

interface Part extends Range {
  edits: Replacement[];
}

export function shownLines(patch: string): Map<number, { text: string; hunk: number }> {
  return new Map(
    (parsePatch(patch)[0]?.hunks ?? []).flatMap(({ newStart, lines }, hunk) =>
      lines
        .filter((line) => !/^[-\\]/.test(line))
        .map((line, index) => [newStart + index, { text: line.slice(1).replace(/\r$/, ''), hunk }] as const),
    ),
  );
}

const overlap = (a: Range, b: Range): boolean => a.file === b.file && a.first <= b.last && b.first <= a.last;

/** The head's lines that an edit covers. A suggestion cannot only insert, so an insertion takes in a neighbour. */
function partOf(edit: Replacement, lines: Lines, diff: DiffLines): Part | undefined {
  const { file, remove } = edit;
  const anchor = remove > 0 ? [edit.line] : [edit.line - 1, edit.line];
  for (const start of anchor) {
    const mapped = Array.from({ length: remove || 1 }, (_, index) => lines.onHead({ file, line: start + index }));
    const first = mapped[0]?.line ?? 0;
    const hunk = diff.get(file)?.get(first)?.hunk;
    const shown = mapped.every(
      ({ line, exact }, index) => exact && line === first + index && diff.get(file)?.get(line)?.hunk === hunk,
    );
    if (hunk === undefined || !shown) continue;
    return { file, first, last: first + mapped.length - 1, edits: [{ ...edit, line: edit.line - start + first }] };
  }
  return undefined;
}

/** None unless the whole fix lies in the diff: a part of it is not what was verified. */
function partsOf({ replacements = [] }: Fix, lines: Lines, diff: DiffLines): Part[] {
  const parts: Part[] = [];
  for (const edit of replacements.toSorted(
    (a, b) => compareText(a.file, b.file) || a.line - b.line || a.remove - b.remove,
  )) {
    const part = partOf(edit, lines, diff);
    const previous = parts.at(-1);
    if (!part) return [];
    if (previous && overlap(previous, part)) {
      previous.last = Math.max(previous.last, part.last);
      previous.edits.push(...part.edits);
    } else parts.push(part);
  }
  return parts;
}

function rewrite({ file, first, last, edits }: Part, diff: DiffLines): { before: string[]; after: string[] } {
  const before = Array.from({ length: last - first + 1 }, (_, index) => diff.get(file)?.get(first + index)?.text ?? '');
  const after = [...before];
  for (const { line, remove, insert } of edits.toReversed()) after.splice(line - first, remove, ...insert);
  return { before, after: after.map((text) => text.replace(/\r$/, '')) };
}

function suggestionsFor({ workload, rule }: Finding, fix: Fix, lines: Lines, diff: DiffLines): Suggestion[] {
  const subject = workload ? workloadId(workload) : rule;
  const parts = partsOf(fix, lines, diff).map((part) => ({ ...part, ...rewrite(part, diff) }));
  const contents = parts.map(({ file, before, after }) => JSON.stringify([subject, file, before, after]));
  const suggestions = parts.flatMap(({ file, first, last, after }, index) => {
    const occurrence = contents.slice(0, index).filter((content) => content === contents[index]).length;
    const marker = `<!-- podgate:suggestion:${sha256(`${contents[index]}${occurrence}`).slice(0, 16)} -->`;
    const text = after.map((line) => `${line}\n`).join('');
    const body = paragraphs([
      marker,
      `**Verified fix** for ${code(subject)}: ${sentence(fix.summary)}`,
      parts.length > 1 && `Part ${index + 1} of ${parts.length}: apply them all.`,
      fix.changesBehaviour && BEHAVIOUR_WARNING,
      fenced('suggestion', text),
    ]);
    // Text that had to be altered to be shown would be committed altered.
    return body.includes(text) && Buffer.byteLength(body) <= MAX_BYTES ? { file, first, last, marker, body } : [];
  });
  return suggestions.length === parts.length ? suggestions : [];
}

/** Each new finding's best verified edit, once for all the findings that share it. */
export function suggestibleFixes(findings: readonly Finding[]): { finding: Finding; fix: Fix }[] {
  const offers = findings.flatMap((finding) => {
    const fix = finding.fixes.find(
      ({ kind, verified, replacements }) => kind === 'edit' && verified && replacements?.length,
    );
    return fix && finding.status === 'new' && !finding.secret ? { finding, fix } : [];
  });
  return uniqueBy(offers, ({ fix }) => JSON.stringify(fix.replacements));
}

export function suggestionsOf(findings: readonly Finding[], lines: Lines, diff: DiffLines): Suggestion[] {
  const chosen: Suggestion[] = [];
  for (const { finding, fix } of suggestibleFixes(findings)) {
    const own = suggestionsFor(finding, fix, lines, diff);
    const clashes = own.some((one) => chosen.some((other) => overlap(one, other)));
    if (!clashes && chosen.length + own.length <= MAX_SUGGESTIONS) chosen.push(...own);
  }
  return chosen;
}
