/** A part of a page that can be cut short between its items. Without items it is left out. */
export interface Section {
  /** Stays even when no item fits, so that nothing vanishes unmentioned. */
  heading?: string;
  /** Puts the section behind this label, which must hold no repository text. */
  fold?: string;
  /** Stands directly above the first item, as a table's head does. */
  lead?: string;
  items: string[];
  /** The items are paragraphs, not the lines of one list or table. */
  spaced?: boolean;
  /** Gets spare room before the sections above it. */
  main?: boolean;
}

export interface Budget {
  /** In UTF-8 bytes. */
  limit: number;
  /** Markdown that says where to find what was left out. */
  rest?: string | undefined;
}

const GAP = '\n\n';
const sizeOf = (text: string): number => Buffer.byteLength(text) + GAP.length;

export function paragraphs(parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(GAP);
}

export function folded(label: string, body: string): string {
  return paragraphs([`<details><summary>${label}</summary>`, body, '</details>']);
}

function render({ heading, fold, lead, items, spaced }: Section, count: number, rest = ''): string {
  const shown = count > 0 && [...(lead ? [lead] : []), ...items.slice(0, count)].join(spaced ? GAP : '\n');
  const omitted = count < items.length && `_${items.length - count} more not shown._ ${rest}`.trim();
  const body = paragraphs([heading, shown, omitted]);
  return fold ? folded(fold, body) : body;
}

/** Lays sections out within the limit. Each first gets a small share; what remains goes to the main and earliest. */
export function fit(sections: readonly Section[], { limit, rest }: Budget): string {
  const parts = sections.filter(({ items }) => items.length > 0).map((section) => ({ section, count: 0 }));
  let room = parts.reduce(
    (left, { section }) => left - sizeOf(render(section, 0, rest)) - sizeOf(section.lead ?? ''),
    limit,
  );
  const queue = parts.toSorted((a, b) => Number(!!b.section.main) - Number(!!a.section.main));
  for (const share of [room / (3 * parts.length), Infinity]) {
    for (const part of queue) {
      let spent = 0;
      for (const item of part.section.items.slice(part.count)) {
        const size = sizeOf(item);
        if (size > room || spent + size > share) break;
        spent += size;
        room -= size;
        part.count++;
      }
    }
  }
  return paragraphs(parts.map(({ section, count }) => render(section, count, rest)));
}
