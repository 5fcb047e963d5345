// Edits a template where no value reaches a field.

import { changed, changesBelow } from '../../../base/changes.ts';
import { groupBy, uniqueBy } from '../../../base/collections.ts';
import { at, type Json, type Path } from '../../../base/json.ts';
import type { Change, LineEdit } from '../../../base/origin.ts';
import { templateLines } from '../../../gotemplate/actions.ts';
import { namesIn, type Printed } from '../../../gotemplate/printed.ts';
import { guardsOf } from '../../../gotemplate/tag.ts';
import { columnOf } from '../../../yaml/splice.ts';
import { toBlock, toInline } from '../../../yaml/write.ts';
import type { Chart } from '../chart.ts';
import { isBlock, movesDot, type WrittenEntry, writtenEntry } from './template-lines.ts';

function entryLines(name: string | number, value: Json, column: number): string[] {
  return toBlock(typeof name === 'number' ? [value] : { [name]: value }, column);
}

/** Only one that is surely a comment, and no part of a string or an action. */
function trailingComment(line: string): string {
  const start = line.lastIndexOf(' #');
  return start < 0 || /["'{}]/.test(line.slice(start)) ? '' : line.slice(line.slice(0, start).trimEnd().length);
}

function insertionAfter({ file, line }: WrittenEntry, lines: number, insert: string[]): LineEdit {
  return { file, line: line + lines, remove: 0, insert };
}

/** Turns changes of a printed document into edits of the template lines that printed it. */
class TemplateEditor {
  constructor(
    private readonly chart: Chart,
    private readonly printed: Printed,
  ) {}

  private entry(path: Path): WrittenEntry | undefined {
    return writtenEntry(this.chart, this.printed, path);
  }

  /** The smallest edits within the entry at `path`, else the entry written anew. Paths in `changes` start there. */
  edit(path: Path, changes: Change[]): LineEdit[] | undefined {
    const isWhole = changes.some((change) => change.path.length === 0) || !isBlock(this.printed, path);
    const wanted = changed(at(this.printed.value, ...path), changes);
    if (!isWhole && namesIn(wanted).length === 0) {
      return this.replace(path, typeof path.at(-1) === 'number' ? wanted : undefined) ?? this.inside(path, changes);
    }
    const inner = isWhole ? undefined : this.inside(path, changes);
    // A small block may be written anew, but not a container or a whole pod.
    const isSmall = isWhole || (typeof path.at(-1) === 'string' && !holdsMapsInList(at(this.printed.value, ...path)));
    return inner ?? (isSmall ? this.replace(path, wanted) : undefined);
  }

  private inside(path: Path, changes: Change[]): LineEdit[] | undefined {
    const edits: LineEdit[] = [];
    const added: [string | number, Json][] = [];
    const groups = groupBy(changes, (change) => change.path[0] ?? '');
    for (const [name, own] of groups) {
      const below = changesBelow(own, [name]);
      if (at(this.printed.value, ...path, name) === undefined) {
        const value = changed(undefined, below);
        if (value !== undefined) added.push([name, value]);
        continue;
      }
      const inner = this.edit([...path, name], below);
      if (!inner) return undefined;
      edits.push(...inner);
    }
    if (added.length === 0) return edits;
    const insertion = this.insert(path, (column) => added.flatMap(([name, value]) => entryLines(name, value, column)));
    return insertion && [...edits, insertion];
  }

  private replace(path: Path, value: Json | undefined): LineEdit[] | undefined {
    const entry = this.entry(path);
    const name = path.at(-1);
    if (!entry || name === undefined) return undefined;
    const { file, line, lines, lead } = entry;
    // An action prints or tests some value, which must keep its effect.
    if (lines.some((text) => text.includes('{{'))) return undefined;
    const edit = (insert: string[]): LineEdit[] => [{ file, line, remove: lines.length, insert }];
    if (value === undefined) return edit(lead.trim() ? [lead.trimEnd()] : []);
    const isFlow =
      lines.length === 1 && namesIn(at(this.printed.value, ...path)).length > 0 && !isBlock(this.printed, path);
    const comment = lines.length === 1 ? trailingComment(lines[0] ?? '') : '';
    const flow = `${typeof name === 'number' ? '-' : `${toInline(name)}:`} ${toInline(value)}`;
    const [first = '', ...rest] = isFlow ? [flow] : entryLines(name, value, lead.length);
    return edit([lead + first.trimStart() + comment, ...rest]);
  }

  /**
   * New entries go after a one-line entry that is printed whenever the block is, else first in the block.
   * After a longer one, they could split it from more of it that other values switch on.
   */
  insert(path: Path, linesAt: (column: number, beside: WrittenEntry) => string[]): LineEdit | undefined {
    const { printed } = this;
    const around = guardsOf(printed.labelAt(path));
    const names = namesIn(at(printed.value, ...path));
    for (const name of names.toReversed()) {
      const isAlways = guardsOf(printed.labelAt([...path, name])).every((guard) => around.includes(guard));
      const sibling = isAlways && typeof at(printed.value, ...path, name) !== 'object' && this.entry([...path, name]);
      if (sibling && sibling.lines.length === 1 && !/-\}\}\s*$/.test(sibling.lines[0] ?? '')) {
        return insertionAfter(sibling, 1, linesAt(sibling.lead.length, sibling));
      }
    }
    const owner = typeof path.at(-1) === 'string' ? this.entry(path) : undefined;
    if (!owner) return undefined;
    const { key, value } = printed.markAt(path);
    const step = columnOf(printed.rope.text, value) - columnOf(printed.rope.text, key);
    return insertionAfter(owner, 1, linesAt(owner.lead.length + Math.max(0, step), owner));
  }
}

function holdsMapsInList(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.some((item) => typeof item === 'object');
  return namesIn(value).some((name) => holdsMapsInList(at(value, name)));
}

/** Undefined unless every change can be made. */
export function templateEdits(chart: Chart, printed: Printed, changes: Change[]): LineEdit[] | undefined {
  const edits = changes.length ? new TemplateEditor(chart, printed).edit([], changes) : [];
  return edits && uniqueBy(edits, (edit) => JSON.stringify(edit));
}

/**
 * Makes the template print a block of values as the entry at `path`, which it lacks.
 * @param flag the key within the block that switches it on.
 */
export function printingEdit(
  chart: Chart,
  printed: Printed,
  path: Path,
  key: Path,
  flag?: string,
): LineEdit | undefined {
  if (!key.every((name) => /^[A-Za-z_]\w*$/.test(`${name}`)) || !isBlock(printed, path.slice(0, -1))) return undefined;
  return new TemplateEditor(chart, printed).insert(path.slice(0, -1), (column, { above }) => {
    const value = `${movesDot(above) ? '$' : ''}.Values.${key.join('.')}`;
    const lines = [
      flag ? `{{- if ${value}.${flag} }}` : `{{- with ${value} }}`,
      `${path.at(-1)}:`,
      `  {{- ${flag ? `omit ${value} "${flag}" | toYaml` : 'toYaml .'} | nindent ${column + 2} }}`,
      '{{- end }}',
    ];
    return lines.map((line) => ' '.repeat(column) + line);
  });
}

/** Turns edits that remove lines into ones that print those lines only where an API is not served. */
export function guardingEdits(chart: Chart, removals: readonly LineEdit[], api: string): LineEdit[] | undefined {
  if (removals.some(({ insert }) => insert.length > 0)) return undefined;
  const starts = new Set(removals.map(({ file, line }) => `${file}:${line}`));
  const ends = new Set(removals.map(({ file, line, remove }) => `${file}:${line + remove}`));
  return removals.flatMap(({ file, line, remove }) => {
    const lines = templateLines(chart.fileSource.tree.read(file)?.text ?? '');
    const indent = /^ */.exec(lines[line - 1]?.text ?? '')?.[0] ?? '';
    const condition = `{{- if not (${movesDot(lines.slice(0, line - 1)) ? '$' : ''}.Capabilities.APIVersions.Has "${api}") }}`;
    return [
      ...(ends.has(`${file}:${line}`) ? [] : [{ file, line, remove: 0, insert: [indent + condition] }]),
      ...(starts.has(`${file}:${line + remove}`)
        ? []
        : [{ file, line: line + remove, remove: 0, insert: [`${indent}{{- end }}`] }]),
    ];
  });
}
