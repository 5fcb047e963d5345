// Ties each field of a printed document to where it was written.

import { groupBy, lazy, minBy } from '../base/collections.ts';
import { at, isObject, type Json, type Path } from '../base/json.ts';
import { type Mark, type Marked, parseMarked } from '../yaml/parse.ts';
import { deepestMark } from '../yaml/source.ts';
import { afterLine } from '../yaml/splice.ts';
import { spend } from './budget.ts';
import type { Rope } from './rope.ts';
import type { Key, Tag } from './tag.ts';
import { Dict, type Value } from './value.ts';

const MAX_DASH_DISTANCE = 200;

/** The keys of a map, or the indices of a list. */
export function namesIn(value: Json | undefined): (string | number)[] {
  return Array.isArray(value) ? [...value.keys()] : isObject(value) ? Object.keys(value) : [];
}

/** A YAML document that a template printed, which knows where each of its fields was written. */
export class Printed {
  readonly value: Json;
  private readonly marked: Marked;
  private readonly lineEnds = lazy(() =>
    [this.marked.text, this.rope.text].map((text) => [...`${text}\n`.matchAll(/\n/g)].map(({ index }) => index)),
  );

  /** Throws `YamlError`. */
  constructor(readonly rope: Rope) {
    spend(rope.text.length / 8);
    this.marked = parseMarked(rope.text);
    this.value = this.marked.value;
  }

  /** The parser indents some lines further, which keeps each character's distance from its line's end. */
  private inRope(offset: number): number {
    if (this.marked.text.length === this.rope.text.length) return offset;
    const [parsed = [], own = []] = this.lineEnds();
    const line = parsed.findIndex((end) => end >= offset);
    spend(line / 64);
    return (own[line] ?? 0) - ((parsed[line] ?? 0) - offset);
  }

  /** Where the deepest entry on `path` is, as offsets into the rope. */
  markAt(path: Path): Mark {
    const { mark } = deepestMark(this.marked, path);
    if (mark) return { ...mark, key: this.inRope(mark.key), value: this.inRope(mark.value) };
    const start = /^[ \t]*(?=[^\s#])/m.exec(this.rope.text);
    const offset = start ? start.index + start[0].length : 0;
    return { key: offset, value: offset, literal: false, scalarAlias: false };
  }

  /** The tag of a field's name, or of a list item's start. */
  labelAt(path: Path): Tag {
    return this.rope.tagAt(this.markAt(path).key);
  }

  /** The tag of a field's value. A collection is a values key's if all of its entries are; else it is its label's. */
  tagAt(path: Path): Tag {
    const value = at(this.value, ...path);
    const [first] = namesIn(value);
    if (first === undefined) return this.scalarTag(path, value);
    const key = this.blockKey(path);
    if (key) return { key, line: 1, trail: this.labelAt([...path, first]).trail };
    // An item starts at its first key, which after `toYaml` is just the first in the alphabet.
    const isNamedItem =
      typeof path.at(-1) === 'number' && at(value, 'name') !== undefined && !this.hasWrittenDash(path);
    return this.labelAt(isNamedItem ? [...path, 'name'] : path);
  }

  private hasWrittenDash(item: Path): boolean {
    const { key } = this.markAt(item);
    const before = this.rope.text.slice(Math.max(0, key - MAX_DASH_DISTANCE), key);
    const dash = this.rope.tagAt(key - before.length + Math.max(0, before.lastIndexOf('-')));
    const start = this.rope.tagAt(key);
    return dash.template !== undefined && dash.template === start.template && Math.abs(dash.line - start.line) <= 1;
  }

  private scalarTag(path: Path, value: Json | undefined): Tag {
    const mark = this.markAt(path);
    const length = typeof value === 'object' ? 1 : Math.max(1, String(value).length);
    const written = this.rope.text.slice(mark.value, mark.value + length);
    const line = this.rope.slice(mark.value, mark.value + afterLine(written, 0));
    const parts = line.filter(({ text }) => text.trim() !== '');
    const fromValues = parts.find(({ tag }) => tag.key)?.tag;
    if (mark.literal) return fromValues && fromValues === parts[0]?.tag ? fromValues : this.labelAt(path);
    if (fromValues) return parts.every(({ tag }) => tag.key === fromValues.key) ? fromValues : partOf(fromValues);
    return parts.find(({ tag }) => tag.template && !tag.computed)?.tag ?? this.labelAt(path);
  }

  /** The values key that an entry is a copy of, name and all. */
  copiedKey(path: Path): Key | undefined {
    const name = path.at(-1);
    const { key, computed } = typeof name === 'string' ? this.labelAt(path) : this.tagAt(path);
    const fits = typeof name === 'string' ? key?.name === name : typeof key?.name === 'number' && !computed;
    return fits ? key : undefined;
  }

  private blockKey(path: Path): Key | undefined {
    const named = typeof path.at(-1) === 'string' ? this.copiedKey(path) : undefined;
    if (named) return named;
    let parent: Key | undefined;
    for (const name of namesIn(at(this.value, ...path))) {
      const own = this.copiedKey([...path, name])?.parent;
      if (!own || (parent && own !== parent)) return undefined;
      parent = own;
    }
    return parent;
  }

  /** What `fromYaml` gives: the value, with every part's tag kept. */
  toValue(path: Path = []): Value {
    spend(1 + path.length);
    const json = at(this.value, ...path) ?? null;
    const tag = this.tagAt(path);
    const label = this.labelAt(path);
    if (Array.isArray(json)) return { data: json.map((_, index) => this.toValue([...path, index])), tag, label };
    if (!isObject(json)) return { data: json, tag, label, float: typeof json === 'number' };
    const data = new Dict(() => Object.keys(json).map((name) => [name, this.toValue([...path, name])]));
    const key = this.blockKey(path) ?? this.mainKey(path);
    return { data, tag: key ? { key, line: 1, trail: label.trail } : tag, label };
  }

  /** The block that most entries of a map are copies from. Charts add an entry or two before a round trip. */
  private mainKey(path: Path): Key | undefined {
    const parents = namesIn(at(this.value, ...path)).flatMap((name) => this.copiedKey([...path, name])?.parent ?? []);
    return minBy(groupBy(parents, (key) => key).values(), ({ length }) => -length)?.[0];
  }
}

function partOf(tag: Tag): Tag {
  return { ...tag, computed: true };
}
