import { structuredPatch } from 'diff';
import { afterLine, applySplices, lineStartOf, type Splice, shiftSplices } from '../yaml/splice.ts';
import { countLines } from '../yaml/split.ts';
import type { Replacement } from './fix.ts';

const CONTEXT = 2;
/** A diff goes into comments and logs, so it shows no neighbouring line that may hold a credential. */
const SENSITIVE = /passw|secret|token|credential|key["']?\s*[:=]\s*\S{12}|^.?---|.{300}/i;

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
  const wide = hunksOf(text, splices, CONTEXT);
  const isSafe = wide.every(({ lines }) => !lines.some((line) => line.startsWith(' ') && SENSITIVE.test(line)));
  const body = (isSafe ? wide : hunksOf(text, splices, 0)).flatMap(
    ({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ],
  );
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

/** A changed line that is a whole document could carry a Secret along with the workload. */
export function isQuotable(diff: string): boolean {
  return !/^[-+](?!--|\+\+).*(?:\bSecret\b|.{2000})/m.test(diff);
}
