// What a page is told beside the report, and how it links to a line.

import type { Place } from '../../base/origin.ts';
import type { Invocation } from '../command.ts';
import { code, link } from './escape.ts';
import type { Section } from './layout.ts';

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
  fullReport?: { label: string; url: string } | undefined;
  /** Tells this report from others on the same page. */
  label?: string | undefined;
  /** The commit that was judged. */
  commit?: string | undefined;
  invocation?: Invocation;
  changes?: AuditChanges | undefined;
  /** This is the full report: it has the comment's screen but no link to itself, and lists what the comment counts. */
  long?: boolean;
}

const MAX_PATH = 90;
const FEW_ITEMS = 40;
const LEAST_ITEM_BYTES = 40;

export function placeLink(place: Place, { locate }: MarkdownOptions): string {
  const { url, line } = locate?.(place) ?? { url: undefined, line: place.line };
  if (!url) return code(`${place.file}:${line}`);
  return link(`${place.file.length > MAX_PATH ? `…${place.file.slice(1 - MAX_PATH)}` : place.file}:${line}`, url);
}

/** The first items of a list that may be long, written out. A comment that links to the rest keeps few. */
export function firstOf<T>(
  all: readonly T[],
  { fullReport, limit = Infinity }: MarkdownOptions,
  write: (item: T, index: number) => string,
): Pick<Section, 'items' | 'total'> {
  return { items: all.slice(0, fullReport ? FEW_ITEMS : limit / LEAST_ITEM_BYTES).map(write), total: all.length };
}

export function whereTheRestIs({ fullReport }: MarkdownOptions): string | undefined {
  return fullReport && `See ${link(fullReport.label, fullReport.url)}.`;
}
