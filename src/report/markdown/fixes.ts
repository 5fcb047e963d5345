// Writes a fix or a grant: in full behind a fold, or as a short diff in the open.

import { counted, shortened } from '../../base/words.ts';
import type { Fix } from '../report.ts';
import { fenced, html, sentence } from './escape.ts';
import { lines, paragraphs } from './layout.ts';

const MAX_LINES = 80;
const MAX_COLUMNS = 240;
const MAX_LABEL = 140;
const MAX_NOTE = 400;

export const BEHAVIOUR_WARNING = '⚠️ **Changes behaviour:** it takes away something that the program may rely on.';
export const PROOF =
  'A verified fix was applied to a copy and judged again. That proves admission, not that the program still works.';

/** @param cut the page has a limit, which one listing must not use up. */
function listing(language: string, text: string, cut: boolean): string {
  if (!cut) return fenced(language, text);
  const all = text.replace(/\n$/, '').split('\n');
  const shown = all.slice(0, MAX_LINES).map((line) => shortened(line, MAX_COLUMNS));
  const hidden = all.length - shown.length;
  return paragraphs([fenced(language, shown.join('\n')), hidden > 0 && `_${counted(hidden, 'more line')} not shown._`]);
}

/** A patch with one line of heading to a hunk, and none where the hunk is all there is and its file is known. */
function brief(diff: string, knownFile: string): string {
  const hunks = diff
    .replace(/^\\ .*\n?/gm, '')
    .split(/^--- .*\n\+\+\+ b\//m)
    .slice(1)
    .flatMap((patch) => {
      const [file = '', ...bodies] = patch.split(/\n@@ -/);
      return bodies.map((body) => ({ file, line: Number.parseInt(body, 10), text: body.replace(/^.*\n|\n$/g, '') }));
    });
  const [only] = hunks;
  if (hunks.length === 1 && only?.file === knownFile) return only.text;
  return hunks.map(({ file, line, text }) => `@@ ${file}:${line} @@\n${text}`).join('\n') || diff;
}

function titleOf({ kind, verified, changesBehaviour }: Fix): string {
  if (kind === 'advice') return '<b>Advice:</b>';
  return `<b>${verified ? 'Verified fix' : 'Possible fix, not verified'}${changesBehaviour ? '</b>, changes behaviour:' : ':</b>'}`;
}

export function fixLabel(fix: Fix): string {
  return `${titleOf(fix)} ${html(fix.summary, MAX_LABEL)}`;
}

function listings({ diff, manifest }: Fix, cut: boolean): string {
  return paragraphs([diff && listing('diff', diff, cut), manifest && listing('yaml', manifest, cut)]);
}

/** @param isLabelled the fold's label has said what the fix is. */
export function fixBlock(fix: Fix, cut: boolean, isLabelled: boolean): string {
  const title = isLabelled
    ? fix.summary.length > MAX_LABEL && sentence(fix.summary)
    : `${titleOf(fix)} ${sentence(fix.summary)}`;
  return paragraphs([lines([title, fix.note && sentence(fix.note)]), listings(fix, cut)]);
}

/** A diff that shows needs no summary. */
export function openFix(fix: Fix, knownFile: string): { title: string; listing: string } {
  const { summary, note, diff, manifest } = fix;
  const words = [!diff && summary, note].flatMap((text) => (text ? sentence(shortened(text, MAX_NOTE)) : []));
  return {
    title: [titleOf(fix), ...words].join(' '),
    listing: paragraphs([diff && fenced('diff', brief(diff, knownFile)), manifest && fenced('yaml', manifest)]),
  };
}

export function grantBlock(grant: Fix, whom: string, cut: boolean): string {
  const { summary, note, verified } = grant;
  const title = `**For ${whom}**${verified ? '' : ' (not verified)'}: ${sentence(summary)}`;
  return paragraphs([note ? `${title} ${sentence(note)}` : title, listings(grant, cut)]);
}
