// Decides what of a page shows without a click, what is folded, and what is left out.

import { plural } from '../../base/words.ts';

/** A part of a page. Its first items may show; the others go behind one fold. Without items it is left out. */
export interface Section {
  items: string[];
  /** How many items there are, if only the first were written. */
  total?: number;
  /** The fold's label, given how many items it stands for and whether those are all. It is HTML. */
  label(count: number, isAll: boolean): string;
  /** The most items that may show, or `all` if they show all or not at all. Default: none. */
  open?: number | 'all';
  /** Stands above the items that show. */
  heading?: string;
  /** Stands directly above the first item, in the fold too, as a table's head does. */
  lead?: string;
  /** The items are paragraphs, not the lines of one list or table. */
  spaced?: boolean;
  /** Gets spare room before the sections above it. */
  main?: boolean;
}

export interface Budget {
  /** How many may show without a click. */
  rows: number;
  /** In UTF-8. */
  bytes: number;
  /** Markdown that says where to find what was left out. */
  rest?: string | undefined;
}

interface Part {
  section: Section;
  total: number;
  /** How many of the first items show. */
  open: number;
  /** How many of the first items are on the page, shown or folded. */
  kept: number;
}

const GAP = '\n\n';
/** About what a comment's column holds. */
const COLUMNS = 120;
/** Bytes kept for the markup of one more fold. */
const FRAME = 30;
const sizeOf = (text = ''): number => Buffer.byteLength(text) + GAP.length;

export function paragraphs(parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(GAP);
}

/** Two spaces break a line once both in comments, where every line end breaks, and elsewhere, where none does. */
export function lines(parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('  \n');
}

export function folded(label: string, body: string): string {
  return paragraphs([`<details><summary>${label}</summary>`, body, '</details>']);
}

/** The rows of some Markdown that show without a click. Markup counts as text, so this errs on the long side. */
export function visibleRows(markdown = ''): number {
  let depth = 0;
  let rows = 0;
  let fence: string | undefined;
  for (const line of markdown.split('\n').map((one) => one.trim())) {
    const ticks = /^`{3,}(?=\w*$)/.exec(line)?.[0];
    if (depth === 0) rows += Math.ceil((fence ? line : line.replace(/(?<!\\)\]\([^)]*\)/g, ']')).length / COLUMNS);
    if (fence) fence = line === fence ? undefined : fence;
    else if (ticks) fence = ticks;
    else depth += Number(line.startsWith('<details>')) - Number(line === '</details>');
  }
  return rows;
}

function listOf({ lead, spaced }: Section, items: string[]): string {
  return items.length > 0 ? [...(lead ? [lead] : []), ...items].join(spaced ? GAP : '\n') : '';
}

function omission(count: number, rest = ''): string {
  return count > 0 ? `_${count} more not shown._ ${rest}`.trim() : '';
}

/** As many of the items as fit in so many bytes, and a line on the others. */
export function cut(
  items: readonly string[],
  total: number,
  { bytes, rest }: Omit<Budget, 'rows'>,
  gap = '\n',
): string {
  let room = bytes;
  const kept = items.filter((item) => {
    room -= sizeOf(item);
    return room >= 0;
  });
  return paragraphs([kept.join(gap), omission(total - kept.length, rest)]);
}

/** Every section first gets its first item shown; what remains goes to the main and earliest. */
function chooseOpen(queue: Part[], room: Budget): void {
  const show = (part: Part, upTo: number): boolean => {
    const { items, heading, lead } = part.section;
    const added = [...(part.open === 0 ? [heading, lead] : []), ...items.slice(part.open, upTo)];
    const bytes = added.reduce((sum, text) => sum + sizeOf(text), 0);
    if (upTo > items.length || bytes > room.bytes) return false;
    const rows = added.reduce((sum, text) => sum + visibleRows(text), upTo === part.total ? -1 : 0);
    if (rows > room.rows) return false;
    room.rows -= rows;
    room.bytes -= bytes;
    part.open = upTo;
    part.kept = upTo;
    return true;
  };
  for (const most of [1, Infinity]) {
    for (const part of queue) {
      const { open = 0 } = part.section;
      if (open !== 'all') while (part.open < Math.min(open, most) && show(part, part.open + 1));
      else if (most > 1) show(part, part.total);
    }
  }
}

/** Every fold first gets a small share of the bytes. */
function chooseFolded(queue: Part[], room: Budget): void {
  for (const share of [room.bytes / (3 * queue.length), Infinity]) {
    for (const part of queue) {
      let spent = 0;
      for (const item of part.section.items.slice(part.kept)) {
        const size = sizeOf(item);
        if (size > room.bytes || spent + size > share) break;
        spent += size;
        room.bytes -= size;
        part.kept++;
      }
    }
  }
}

function foldOf({ section, total, open, kept }: Part, rest: string | undefined): string {
  const body = paragraphs([listOf(section, section.items.slice(open, kept)), omission(total - kept, rest)]);
  return open < total ? folded(section.label(total - open, open === 0), body) : '';
}

export interface Page {
  news?: Section[];
  /** Stands between the two, and is outside the budget. */
  smallPrint?: string;
  /** Never open. */
  folds?: Section[];
}

/** A page needs a row for its news and one for its folds. */
export const LEAST_ROWS = 2;

/** Lays a page out within the budget. */
export function fit({ news = [], smallPrint, folds = [] }: Page, budget: Budget): string {
  const partsOf = (sections: Section[]): Part[] =>
    sections
      .filter(({ items }) => items.length > 0)
      .map((section) => ({ section, total: section.total ?? section.items.length, open: 0, kept: 0 }));
  const above = partsOf(news);
  const below = partsOf(folds);
  const queue = [...above, ...below].sort((a, b) => Number(!!b.section.main) - Number(!!a.section.main));
  const frames = queue.reduce(
    (sum, part) => sum + sizeOf(foldOf(part, budget.rest)) + sizeOf(part.section.lead) + FRAME,
    3 * FRAME,
  );
  const room = { rows: budget.rows - above.length - Math.min(below.length, 1), bytes: budget.bytes - frames };
  chooseOpen(queue, room);
  chooseFolded(queue, room);
  const blocksOf = (parts: Part[], spare: number): string[] => {
    const blocks = parts.map((part) => {
      const { section, open } = part;
      return paragraphs([
        open > 0 && section.heading,
        listOf(section, section.items.slice(0, open)),
        foldOf(part, budget.rest),
      ]);
    });
    // With more folds than rows, the last ones share a fold.
    const inner = spare < 0 ? blocks.splice(spare - 1) : [];
    return inner.length > 0 ? [...blocks, folded('More details', paragraphs(inner))] : blocks;
  };
  const spare = Math.max(room.rows, 0) + 1 - below.length;
  return paragraphs([...blocksOf(above, room.rows), smallPrint, ...blocksOf(below, spare)]);
}

/** Labels a fold with its count: `2 warnings`, or `2 more warnings` below some that show. */
export function counting(one: string, many = `${one}s`): Section['label'] {
  return (count, isAll) => `${count} ${isAll ? '' : 'more '}${plural(count, one, many)}`;
}
