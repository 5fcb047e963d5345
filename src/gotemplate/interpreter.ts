// Runs a parsed template.

import { Exhausted, isOverLimit, spend, spendOnText } from './budget.ts';
import { FUNCTIONS, TAKES_OPAQUE } from './functions/all.ts';
import type { Runtime } from './functions/call.ts';
import { parseTemplate } from './parse.ts';
import { piecesOf } from './print.ts';
import { type Piece, Rope } from './rope.ts';
import type { Branch, Command, Node, Operand, Pipeline } from './syntax.ts';
import { enclosing, type Guard, type Key, passing, type Tag } from './tag.ts';
import { causedBy, causesOf, computed, Dict, isTruthy, NIL, OPAQUE, type Value } from './value.ts';

interface Variable {
  name: string;
  value: Value;
}

/** The state of one template or `include`. The dot is the variable named `.`. */
export interface Frame {
  variables: Variable[];
  guard: Guard | undefined;
  output: Piece[];
}

export type Jump = 'break' | 'continue' | undefined;

const MAX_INCLUDES = 100;
const MAX_KEY_DEPTH = 32;

/** Runs Go templates as helm does, and keeps where each piece of the output came from. */
export class Interpreter implements Runtime {
  /** Every values key that a template asked for, set or not. */
  readonly reads = new Set<Key>();
  /** The branches that were not taken, with the values that decided so. */
  readonly skipped = new Map<Node[], readonly Key[]>();
  private readonly ownDefines = new Map<string, Node[]>();
  private depth = 0;
  /** What an absent value prints as. Helm blanks Go's `<no value>`. */
  protected readonly absentText: string = '';
  protected readonly shortCircuits: boolean = true;

  /** @param skipsChecksums leaves out what only feeds a digest: often whole templates, for one annotation. */
  constructor(
    private readonly lookUp: (name: string) => Node[] | undefined,
    private readonly skipsChecksums = false,
  ) {}

  run(body: Node[], dot: Value): Piece[] {
    if (this.depth >= MAX_INCLUDES) throw new Exhausted('includes nest too deep');
    const variables = ['$', '.'].map((name) => ({ name, value: dot }));
    const frame: Frame = { variables, guard: undefined, output: [] };
    this.depth++;
    try {
      this.list(body, frame);
    } finally {
      this.depth--;
    }
    return frame.output;
  }

  include(name: string, dot: Value): Piece[] | undefined {
    const body = this.ownDefines.get(name) ?? this.lookUp(name);
    return body && this.run(body, dot);
  }

  expand(source: readonly Piece[], dot: Value): readonly Piece[] {
    const rope = new Rope(source);
    if (!rope.text.includes('{{')) return source;
    const { body, defines } = parseTemplate(rope);
    for (const [name, nodes] of defines) this.ownDefines.set(name, nodes);
    return this.run(body, dot);
  }

  member(owner: Value, name: string | number): Value {
    const { data, tag } = owner;
    if (data === OPAQUE) return owner;
    const found = data instanceof Dict ? data.entries.get(String(name)) : Array.isArray(data) && data[Number(name)];
    const key = tag.key && !tag.computed && tag.key.depth < MAX_KEY_DEPTH ? tag.key.child(name) : undefined;
    const value = found || (key ? { data: null, tag: { key, line: 1 } } : NIL);
    if (value.tag.key) this.reads.add(value.tag.key);
    return value;
  }

  /** A `.name` in the template's own text. */
  protected field(owner: Value, name: string): Value {
    return this.member(owner, name);
  }

  /** Told what decides each `if`, `with` and `range`. */
  protected branching(_node: Branch, _condition: Value): void {}

  /** Runs the side of a branch that its condition chose. */
  protected taking<T>(_branch: Branch, _condition: Value, _entered: boolean, run: () => T): T {
    return run();
  }

  protected list(nodes: Node[], frame: Frame): Jump {
    for (const node of nodes) {
      spend();
      if (node.type === 'text') emit(node.pieces, frame, frame.guard);
      else if (node.type === 'action') this.action(node.pipeline, frame);
      else {
        const jump = 'body' in node ? this.branch(node, frame) : node.type;
        if (jump) return jump;
      }
    }
    return undefined;
  }

  private action(pipeline: Pipeline, frame: Frame): void {
    const value = this.pipeline(pipeline, frame);
    if (pipeline.variables.length > 0) return;
    if (value.data === null) {
      if (this.absentText) frame.output.push({ text: this.absentText, tag: pipeline.tag });
      return;
    }
    const guard = value.causes ? { causes: value.causes, outer: frame.guard } : frame.guard;
    emit(piecesOf(value), frame, guard, pipeline.tag);
  }

  private branch(node: Branch, frame: Frame): Jump {
    const { guard: outer, variables } = frame;
    const declared = variables.length;
    const value = node.type === 'range' ? this.commands(node.pipeline, frame) : this.pipeline(node.pipeline, frame);
    this.branching(node, value);
    const rounds = node.type === 'range' ? roundsOf(value) : undefined;
    const entered = rounds ? rounds.length > 0 : isTruthy(value);
    const guard: Guard = { causes: causesOf(value), unsure: value.data === OPAQUE, outer };
    frame.guard = guard;
    if (!entered) this.skipped.set(node.body, guard.causes);
    if (entered && node.type === 'with') variables.push({ name: '.', value });
    const jump = this.taking(node, value, entered, () =>
      entered && rounds ? this.rounds(node, rounds, frame) : this.list(entered ? node.body : node.otherwise, frame),
    );
    variables.length = declared;
    frame.guard = outer;
    return jump;
  }

  private rounds({ pipeline, body }: Branch, rounds: [Value, Value][], frame: Frame): undefined {
    const { guard, variables } = frame;
    const declared = variables.length;
    for (const [index, item] of rounds) {
      spend();
      const own = item.tag.computed ? undefined : item.tag.key;
      frame.guard = own ? { causes: [own], item: true, outer: guard?.outer } : guard;
      const names = pipeline.variables;
      for (const [position, name] of names.entries()) {
        bind(name, position < names.length - 1 ? index : item, pipeline.assigns, frame);
      }
      variables.push({ name: '.', value: item });
      if (this.list(body, frame) === 'break') break;
      variables.length = declared;
    }
  }

  private pipeline(pipeline: Pipeline, frame: Frame): Value {
    const value = this.commands(pipeline, frame);
    for (const name of pipeline.variables) bind(name, value, pipeline.assigns, frame);
    return value;
  }

  private commands({ commands, tag }: Pipeline, frame: Frame): Value {
    if (this.skipsChecksums && commands.length > 1 && isChecksum(commands)) return computed(OPAQUE, [], tag);
    let piped: Value | undefined;
    for (const command of commands) piped = this.command(command, piped, tag, frame);
    return piped ?? NIL;
  }

  private command([head, ...rest]: Command, piped: Value | undefined, tag: Tag, frame: Frame): Value {
    const stopsAt = head.type === 'function' && (head.name === 'and' || head.name === 'or') ? head.name : undefined;
    const args: Value[] = [];
    for (const operand of rest) {
      const value = this.operand(operand, [], tag, frame);
      args.push(value);
      if (stopsAt && this.shortCircuits && value.data !== OPAQUE && isTruthy(value) === (stopsAt === 'or')) break;
    }
    if (piped) args.push(piped);
    return this.operand(head, args, tag, frame);
  }

  private operand(operand: Operand, args: Value[], tag: Tag, frame: Frame): Value {
    spend();
    if (operand.type === 'constant') return operand.value;
    if (operand.type === 'function') return this.call(operand.name, args, tag, frame.guard);
    let value =
      operand.type === 'group' ? this.pipeline(operand.pipeline, frame) : (find(operand.name, frame)?.value ?? NIL);
    spend(operand.fields.length);
    for (const field of operand.fields) {
      const method = value.methods?.get(field);
      value = method ? (attempt(() => method(args)) ?? computed(OPAQUE, args, tag)) : this.field(value, field);
    }
    return value;
  }

  protected call(name: string, args: Value[], tag: Tag, guard: Guard | undefined): Value {
    const implementation = FUNCTIONS.get(name);
    for (const { data } of args) if (typeof data === 'string') spendOnText(data.length);
    const blocked = args.some(({ data }) => data === OPAQUE) && !TAKES_OPAQUE.has(name);
    const result = blocked ? undefined : attempt(() => implementation?.(args, { tag, guard, runtime: this }));
    return result ?? computed(OPAQUE, args, tag);
  }
}

function attempt(work: () => Value | undefined): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (isOverLimit(error)) throw error;
    spend(100);
    return undefined;
  }
}

function isChecksum(commands: Command[]): boolean {
  const calls = (command: Command | undefined, name: string): boolean =>
    command?.[0].type === 'function' && command[0].name === name;
  return calls(commands[0], 'include') && commands.some((command) => calls(command, 'sha256sum'));
}

function emit(pieces: readonly Piece[], { output }: Frame, guard: Guard | undefined, action?: Tag): void {
  spend(pieces.length / 4);
  for (const { text, tag } of pieces) if (text) output.push({ text, tag: passing(tag, guard, action) });
}

function find(name: string, { variables }: Frame): Variable | undefined {
  spend(variables.length / 64);
  return variables.findLast((variable) => variable.name === name);
}

function bind(name: string, value: Value, assigns: boolean, frame: Frame): void {
  const variable = assigns ? find(name, frame) : undefined;
  if (!variable) frame.variables.push({ name, value });
  else {
    const conditions = enclosing(frame.guard).flatMap(({ causes }) => causes);
    variable.value = causedBy(value, conditions);
  }
}

/** The index or key, and the item, of each round of a `range`. */
function roundsOf({ data, tag }: Value): [Value, Value][] {
  if (data instanceof Dict) {
    return data
      .sorted()
      .map(([name, item]) => [{ data: name, tag: { ...(item.label ?? item.tag), computed: true } }, item]);
  }
  const count = Array.isArray(data) ? data.length : typeof data === 'number' ? Math.max(0, data) : 0;
  spend(count);
  return Array.from({ length: count }, (_, position) => {
    const index = { data: position, tag: { ...tag, computed: true } };
    return [index, (Array.isArray(data) && data[position]) || index];
  });
}
