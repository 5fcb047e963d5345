// What a template function is, and the ways to make one.

import { spendOnText } from '../budget.ts';
import { textOf } from '../print.ts';
import type { Piece } from '../rope.ts';
import type { Guard, Tag } from '../tag.ts';
import { causedBy, computed, type Data, fromPieces, NIL, type Value } from '../value.ts';

/** What functions need from the interpreter. */
export interface Runtime {
  include(name: string, dot: Value): Piece[] | undefined;
  /** Runs text as a template. */
  expand(source: readonly Piece[], dot: Value): readonly Piece[];
  /** An entry of a map or list. An absent one still knows which values key it would be. */
  member(owner: Value, name: string | number): Value;
}

export interface Call {
  tag: Tag;
  guard: Guard | undefined;
  runtime: Runtime;
}

/** It may throw, or return undefined: the result is then opaque. */
export type TemplateFunction = (args: Value[], call: Call) => Value | undefined;
export type Functions = Record<string, TemplateFunction>;

/** A function whose result is new, and only caused by its arguments. */
export function deriving(work: (...args: Value[]) => Data): TemplateFunction {
  return (args, { tag }) => {
    const data = work(...args);
    if (typeof data === 'string') spendOnText(data.length);
    return computed(data, args, tag);
  };
}

export function onText(work: (...texts: string[]) => Data): TemplateFunction {
  return deriving((...args) => work(...args.map(textOf)));
}

/** A function whose result is made of its arguments' text, so that every piece keeps its source. */
export function splicing(work: (args: Value[], call: Call) => readonly Piece[] | undefined): TemplateFunction {
  return (args, call) => {
    const pieces = work(args, call);
    const causes = args.flatMap((arg) => arg.causes ?? []);
    return pieces && causedBy(fromPieces(pieces, call.tag), causes);
  };
}

export function numberOf({ data }: Value = NIL): number {
  return (typeof data === 'object' || typeof data === 'symbol' ? 0 : Number(data)) || 0;
}

export function integerOf(value: Value = NIL): number {
  return Math.trunc(numberOf(value));
}
