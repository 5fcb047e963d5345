// Changes fields of a document and keeps all else.

import type { YAMLMap, YAMLSeq } from 'yaml';
import { type Document, isAlias, isMap, isScalar, isSeq, type Pair, type ParsedNode, parseDocument } from 'yaml';
import { groupBy, remember, uniqueBy } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { assign, isAppending, type Json, mergeDeep, nest, type Path } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import type { FieldEdit, Step } from '../base/origin.ts';
import { detachAliases } from './aliases.ts';
import { afterLine, applySplices, columnOf, lineEndOf, lineStartOf, type Splice, shiftSplices } from './splice.ts';
import { type Chunk, splitDocuments } from './split.ts';
import { toBlock, toInline } from './write.ts';

type Entry = Pair<ParsedNode, ParsedNode | null>;
type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;
type StreamEdit = Omit<FieldEdit, 'file'>;

/** An edit, resolved to the deepest collection that exists on its path. */
interface Located {
  owner: Collection;
  /** From `owner` down: one key if the field exists. */
  path: Path;
  edit: StreamEdit;
}

function refuse(reason: string): never {
  throw new InputError(`cannot edit ${reason}`);
}

/** The `|` or `>` text that an entry ends with. The white space at its end may be part of its value. */
function closingText(entry: Entry | ParsedNode | null | undefined): ParsedNode | undefined {
  if (!entry || 'key' in entry) return entry ? closingText(entry.value) : undefined;
  if (isMap(entry) || isSeq(entry)) return closingText(entry.items.at(-1));
  return isScalar(entry) && entry.type?.startsWith('BLOCK_') ? entry : undefined;
}

/** Turns field edits into splices of one document's text, so that every other byte stays. */
class DocumentEditor {
  private readonly document: Document.Parsed;

  constructor(
    private readonly text: string,
    private readonly eol: string,
  ) {
    this.document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  }

  splices(edits: StreamEdit[]): Splice[] {
    const root = this.document.contents;
    if (!isMap(root) && !isSeq(root)) {
      if (root && this.source(root) !== '') refuse('a document that is not a map');
      const content = this.combine(edits.map((edit) => ({ path: edit.steps[0]?.path ?? [], edit })));
      return [this.linesAt(this.text.length, toBlock(content, 0))];
    }
    const located = edits.map((edit) => this.descend(root, edit.steps[0]?.path ?? [], edit));
    const made = [...groupBy(located, ({ owner }) => owner)].flatMap(([owner, own]) => this.editCollection(owner, own));
    const isFree = (one: Splice): boolean => !made.some(({ start, end }) => start < one.end && one.start < end);
    const detached = located.flatMap((one) => this.detached(one)).filter(isFree);
    return [...made, ...uniqueBy(detached, ({ start }) => start)];
  }

  /** A scalar or an empty block says nothing of what it is for, so its aliases may be any fields at all. */
  private detached({ owner, path: [key, ...rest], edit }: Located): Splice[] {
    const old = this.valueOf(this.entry(owner, key));
    const isFilled = (isMap(old) || isSeq(old)) && old.items.length > 0;
    const isIdle = edit.steps.length > 1 || (edit.value === undefined && rest.length > 0);
    return old?.anchor && !isFilled && !isIdle ? detachAliases(this.document, old, String(key), this.source(old)) : [];
  }

  private source(node: ParsedNode): string {
    return this.text.slice(node.range[0], node.range[1]);
  }

  private resolve(node: ParsedNode | null | undefined): ParsedNode | undefined {
    return ((isAlias(node) ? node.resolve(this.document) : node) ?? undefined) as ParsedNode | undefined;
  }

  /** The map that really holds `key`: `map` itself, or one that it merges. */
  private holder(map: YAMLMap.Parsed, key: string, depth = 0): YAMLMap.Parsed | undefined {
    for (const entry of depth < 20 ? map.items.toReversed() : []) {
      if (String(entry.key) === key) return map;
      if (String(entry.key) !== '<<') continue;
      const merged = this.resolve(entry.value);
      for (const source of isSeq(merged) ? merged.items.map((item) => this.resolve(item)) : [merged]) {
        const found = isMap(source) && this.holder(source, key, depth + 1);
        if (found) return found;
      }
    }
    return undefined;
  }

  private entry(owner: Collection, key: string | number | undefined): Entry | ParsedNode | undefined {
    return isMap(owner) ? owner.items.findLast((entry) => String(entry.key) === key) : owner.items[Number(key)];
  }

  private valueOf(entry: Entry | ParsedNode | undefined): ParsedNode | undefined {
    return entry && 'key' in entry ? (entry.value ?? undefined) : entry;
  }

  private descend(from: Collection, path: Path, edit: StreamEdit): Located {
    const [key, ...rest] = path;
    const owner = isMap(from) ? (this.holder(from, String(key)) ?? from) : from;
    const child = this.resolve(this.valueOf(this.entry(owner, key)));
    const filled = (isMap(child) || isSeq(child)) && child.items.length > 0;
    return filled && rest.length > 0 ? this.descend(child, rest, edit) : { owner, path, edit };
  }

  /** The one value that makes all the edits, where nothing exists yet. */
  private combine(edits: Omit<Located, 'owner'>[]): Json {
    return edits.reduce<Json>((whole, { path, edit: { value } }) => {
      if (value === undefined) return whole;
      return path.some(isAppending) ? assign(whole, path, value) : mergeDeep(whole, nest(path, value));
    }, null);
  }

  private editCollection(owner: Collection, edits: Located[]): Splice[] {
    const splices: Splice[] = [];
    const removed = new Set<Entry | ParsedNode>();
    const added: Json[] = [];
    // Each addition to a list is an item of its own.
    for (const own of groupBy(edits, (one) => (isAppending(one.path[0]) ? one : one.path[0])).values()) {
      const [key] = own[0].path;
      const entry = this.entry(owner, key);
      const value = this.combine(own.map(({ path, edit }) => ({ path: path.slice(1), edit })));
      const inner = own.filter(({ edit }) => edit.steps.length > 1);
      if (inner.length > 0) splices.push(this.editEmbedded(entry, inner));
      else if (entry && own.some(({ path, edit }) => path.length === 1 && edit.value === undefined)) removed.add(entry);
      else if (own.every(({ edit }) => edit.value === undefined)) continue;
      else if (entry) splices.push(...this.replace(owner, entry, value));
      else added.push(isMap(owner) ? { [String(key)]: value } : [value]);
    }
    if (removed.size === owner.items.length && !owner.flow && added.length === 0) return [this.empty(owner)];
    return [...splices, ...(owner.flow ? this.editFlow(owner, removed, added) : this.editBlock(owner, removed, added))];
  }

  /** Where an entry's own text ends, before any trailing comment or blank line. */
  private endOf(entry: Entry | ParsedNode): number {
    if ('key' in entry)
      return entry.value && this.source(entry.value) ? this.endOf(entry.value) : this.afterColon(entry);
    const last = (isMap(entry) || isSeq(entry)) && !entry.flow ? entry.items.at(-1) : undefined;
    if (last) return this.endOf(last);
    const written = this.source(entry);
    return entry.range[0] + (closingText(entry) ? written.replace(/\r?\n$/, '') : written.trimEnd()).length;
  }

  /** The end of a removed entry's lines. Blank lines and comments that would join a text above it go too. */
  private afterRemoved(entry: Entry | ParsedNode, above: Entry | ParsedNode | undefined, column: number): number {
    const end = afterLine(this.text, this.endOf(entry));
    const text = above && closingText(above);
    if (!text) return end;
    const blank = /^[|>]\d?\+/.test(this.source(text)) ? '|[ \\t]*\\r?\\n' : '';
    const joining = new RegExp(`(?:(?:[ \\t]*\\r?\\n)* {${column + 1},}#.*\\r?\\n${blank})*`, 'y');
    joining.lastIndex = end;
    return end + (joining.exec(this.text)?.[0].length ?? 0);
  }

  private afterColon(entry: Entry): number {
    return this.text.indexOf(':', entry.key.range[1]) + 1;
  }

  private startOf(entry: Entry | ParsedNode): number {
    return ('key' in entry ? entry.key : entry).range[0];
  }

  private linesAt(offset: number, lines: string[]): Splice {
    const block = lines.join(this.eol);
    const unterminated = offset > 0 && this.text[offset - 1] !== '\n';
    return { start: offset, end: offset, text: unterminated ? this.eol + block : block + this.eol };
  }

  private replace(owner: Collection, entry: Entry | ParsedNode, value: Json): Splice[] {
    const old = this.valueOf(entry);
    const end = this.endOf(entry);
    const written = old !== undefined && this.source(old) !== '';
    const isBlock = (isMap(old) || isSeq(old)) && !old.flow;
    const quote = written && typeof value === 'string' ? /^["']/.exec(this.source(old))?.[0] : undefined;
    const inline = toInline(value, { quote, json: this.isJson() });
    if (!('key' in entry)) return [{ start: entry.range[0], end, text: inline }];
    const block = toBlock(value, columnOf(this.text, this.startOf(entry)) + 2);
    const start = this.afterColon(entry);
    const wantsBlock = !owner.flow && typeof value === 'object' && value !== null && Object.keys(value).length > 0;
    const keepsFlow = isSeq(old) && old.flow && old.items.length > 0;
    if (wantsBlock && !keepsFlow) {
      const kept = old?.anchor ? ` &${old.anchor}` : '';
      return [{ start, end, text: kept }, this.linesAt(afterLine(this.text, end), block)];
    }
    return [written && !isBlock ? { start: old.range[0], end, text: inline } : { start, end, text: ` ${inline}` }];
  }

  private isJson(): boolean {
    return /^\s*\{\s*"/.test(this.text);
  }

  private empty(owner: Collection): Splice {
    const before = this.text.slice(0, owner.range[0]).trimEnd();
    // After `key:` the brackets join that line; after a comment they stay where the entries were.
    const joins = before.endsWith(':') && !before.slice(before.lastIndexOf('\n') + 1).includes('#');
    const text = isMap(owner) ? '{}' : '[]';
    return {
      start: joins ? before.length : owner.range[0],
      end: this.endOf(owner),
      text: joins ? ` ${text}` : owner === this.document.contents ? text : `  ${text}`,
    };
  }

  private editBlock(owner: Collection, removed: Set<Entry | ParsedNode>, added: Json[]): Splice[] {
    const items: (Entry | ParsedNode)[] = owner.items;
    const column = columnOf(this.text, owner.range[0]);
    const startOf = (entry: Entry | ParsedNode): number =>
      'key' in entry ? this.startOf(entry) : this.text.lastIndexOf('-', entry.range[0] - 1);
    // The first entry may share its line with a list's dash, which then passes to the first one that stays.
    const sharesLine = this.text.slice(lineStartOf(this.text, owner.range[0]), owner.range[0]).trim() !== '';
    const lines = added.flatMap((value) => toBlock(value, column));
    if (removed.size === items.length)
      return [{ start: owner.range[0], end: this.endOf(owner), text: lines.join(this.eol).trimStart() }];
    const firstKept = items.findIndex((entry) => !removed.has(entry));
    const kept = items[firstKept];
    const splices: Splice[] = items.flatMap((entry, index) => {
      if (!removed.has(entry) || (sharesLine && index < firstKept)) return [];
      const above = items.findLast((other, position) => position < index && !removed.has(other));
      const end = this.afterRemoved(entry, above, column);
      return [{ start: lineStartOf(this.text, startOf(entry)), end, text: '' }];
    });
    if (sharesLine && kept && firstKept > 0) splices.push({ start: owner.range[0], end: startOf(kept), text: '' });
    if (lines.length === 0) return splices;
    const last = items.at(-1);
    // A text that ends the file without a line break would gain one.
    if (last && 'key' in last && !removed.has(last) && closingText(last) && this.endOf(last) === this.text.length) {
      const text = [...lines, ' '.repeat(column)].join(this.eol).trimStart();
      return [...splices, { start: startOf(last), end: startOf(last), text }];
    }
    // Comments that are indented further belong to the last entry.
    const comments = new RegExp(`(?: {${column + 1},}#.*(?:\\r?\\n|$))*`, 'y');
    const end = afterLine(this.text, this.endOf(owner));
    comments.lastIndex = end;
    return [...splices, this.linesAt(end + (comments.exec(this.text)?.[0].length ?? 0), lines)];
  }

  private editFlow(owner: Collection, removed: Set<Entry | ParsedNode>, added: Json[]): Splice[] {
    const items: (Entry | ParsedNode)[] = owner.items;
    const first = items[0];
    const last = items.at(-1);
    const lastKept = items.findLast((entry) => !removed.has(entry));
    const opening = first ? this.text.slice(owner.range[0] + 1, this.startOf(first)) : '';
    const gap = /\r?\n[ \t]*$/.exec(opening)?.[0] ?? ' ';
    const step = this.isJson() && gap !== ' ' ? /\n([ \t]+)/.exec(this.text)?.[1] : undefined;
    const written = (value: Json): string =>
      step
        ? JSON.stringify(value, null, step).slice(1, -1).trim().replaceAll(`\n${step}`, gap)
        : toInline(value, { json: this.isJson() }).slice(1, -1).trim();
    const entries = added.map(written).join(`,${gap}`);
    if (!lastKept || !last) return [{ start: owner.range[0] + 1, end: owner.range[1] - 1, text: entries }];
    const inner = items.slice(0, items.indexOf(lastKept)).flatMap((entry, index) => {
      const next = items[index + 1];
      return removed.has(entry) && next ? [{ start: this.startOf(entry), end: this.startOf(next), text: '' }] : [];
    });
    return [...inner, { start: this.endOf(lastKept), end: this.endOf(last), text: entries && `,${gap}${entries}` }];
  }

  private editEmbedded(entry: Entry | ParsedNode | undefined, edits: Located[]): Splice {
    const node = this.valueOf(entry);
    if (!isScalar(node) || node.type !== 'BLOCK_LITERAL') refuse('YAML inside a string that is not a | block');
    const start = afterLine(this.text, node.range[0]);
    const end = afterLine(this.text, this.endOf(node));
    // The block's own indentation is valid YAML, except before a document separator.
    const indent = /^ */.exec(this.text.slice(start, end).replace(/^\s*\n/, ''))?.[0] ?? '';
    const inner = this.text.slice(start, end).replace(new RegExp(`^${indent}`, 'gm'), '');
    const deeper = edits.map(({ edit }) => ({ ...edit, steps: edit.steps.slice(1) }));
    const edited = applySplices(inner, fieldSplices(inner, deeper, this.eol));
    return { start, end, text: edited.replace(/^(?=[^\r\n])/gm, indent) };
  }
}

const MAX_KEPT_BYTES = 2 * 1024 * 1024;
let keptBytes = 0;
const knownChunks = new Map<string, Chunk[]>();
const editors = new WeakMap<Chunk, DocumentEditor>();

/** The splices that make the edits in a YAML stream. Throws `InputError` where the layout does not allow it. */
export function fieldSplices(stream: string, edits: StreamEdit[], eol = lineEndOf(stream)): Splice[] {
  // Fixes for one large file come one after another, and splitting it each time would be most of their cost.
  if (!knownChunks.has(stream)) {
    if (keptBytes > MAX_KEPT_BYTES) knownChunks.clear();
    keptBytes = (knownChunks.size > 0 ? keptBytes : 0) + stream.length;
  }
  const chunks = remember(knownChunks, stream, () => splitDocuments(stream));
  const distinct = uniqueBy(edits, ({ steps, value }) => JSON.stringify([steps, value]));
  const documentOf = ({ steps }: { steps: Step[] }): number => steps[0]?.document ?? 0;
  return [...groupBy(distinct, documentOf)].flatMap(([index, own]) => {
    const chunk = chunks[index] ?? refuse('a document that is gone');
    const { text, offset } = chunk;
    if (text.length > LIMITS.editedDocumentBytes) refuse('a document this large');
    const splices = remember(editors, chunk, () => new DocumentEditor(text, eol)).splices(own);
    return shiftSplices(splices, offset);
  });
}
