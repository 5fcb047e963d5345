// Wraps text for a terminal.

import { plain } from '../text/style.ts';

export const WIDTH = 110;

/** Prose as indented lines. Each is made plain by itself, since a break changes what starts a line. */
export function wrapped(text: string, indent = '', hanging = indent): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ').filter(Boolean)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < WIDTH) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push((last === undefined ? indent : hanging) + word);
  }
  return lines.map(plain);
}
