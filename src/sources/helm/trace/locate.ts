// Decides the line of a field that helm printed.

import { at, formatPath, type Json, type Path, startsWith } from '../../../base/json.ts';
import type { Trace } from '../../../base/origin.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import { guardsOf, type Key, switchesOf, type Tag } from '../../../gotemplate/tag.ts';
import { embeddedHome } from '../../../yaml/source.ts';
import { afterLine } from '../../../yaml/splice.ts';
import { existingPart } from './align.ts';
import type { EvaluatedDocument } from './evaluated.ts';
import { feedOf } from './feeds.ts';
import type { ValueHolder } from './layers.ts';
import { assignmentOf, type Mention, Places, withMentions } from './places.ts';
import { printedBlock } from './printed-block.ts';
import { absentContext, describeReach, reusableValue } from './reuse.ts';
import { allScopes } from './scopes.ts';

/** Whether the lines of a `|` block are, one for one, lines of the template from `first` on. */
function firstTextLine(printed: Printed, path: Path): Tag | undefined {
  const mark = printed.markAt(path);
  const value = at(printed.value, ...path);
  if (!mark.literal || typeof value !== 'string') return undefined;
  const { rope } = printed;
  let offset: number = mark.value;
  let first: Tag | undefined;
  for (const [index, line] of value.trimEnd().split('\n').entries()) {
    const end = afterLine(rope.text, offset);
    if (line.trim() !== '') {
      const tag = rope.tagAt(end - rope.text.slice(offset, end).trimStart().length);
      first ??= { ...tag, line: tag.line - index };
      if (!tag.template || tag.template !== first.template || tag.line !== first.line + index) return undefined;
    }
    offset = end;
  }
  return first;
}

/** Answers "which line wrote this field?" for the evaluator's copy of a document. */
export class Locator {
  private readonly places: Places;

  constructor(private readonly evaluated: EvaluatedDocument) {
    this.places = new Places(evaluated.evaluator);
  }

  locate(path: Path): Trace | undefined {
    const ancestor = existingPart(this.evaluated.printed.value, path);
    if (ancestor.length === path.length) return this.present(path);
    const trace = this.missing(path, ancestor);
    return trace && { ...trace, textLine: undefined, text: undefined, missing: true };
  }

  present(path: Path): Trace | undefined {
    const { printed } = this.evaluated;
    const own = printed.tagAt(path);
    const label = printed.labelAt(path);
    const holder = own.key && this.places.winner(own.key.path);
    // A values key that nobody set prints as nothing, and leaves the template's line.
    const tag = own.key && !holder ? label : own;
    const whole = holder ? this.fromValues(holder, tag, path) : this.fromTemplate(tag, label, path);
    const isAssembled = whole && whole.textLine === undefined && !whole.foreign && printed.markAt(path).literal;
    const text = isAssembled ? printedBlock(printed, path, this.places, whole) : undefined;
    const trace = whole && text ? { ...whole, text } : whole;
    return trace && guardsOf(tag).some(({ unsure }) => unsure) ? { ...trace, approximate: true } : trace;
  }

  private fromTemplate(tag: Tag, label: Tag, path: Path): Trace | undefined {
    const { places } = this;
    const includes = places.printers(tag, 'included here', true);
    const line = places.ofText(tag);
    if (!line) return includes[0] && { ...includes[0].trace, approximate: true };
    const named = places.ofText(label);
    const text = line.foreign ? undefined : firstTextLine(this.evaluated.printed, path);
    const trace = text && text.template === tag.template ? { ...line, textLine: text.line } : line;
    const isElsewhere =
      named && typeof path.at(-1) === 'string' && (label.template !== tag.template || label.line !== tag.line);
    const printed = isElsewhere ? [{ trace: named, note: 'printed here', isPointer: true }] : [];
    return this.switchedOn(trace, tag, [...this.pathValue(path), ...printed, ...includes]);
  }

  /** A volume's source is often a literal around a path from the values. */
  private pathValue(path: Path): Mention[] {
    const { printed } = this.evaluated;
    const key = at(printed.value, ...path, 'path') === undefined ? undefined : printed.tagAt([...path, 'path']).key;
    const trace = key && this.lineOf(key.path);
    return trace ? [{ trace, note: `the path comes from ${formatPath(key.path)}` }] : [];
  }

  private fromValues(holder: ValueHolder, tag: Tag, path: Path): Trace | undefined {
    const { origin, value, prefix } = holder.layer;
    const name = formatPath([...prefix, ...holder.path]);
    const printers = this.printersOf(tag, path, `printed here from ${name}`);
    if (!origin) {
      const [first, ...others] = printers;
      if (!first) return undefined;
      return withMentions(first.trace, [
        { trace: { ...first.trace, foreign: false }, note: `set by ${assignmentOf(holder)}` },
        ...others,
      ]);
    }
    const written = at(value, ...holder.path);
    const shown = at(this.evaluated.printed.value, ...path);
    if (isTextHolding(written, shown) && !tag.computed) {
      return this.switchedOn(embeddedHome({ origin, path: holder.path }).trace(tag.line), tag, printers, tag.key);
    }
    const { textLine, ...trace } = origin.locate(holder.path);
    const keepsLines = textLine !== undefined && lineCount(written) === lineCount(shown);
    return this.switchedOn(keepsLines ? { ...trace, textLine } : trace, tag, printers, tag.key);
  }

  /** The field's own template line, if it has one, and the actions that printed its value. */
  private printersOf(tag: Tag, path: Path, note: string): Mention[] {
    const named = this.places.ofText(this.evaluated.printed.labelAt(path));
    return [...(named ? [{ trace: named, note }] : []), ...this.places.printers(tag, note)];
  }

  /** Adds the values that switched the text on. If it is outside the repository, the user's own one takes its place. */
  private switchedOn(trace: Trace, tag: Tag, mentions: Mention[], own?: Key): Trace {
    const switches = this.places.switches(tag, trace, own);
    const rest = [...mentions, ...this.places.dependencySwitches(this.evaluated.source, trace)];
    const users = trace.foreign ? switches.find((one) => !one.trace.foreign && !one.isAssignment) : undefined;
    if (!users) return withMentions(trace, own ? [...rest, ...switches] : [...switches, ...rest]);
    const { textLine: _, related, ...place } = users.trace;
    const moved = { ...place, related: [...trace.related, ...related], foreign: true };
    return withMentions(moved, [...switches, ...rest]);
  }

  private missing(path: Path, ancestor: Path): Trace | undefined {
    const { evaluated } = this;
    const feed = feedOf(evaluated, path);
    if (!feed) return this.unfed(path, ancestor);
    const name = formatPath(feed.key.path);
    const tag = evaluated.printed.tagAt(ancestor);
    const printers = this.printersOf(tag, ancestor, `${name} is printed here`);
    const written = existingPart(evaluated.evaluator.values, [...feed.key.path, ...path.slice(feed.at.length, -1)]);
    const block = written.length >= feed.key.depth ? this.lineOf(written) : undefined;
    if (block && !block.foreign) return withMentions(block, printers);
    const fallback = block ? withMentions(block, printers) : this.present(ancestor);
    // The user's block above the absent one is a better place than a line that serves every such block alike.
    const isShared = fallback?.foreign || switchesOf(tag).includes(feed.key.parent ?? feed.key);
    const above =
      isShared && feed.key.parent && !this.isChartRoot(feed.key.parent) && this.lineOf(feed.key.parent.path);
    const trace = above && !above.foreign ? withMentions(above, printers) : fallback;
    const note = `can be set in the values, under ${name}`;
    return trace && withMentions(trace, [{ trace: { ...trace, foreign: false }, note }]);
  }

  /** No value reaches the field, though one may reach its like in the other containers. */
  private unfed(path: Path, ancestor: Path): Trace | undefined {
    const trace = this.present(ancestor);
    const context = absentContext(this.evaluated.printed.value, path);
    const key = context && reusableValue(this.evaluated, context);
    const block = key && this.lineOf(key.path);
    if (!trace || !block) return trace;
    return withMentions(trace, [{ trace: block, note: describeReach(key, context) }]);
  }

  private isChartRoot({ path }: Key): boolean {
    return allScopes(this.evaluated.evaluator.top).some(({ prefix }) => startsWith(prefix, path));
  }

  private lineOf(valuesPath: Path): Trace | undefined {
    const holder = this.places.winner(valuesPath);
    return holder?.layer.origin?.locate(holder.path);
  }
}

function lineCount(value: Json | undefined): number {
  return typeof value === 'string' ? value.trimEnd().split('\n').length : 0;
}

/** Whether a values string is YAML of several lines, which the template pasted in, and the field only a part of it. */
function isTextHolding(written: Json | undefined, shown: Json | undefined): boolean {
  return (
    typeof written === 'string' &&
    written.includes('\n') &&
    lineCount(shown) < Math.max(2, lineCount(written)) &&
    written.trim() !== String(shown).trim()
  );
}
