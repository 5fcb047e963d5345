// Counts, lists and shortens words for messages.

import { distance } from 'fastest-levenshtein';
import { minBy } from './collections.ts';

export function plural(count: number, one: string, many = `${one}s`): string {
  return count === 1 ? one : many;
}

export function counted(count: number, one: string, many?: string): string {
  return `${count} ${plural(count, one, many)}`;
}

/** `a, b, c and 4 more`. */
export function listed(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** The candidate that `word` most likely misspells, if any is within `most` edits. Case is free. */
export function nearest(word: string, candidates: Iterable<string>, most = Infinity): string | undefined {
  const edits = (candidate: string): number => distance(word.slice(0, 200).toLowerCase(), candidate.toLowerCase());
  const best = minBy(candidates, edits);
  return best !== undefined && edits(best) <= most ? best : undefined;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
