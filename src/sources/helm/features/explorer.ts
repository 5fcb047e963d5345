// Runs a template and records how it chose: each condition, what it was computed from, and what the template insisted on.

import { remember } from '../../../base/collections.ts';
import { textOf } from '../../../gotemplate/print.ts';
import { SteadyInterpreter } from '../../../gotemplate/stand-ins.ts';
import type { Branch } from '../../../gotemplate/syntax.ts';
import type { Guard, Key, Tag } from '../../../gotemplate/tag.ts';
import { Dict, fromJson, isTruthy, NIL, type Value } from '../../../gotemplate/value.ts';
import { fillerAt } from './assignments.ts';

/** One evaluation of a branch's condition. */
export interface Decision {
  branch: Branch;
  condition: Explained;
  entered: boolean;
  outer: Decision | undefined;
}

/** A value that knows the call which made it. */
export interface Explained extends Value {
  call?: { name: string; args: readonly Explained[]; decisions: readonly Decision[] };
}

/** Their result is one of their arguments, and another could take its place. */
const CHOOSERS: ReadonlySet<string> = new Set(['and', 'or', 'default', 'coalesce', 'ternary']);
/** They look at one entry of a map, or only hand it on. */
const SELECTIVE = new Set(['include', 'tpl', 'dict', 'list', 'index', 'get', 'dig', 'hasKey', 'not', ...CHOOSERS]);
const NO_DECISIONS: readonly Decision[] = [];

export class Explorer extends SteadyInterpreter {
  readonly decisions: Decision[] = [];
  /** The branches around each place where a key was read. */
  readonly readWithin = new Map<Key, Set<Decision | undefined>>();
  /** Maps and lists that were used whole, so that any key below them counts as read. */
  readonly usedWhole = new Set<Key>();
  /** Keys that may be empty, since the template asks whether they are. */
  readonly optional = new Set<Key>();
  /** Empty keys that were given to `required`. */
  readonly required = new Set<Key>();
  /** Absent keys whose field was asked for, on which helm stops. */
  readonly absentMaps = new Set<Key>();
  /** The branches around each call of `fail`. */
  readonly failures: (Decision | undefined)[] = [];
  /** What `and` does not get to is needed too, once the rest is true. */
  protected override readonly shortCircuits = false;
  private current: Decision | undefined;

  protected override taking<T>(branch: Branch, condition: Value, entered: boolean, run: () => T): T {
    const outer = this.current;
    const { key } = condition.tag;
    if (key) this.optional.add(key);
    if (key && (branch.type === 'range' || !entered)) this.usedWhole.add(key);
    this.current = { branch, condition, entered, outer };
    this.decisions.push(this.current);
    try {
      return run();
    } finally {
      this.current = outer;
    }
  }

  override member(owner: Value, name: string | number): Value {
    const value = super.member(owner, name);
    const { key } = value.tag;
    if (key) remember(this.readWithin, key, () => new Set()).add(this.current);
    return value;
  }

  protected override field(owner: Value, name: string): Value {
    if (owner.data === null && owner.tag.key) this.absentMaps.add(owner.tag.key);
    return super.field(owner, name);
  }

  protected override call(name: string, args: Value[], tag: Tag, guard: Guard | undefined): Explained {
    for (const arg of args) {
      const { data, tag: own } = arg;
      if (!own.key) continue;
      if (CHOOSERS.has(name) || name === 'not' || name === 'empty') this.optional.add(own.key);
      if ((data instanceof Dict || Array.isArray(data)) && !(SELECTIVE.has(name) && isTruthy(arg)))
        this.usedWhole.add(own.key);
    }
    const asked = name === 'hasKey' ? this.member(args[0] ?? NIL, textOf(args[1] ?? NIL)).tag.key : undefined;
    if (asked) this.optional.add(asked);
    const wanted = name === 'required' && (args[1]?.data ?? '') === '' ? args[1]?.tag : undefined;
    if (wanted?.key) {
      // It prints as the filler will that helm is given.
      this.required.add(wanted.key);
      return fromJson(fillerAt(wanted.key.path).value, wanted);
    }
    if (name === 'fail') this.failures.push(this.current);
    const start = this.decisions.length;
    const result = super.call(name, args, tag, guard);
    if (result.tag.key && !result.tag.computed && !CHOOSERS.has(name)) return result;
    const decisions = this.decisions.length > start ? this.decisions.slice(start) : NO_DECISIONS;
    return { ...result, call: { name, args, decisions } };
  }
}
