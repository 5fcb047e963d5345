// The tree of a template.

import type { Piece } from './rope.ts';
import type { Tag } from './tag.ts';
import type { Value } from './value.ts';

export type Operand =
  | { type: 'constant'; value: Value }
  /** The name of the dot is `.`. */
  | { type: 'variable'; name: string; fields: string[] }
  | { type: 'function'; name: string }
  | { type: 'group'; pipeline: Pipeline; fields: string[] };

/** A function or method and its arguments, or one lone operand. */
export type Command = [Operand, ...Operand[]];

export interface Pipeline {
  variables: string[];
  /** `=`, as against `:=`. */
  assigns: boolean;
  commands: Command[];
  tag: Tag;
}

export interface Branch {
  type: 'if' | 'with' | 'range';
  pipeline: Pipeline;
  body: Node[];
  otherwise: Node[];
}

export type Node =
  { type: 'text'; pieces: Piece[] } | { type: 'action'; pipeline: Pipeline } | { type: 'break' | 'continue' } | Branch;

/** The body of a template, of an `if`, `with` or `range`, or of its `else`. */
export type Side = Node[];

export interface Program {
  body: Node[];
  defines: Map<string, Node[]>;
}

export class TemplateSyntaxError extends Error {}
