import type { Place } from '../../base/origin.ts';
import { code, link } from './escape.ts';

/** One thing that an audit keeps track of. Those that are gone have no place. */
export interface TrackedItem {
  label: string;
  place?: Place;
}

/** How an audit differs from the one before. */
export interface AuditChanges {
  added: TrackedItem[];
  resolved: TrackedItem[];
  /** Set when there were too many items to remember one by one. */
  totals?: { before: number; now: number };
}

export interface MarkdownOptions {
  /** Where a place can be read, and its line number there. */
  locate?: (place: Place) => { url: string | undefined; line: number };
  /** The most UTF-8 bytes to write; at least 10,000. */
  limit?: number;
  /** Where to read what the limit leaves out. */
  fullReport?: { label: string; url: string };
  /** Tells this report from others on the same page. */
  label?: string | undefined;
  /** The commit that was judged. */
  commit?: string | undefined;
  changes?: AuditChanges | undefined;
  /** A folder that the text nearby has named, and that links therefore leave out of their labels. */
  within?: string | undefined;
}

export function placeLink(place: Place, { locate, within }: MarkdownOptions): string {
  const { url, line } = locate?.(place) ?? { url: undefined, line: place.line };
  const name = within && place.file.startsWith(`${within}/`) ? place.file.slice(within.length + 1) : place.file;
  return url ? link(`${name}:${line}`, url) : code(`${place.file}:${line}`);
}

export function whereTheRestIs({ fullReport }: MarkdownOptions): string | undefined {
  return fullReport && `See ${link(fullReport.label, fullReport.url)}.`;
}
