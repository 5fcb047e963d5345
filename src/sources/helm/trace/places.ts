// Turns values keys and template positions into lines.

import { uniqueBy } from '../../../base/collections.ts';
import { at, formatPath, type Path } from '../../../base/json.ts';
import { noteAt, type Trace, type TracedNote } from '../../../base/origin.ts';
import { actionsOf, guardsOf, type Key, type Tag } from '../../../gotemplate/tag.ts';
import { templateOf } from '../templates.ts';
import type { Evaluator } from './evaluator.ts';
import type { ValueHolder } from './layers.ts';
import type { Scope } from './scopes.ts';

/** A place that had a part in a field. */
export interface Mention {
  trace: Trace;
  note: string;
  switchKey?: string;
  /** It only points at its line, so on the finding's own line it says nothing. */
  isPointer?: boolean;
}

const MAX_SWITCHES = 5;

export function assignmentOf({ layer }: ValueHolder): string {
  return layer.set?.argument?.replace('=', ' ') ?? 'values given outside any file';
}

/** Turns tags and values keys into lines of the repository. */
export class Places {
  constructor(private readonly evaluator: Evaluator) {}

  /** The line of a chart's file. For a file outside the repository, the line that brings it in. */
  ofText({ template = '', line }: Tag): Trace | undefined {
    const found = templateOf(this.evaluator.release.chart, template);
    return found?.chart.home(found.file).trace(line);
  }

  winner(path: Path): ValueHolder | undefined {
    return this.evaluator.layers.holders(path)[0];
  }

  /** The template lines that printed the text, innermost first. Of a long chain of helpers, only its ends. */
  printers(tag: Tag, note: string, isPointer?: boolean): Mention[] {
    const actions = uniqueBy(actionsOf(tag), ({ template, line }) => `${template}:${line}`);
    return [...actions.slice(0, 2), ...actions.slice(2).slice(-1)].flatMap((action) => {
      const trace = this.ofText(action);
      return trace ? [{ trace, note, isPointer }] : [];
    });
  }

  /** The values whose conditions let the text through, innermost first. Those above `own` say nothing new. */
  switches(tag: Tag, fallback: Trace, own?: Key): (Mention & { isAssignment?: boolean })[] {
    const causes = guardsOf(tag).flatMap(({ causes, item }) => causes.map((key) => ({ key, item })));
    return uniqueBy(causes, ({ key }) => key)
      .filter(({ key }) => key.parent && !key.holds(own) && !own?.holds(key))
      .flatMap(({ key, item }) => this.switchAt(key.path, fallback, item))
      .slice(0, MAX_SWITCHES);
  }

  private switchAt(path: Path, fallback: Trace, item?: boolean): (Mention & { isAssignment?: boolean })[] {
    const holder = this.winner(path);
    if (!holder) return [];
    const value = at(holder.layer.value, ...holder.path);
    const isEmpty = typeof value === 'object' ? Object.keys(value ?? {}).length === 0 : !value;
    const name = formatPath([...holder.layer.prefix, ...holder.path]);
    const state = isEmpty ? ` being ${value === false ? 'false' : 'empty'}` : '';
    const note = item ? `printed for ${name}` : `switched on by ${name}${state}`;
    const trace = holder.layer.origin?.locate(holder.path);
    const switchKey = item ? undefined : name;
    if (trace) return [{ trace, note, switchKey }];
    return [
      {
        trace: { ...fallback, related: [] },
        note: `${note}, from ${assignmentOf(holder)}`,
        switchKey,
        isAssignment: true,
      },
    ];
  }

  /** The conditions that switched on the subchart that a template belongs to. */
  dependencySwitches(source: string, fallback: Trace, scope: Scope = this.evaluator.top): Mention[] {
    const child = scope.children.find(({ folder }) => source.startsWith(`${folder}/`));
    if (!child) return [];
    const paths = child.dependency?.conditions.map((condition) => [...scope.prefix, ...condition.split('.')]) ?? [];
    const deciding = paths.find((path) => at(this.evaluator.values, ...path) === true);
    return [
      ...this.dependencySwitches(source, fallback, child),
      ...(deciding ? this.switchAt(deciding, fallback) : []),
    ];
  }
}

/** The trace with the mentions among its related places. One outside the repository names its own file and line. */
export function withMentions(trace: Trace, mentions: Mention[]): Trace {
  const notes = mentions.flatMap(({ trace: own, note, switchKey, isPointer }): TracedNote[] => {
    const [inner] = own.foreign ? own.related : [];
    if (!inner && isPointer && own.file === trace.file && own.line === trace.line) return [];
    return [{ ...noteAt(own, inner ? `${note} (${inner.note})` : note), ...(switchKey && { switchKey }) }];
  });
  const related = uniqueBy([...notes, ...trace.related], ({ file, line, note }) => JSON.stringify([file, line, note]));
  return { ...trace, related };
}
