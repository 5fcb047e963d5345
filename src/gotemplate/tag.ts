// Where a value or a piece of text came from, and the conditions that let it through.

import { remember, unique } from '../base/collections.ts';
import type { Path } from '../base/json.ts';
import { spend } from './budget.ts';

/** A path in a release's values, from the top chart down. Keys of one root are equal only if identical. */
export class Key {
  private children: Map<string | number, Key> | undefined;
  readonly depth: number;

  constructor(
    readonly parent?: Key,
    readonly name: string | number = '',
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  get path(): Path {
    return this.parent ? [...this.parent.path, this.name] : [];
  }

  child(name: string | number): Key {
    this.children ??= new Map();
    return remember(this.children, name, () => new Key(this, name));
  }

  below(path: Path): Key {
    return path.reduce<Key>((key, name) => key.child(name), this);
  }

  /** Whether `other` is this key or lies below it. */
  holds(other: Key | undefined): boolean {
    return other !== undefined && (other === this || this.holds(other.parent));
  }
}

/** One `if`, `with` or round of `range` that was entered. */
export interface Guard {
  /** The values that decided it. */
  causes: readonly Key[];
  /** A round of `range`, whose cause is its item. */
  item?: boolean;
  /** The condition could not be computed, so helm may have gone the other way. */
  unsure?: boolean;
  outer?: Guard;
}

/** The way that text took to the output, last step first. */
export interface Trail {
  /** The action that printed it. */
  action?: Tag;
  guard?: Guard;
  earlier?: Trail;
}

/** Where a value, or a run of text, was written: at a values key, or in a file of the chart. */
export interface Tag {
  key?: Key;
  /** The name that helm gives the file. */
  template?: string;
  /** Counted from 1, in the file or in the string at `key`. */
  line: number;
  /** Made from what is written there, and not the same as it. */
  computed?: boolean;
  /** A constant within an action: its line breaks are escapes, and not the file's. */
  constant?: boolean;
  trail?: Trail;
}

/** For what is written nowhere, such as the release's name. */
export const UNWRITTEN: Tag = { line: 1, computed: true };

export function passing(tag: Tag, guard: Guard | undefined, action?: Tag): Tag {
  if (!guard && !action) return tag;
  const { key, template, line, computed, constant, trail } = tag;
  return { key, template, line, computed, constant, trail: { action, guard, earlier: trail } };
}

function stepsOf(tag: Tag): Trail[] {
  const steps: Trail[] = [];
  for (let step = tag.trail; step; step = step.earlier) steps.push(step);
  spend(steps.length);
  return steps.reverse();
}

/** Innermost first. */
export function actionsOf(tag: Tag): Tag[] {
  return stepsOf(tag).flatMap(({ action }) => action ?? []);
}

export function enclosing(innermost: Guard | undefined): Guard[] {
  const guards: Guard[] = [];
  for (let guard = innermost; guard; guard = guard.outer) guards.push(guard);
  spend(guards.length);
  return guards;
}

/** Innermost first. */
export function guardsOf(tag: Tag): Guard[] {
  return unique(stepsOf(tag).flatMap(({ guard }) => enclosing(guard)));
}

/** The values that switched the text on, innermost first. */
export function switchesOf(tag: Tag): Key[] {
  return tag.trail ? unique(guardsOf(tag).flatMap(({ causes }) => causes)) : [];
}
