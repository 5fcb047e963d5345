// Shows changes as diffs, without the lines that may hold a credential.

import { structuredPatch } from 'diff';
import { remember } from '../base/collections.ts';
import { isPlainlySafe, mayHoldSecret } from '../base/secrets.ts';
import type { Blob } from '../tree/blob.ts';
import { afterLine, applySplices, lineStartOf, type Splice, shiftSplices } from '../yaml/splice.ts';
import { countLines, lineCounter } from '../yaml/split.ts';
import type { FileChange } from './apply.ts';
import type { Replacement } from './fix.ts';

const CONTEXT = 2;

interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

const counters = new WeakMap<Blob, (offset: number) => number>();

interface Window {
  start: number;
  end: number;
  splices: Splice[];
}

/** The whole lines around each run of splices. */
function windowsOf(text: string, splices: readonly Splice[], context: number): Window[] {
  const windows: Window[] = [];
  for (const splice of splices) {
    let start = lineStartOf(text, splice.start);
    let end = afterLine(text, splice.end);
    for (let line = 0; line < context; line++) {
      start = lineStartOf(text, Math.max(0, start - 1));
      end = afterLine(text, end);
    }
    const last = windows.at(-1);
    if (last && start <= last.end) {
      last.end = end;
      last.splices.push(splice);
    } else windows.push({ start, end, splices: [splice] });
  }
  return windows;
}

/** Compares only the lines around the splices, since the file may be many megabytes. */
function hunksOf(blob: Blob, splices: readonly Splice[], context: number): Hunk[] {
  const { text } = blob;
  const linesBefore = remember(counters, blob, () => lineCounter(text));
  let gained = 0;
  return windowsOf(text, splices, context).flatMap(({ start, end, splices: own }) => {
    const window = text.slice(start, end);
    const edited = applySplices(window, shiftSplices(own, -start));
    const skipped = linesBefore(start);
    const moved = skipped + gained;
    gained += countLines(edited) - countLines(window);
    const { hunks } = structuredPatch('', '', window, edited, '', '', { context });
    return hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + moved }));
  });
}

function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

export function unifiedDiff({ file, before: blob, splices, isNew }: FileChange): string {
  // A diff goes into comments and logs, so it shows only neighbouring lines that plainly hold no credential.
  const isSafe = ({ lines }: Hunk): boolean =>
    lines.every((line) => !line.startsWith(' ') || isPlainlySafe(line.slice(1)));
  let context = CONTEXT;
  let hunks = hunksOf(blob, splices, context);
  while (!hunks.every(isSafe)) hunks = hunksOf(blob, splices, --context);
  const body = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  return [isNew ? '--- /dev/null' : `--- a/${file}`, `+++ b/${file}`, ...body, ''].join('\n');
}

export function replacementsOf(file: string, blob: Blob, splices: readonly Splice[]): Replacement[] {
  return hunksOf(blob, splices, 0).map(({ oldStart, oldLines, lines }) => ({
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
