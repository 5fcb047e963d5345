// Parses one document as Kubernetes' clients do.

import type { ScalarEvent } from 'js-yaml';
import { EVENT_ID, type Event, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';
import { isObject, type Json, type JsonObject, put } from '../base/json.ts';
import { LIMITS, mebibytes } from '../base/limits.ts';
import { type Dialect, resolvePlain, resolveTagged } from './scalars.ts';
import { countLines } from './split.ts';

export class YamlError extends Error {
  /** Counted from 0, within the document. */
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

/** Where one entry of a map or list is written, as offsets into `Marked.text`. */
export interface Mark {
  /** The key, or the start of a list item. */
  key: number;
  /** The value; for an alias, the anchored value. */
  value: number;
  /** Whether the value is a `|` block, whose lines are lines of the file. */
  literal: boolean;
  scalarAlias: boolean;
}
export type Marks = Map<object, Map<string | number, Mark>>;

export interface Marked {
  value: Json;
  marks: Marks;
  /** The text that the offsets refer to. It has the input's lines, some of them indented further. */
  text: string;
}

const MAX_REINDENTS = 500;

/**
 * Go's parser lets quoted strings and flow collections continue at any indentation, and charts rely on it.
 * Leading spaces mean nothing there, so indenting the refused line gives the same value.
 */
function readEvents(input: string): { events: Event[]; text: string } {
  let text = input;
  let indented = -1;
  for (let attempt = 0; ; attempt++) {
    const goBreaks = text.replace(/[\u0085\u2028\u2029]/g, '\n');
    try {
      return { events: parseEvents(goBreaks, { maxDepth: LIMITS.nesting }), text };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const end = text.trimEnd().length;
      const position = Math.min(error.mark?.position ?? 0, end);
      const lineStart = Math.max(goBreaks.lastIndexOf('\n', position - 1), text.lastIndexOf('\r', position - 1)) + 1;
      const isDedented = error.reason === 'deficient indentation';
      const isAffordable = attempt < MAX_REINDENTS && attempt * text.length < LIMITS.documentBytes;
      if (!isDedented || position >= end || lineStart <= indented || !isAffordable) {
        if (text.includes('\0')) throw new YamlError('it holds null bytes; UTF-16 needs a byte order mark', 0);
        const reason = /nesting/.test(error.reason) ? `nesting is over the limit of ${LIMITS.nesting}` : error.reason;
        throw new YamlError(isDedented ? 'a bracket or quote is never closed' : reason, countLines(text, 0, position));
      }
      indented = lineStart;
      text = `${text.slice(0, lineStart)}${' '.repeat(LIMITS.nesting)}${text.slice(lineStart)}`;
    }
  }
}

interface Anchored {
  value: Json;
  size: number;
  depth: number;
  start: number;
}

/** Builds values from parser events with Go's rules for scalars, duplicate keys and merges. */
class Composer {
  private next = 1;
  private nodes = 0;
  private aliased = 0;
  private deepest = 0;
  /** Where the node that was composed last starts. */
  private start = 0;
  private readonly anchors = new Map<string, Anchored>();

  constructor(
    private readonly text: string,
    private readonly events: Event[],
    private readonly dialect: Dialect,
    private readonly marks: Marks | undefined,
  ) {}

  node(depth: number): Json {
    const event = this.events[this.next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return null;
    const anchor = event.anchorStart < 0 ? '' : this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.alias(anchor, event.anchorStart, depth);
    const before = this.nodes++;
    const outer = this.deepest;
    this.deepest = depth;
    const start = event.type === EVENT_ID.SCALAR ? event.valueStart : event.start;
    let value: Json;
    if (event.type === EVENT_ID.SCALAR) value = this.scalar(event);
    else value = event.type === EVENT_ID.SEQUENCE ? this.list(depth + 1) : this.map(depth + 1);
    if (start >= 0) this.start = start;
    if (anchor) this.anchors.set(anchor, { value, size: this.nodes - before, depth: this.deepest - depth, start });
    this.deepest = Math.max(outer, this.deepest);
    return value;
  }

  private fail(message: string, offset: number): never {
    throw new YamlError(message, countLines(this.text, 0, offset));
  }

  private alias(name: string, offset: number, depth: number): Json {
    const target = this.anchors.get(name);
    if (!target) this.fail(`alias *${name} refers to no finished anchor in this document`, offset);
    this.nodes += target.size;
    this.aliased += target.size;
    this.deepest = Math.max(this.deepest, depth + target.depth);
    if (this.aliased > LIMITS.aliasNodes)
      this.fail(`aliases expand past the limit of ${LIMITS.aliasNodes} nodes`, offset);
    if (this.deepest > LIMITS.nesting) this.fail(`nesting is over the limit of ${LIMITS.nesting}`, offset);
    this.start = target.start < 0 ? offset : target.start;
    return target.value;
  }

  private scalar(event: ScalarEvent): Json {
    const text = getScalarValue(this.text, event);
    if (event.tagStart >= 0) return resolveTagged(text, this.text.slice(event.tagStart, event.tagEnd));
    return event.style === SCALAR_STYLE.PLAIN ? resolvePlain(text, this.dialect) : text;
  }

  private more(): boolean {
    const event = this.events[this.next];
    if (event && event.type !== EVENT_ID.POP) return true;
    this.next++;
    return false;
  }

  private mark(key: number, event: Event | undefined, value: Json): Mark {
    const literal = event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.LITERAL_BLOCK;
    return {
      key,
      value: this.start,
      literal,
      scalarAlias: event?.type === EVENT_ID.ALIAS && typeof value !== 'object',
    };
  }

  private entriesOf(owner: object): Map<string | number, Mark> | undefined {
    return this.marks?.set(owner, new Map()).get(owner);
  }

  private list(depth: number): Json[] {
    const list: Json[] = [];
    const entries = this.entriesOf(list);
    while (this.more()) {
      const event = this.events[this.next];
      const item = this.node(depth);
      entries?.set(list.length, this.mark(this.start, event, item));
      list.push(item);
    }
    return list;
  }

  private map(depth: number): JsonObject {
    const map: JsonObject = {};
    const entries = this.entriesOf(map);
    while (this.more()) {
      const keyEvent = this.events[this.next];
      const key = this.node(depth);
      const keyStart = this.start;
      if (typeof key === 'object' && key !== null)
        this.fail('a map key must be a scalar; is this a template?', keyStart);
      const event = this.events[this.next];
      const value = this.node(depth);
      const plainKey =
        keyEvent?.type === EVENT_ID.SCALAR && (keyEvent.style === SCALAR_STYLE.PLAIN || keyEvent.tagStart >= 0);
      if (key === '<<' && plainKey) this.merge(map, value, keyStart);
      else {
        put(map, String(key), value);
        entries?.set(String(key), this.mark(keyStart, event, value));
      }
    }
    return map;
  }

  private merge(map: JsonObject, value: Json, offset: number): void {
    // For kubectl a merge overrides the keys before it; among the maps of one merge the first always wins.
    const taken = new Set(this.dialect === 'kustomize' ? Object.keys(map) : []);
    for (const source of Array.isArray(value) ? value : [value]) {
      if (!isObject(source)) this.fail('<< merges only a map or a list of maps', offset);
      for (const [key, item] of Object.entries(source)) {
        if (taken.has(key)) continue;
        taken.add(key);
        put(map, key, item);
        const mark = this.marks?.get(source)?.get(key);
        if (mark) this.marks?.get(map)?.set(key, mark);
      }
    }
  }
}

function compose(input: string, dialect: Dialect, marks: Marks | undefined): { value: Json; text: string } {
  if (input.length > LIMITS.documentBytes) {
    throw new YamlError(`the document is over the limit of ${mebibytes(LIMITS.documentBytes)}`, 0);
  }
  const { events, text } = readEvents(input);
  if (events.findLastIndex(({ type }) => type === EVENT_ID.DOCUMENT) > 0) {
    throw new YamlError('clients would read only the first of these documents; end the lines with LF or CRLF', 0);
  }
  return { value: new Composer(text, events, dialect, marks).node(0), text };
}

/** Reads one document as Kubernetes' clients do. Throws `YamlError`. */
export function parseDocument(text: string, dialect: Dialect = 'kubectl'): Json {
  return compose(text, dialect, undefined).value;
}

/** The same, with the position of every entry. */
export function parseMarked(input: string, dialect: Dialect = 'kubectl'): Marked {
  const marks: Marks = new Map();
  return { ...compose(input, dialect, marks), marks };
}
