import { structuredPatch } from 'diff';
import { isPlainlySafe, mayHoldSecret } from '../base/secrets.ts';
import { afterLine, applySplices, lineStartOf, type Splice, shiftSplices } from '../yaml/splice.ts';
import { countLines } from '../yaml/split.ts';
import type { Replacement } from './fix.ts';

const CONTEXT = 2;

interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

/** Compares only the lines around the splices, since the file may be many megabytes. */
function hunksOf(text: string, splices: readonly Splice[], context: number): Hunk[] {
  let start = lineStartOf(text, splices[0]?.start ?? 0);
  let end = afterLine(text, splices.at(-1)?.end ?? 0);
  for (let line = 0; line < context; line++) {
    start = lineStartOf(text, Math.max(0, start - 1));
    end = afterLine(text, end);
  }
  const window = text.slice(start, end);
  const edited = applySplices(window, shiftSplices(splices, -start));
  const skipped = countLines(text, 0, start);
  const { hunks } = structuredPatch('', '', window, edited, '', '', { context });
  return hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped }));
}

function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

export function unifiedDiff(file: string, text: string, splices: readonly Splice[]): string {
  // A diff goes into comments and logs, so it shows only neighbouring lines that plainly hold no credential.
  const isSafe = ({ lines }: Hunk): boolean =>
    lines.every((line) => !line.startsWith(' ') || isPlainlySafe(line.slice(1)));
  let context = CONTEXT;
  let hunks = hunksOf(text, splices, context);
  while (!hunks.every(isSafe)) hunks = hunksOf(text, splices, --context);
  const body = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  return [`--- a/${file}`, `+++ b/${file}`, ...body, ''].join('\n');
}

export function replacementsOf(file: string, text: string, splices: readonly Splice[]): Replacement[] {
  return hunksOf(text, splices, 0).map(({ oldStart, oldLines, lines }) => ({
    file,
    line: oldStart,
    remove: oldLines,
    insert: lines.filter((line) => line.startsWith('+')).map((line) => line.slice(1).replace(/\r$/, '')),
  }));
}

function isSensitive(line: string): boolean {
  return /^[-+](?!--|\+\+)/.test(line) && (line.length > 2000 || mayHoldSecret(line.slice(1)));
}

/** A changed line in flow style can carry a credential along with the field. */
export function isQuotable(diff: string): boolean {
  return !diff.split('\n').some(isSensitive);
}

export function withoutSensitiveLines(diff: string): string {
  const shown = (line: string): string =>
    isSensitive(line) ? `${line[0]} (not shown: this line may hold a credential)` : line;
  return diff.split('\n').map(shown).join('\n');
}
