// Leaves the schemas of CRDs out of helm's copy of a template. No pod depends on them, and parsing them is most of such a render.

import { remember } from '../../base/collections.ts';
import { Blob } from '../../tree/blob.ts';

const KEY = /^( +)openAPIV3Schema:[ \t]*\r?$/;
/** An action or the end of one, or an anchor that text elsewhere may use. */
const MAY_MATTER = /\{\{|\}\}|[:-] +&\w/;

const trimmed = new WeakMap<Blob, Blob>();

function blanked(lines: string[]): string[] {
  for (let index = 0; index < lines.length; index++) {
    const depth = KEY.exec(lines[index] ?? '')?.[1]?.length;
    if (depth === undefined) continue;
    const isInside = (line: string): boolean => line.trim() === '' || line.search(/[^ ]/) > depth;
    let end = index + 1;
    while (end < lines.length && isInside(lines[end] ?? '')) end++;
    // After an action or a comment the schema may go on.
    const isClosed = /^ *[\w-]/.test(lines[end] ?? 'end');
    if (isClosed && !lines.slice(index, end).some((line) => MAY_MATTER.test(line))) lines.fill('', index + 1, end);
    index = end - 1;
  }
  return lines;
}

/** Lines keep their numbers. */
export function withoutCrdSchemas(template: Blob): Blob {
  return remember(trimmed, template, () =>
    template.bytes.includes('openAPIV3Schema:') ? new Blob(blanked(template.text.split('\n')).join('\n')) : template,
  );
}
