// Works out which values a chart's templates can read at all.

import { unique } from '../../../base/collections.ts';
import { Exhausted, spend } from '../../../gotemplate/budget.ts';
import { parseTemplate } from '../../../gotemplate/parse.ts';
import { Rope } from '../../../gotemplate/rope.ts';
import type { Command, Node, Operand, Pipeline, Program } from '../../../gotemplate/syntax.ts';
import { TemplateSyntaxError } from '../../../gotemplate/syntax.ts';
import { type Key, UNWRITTEN } from '../../../gotemplate/tag.ts';
import type { Library } from './library.ts';

/** What an expression may be: a values key, the top context, a `dict` or `list` made in the template, or a constant. */
type Shape = { key: Key } | typeof CONTEXT | { entries: Map<string, Shape[]> } | { text: string };
type Variables = Map<string, Shape[]>[];

const CONTEXT = { context: true } as const;
const MAX_NESTING = 40;
/** They look at their arguments, and keep nothing of them. */
const TESTS = new Set(['not', 'empty', 'kindIs', 'kindOf', 'typeIs', 'typeOf', 'typeIsLike', 'fail', 'unset']);
/** They give one of their arguments. */
const CHOICES = new Set(['and', 'or', 'default', 'coalesce', 'ternary', 'required', 'deepCopy', 'mustDeepCopy']);
const RESHAPES = /^(?:(?:must)?merge(?:Overwrite)?|omit|pick)$/i;

/** Finds the values that a chart's templates can read in any branch, without running them. It errs towards "read". */
export class Reach {
  /** Keys that are asked for by name. */
  readonly named = new Set<Key>();
  /** Keys that are handed on whole, so that anything below them may be read. */
  readonly whole = new Set<Key>();
  private readonly visited = new Set<string>();
  private readonly numbers = new Map<object, number>();
  private readonly active: string[] = [];

  /** @param values the key of this chart's `.Values`. */
  constructor(
    private readonly library: Library,
    private readonly values: Key,
    private readonly subcharts: string[],
  ) {}

  program({ body, defines }: Program): void {
    for (const nodes of [body, ...defines.values()]) this.template(nodes, [CONTEXT]);
  }

  /** Text that `tpl` may be given. If it cannot be read by itself, it may name any value. */
  text(text: string): void {
    if (!text.includes('{{') || !/[."`]Values|\b(?:include|template)\s+["`]/.test(text)) return;
    try {
      this.program(parseTemplate(new Rope([{ text, tag: UNWRITTEN }])));
    } catch (error) {
      if (!(error instanceof TemplateSyntaxError)) throw error;
      this.whole.add(this.values);
    }
  }

  private template(body: Node[], dot: Shape[]): void {
    this.list(body, [new Map([['$', dot]]).set('.', dot)]);
  }

  private escape(shapes: Shape[], seen = new Set<Shape>()): Shape[] {
    for (const shape of shapes) {
      spend();
      if ('key' in shape) this.whole.add(shape.key);
      else if ('context' in shape) this.whole.add(this.values);
      else if ('entries' in shape && !seen.has(shape)) this.escape([...shape.entries.values()].flat(), seen.add(shape));
    }
    return [];
  }

  private member(owners: Shape[], name: string): Shape[] {
    spend(1 + owners.length);
    // Contexts get copied and merged in ways that are not followed, so anything's `.Values` may be the chart's.
    const found: Shape[] = name === 'Values' ? [{ key: this.values }] : [];
    if (name === 'Subcharts') for (const subchart of this.subcharts) this.whole.add(this.values.child(subchart));
    for (const owner of owners) {
      if ('entries' in owner) found.push(...(owner.entries.get(name) ?? []));
      else if ('key' in owner && /^(?:AsMap|Table|PathValue|YAML)$/.test(name)) this.escape([owner]);
      else if ('key' in owner) {
        this.named.add(owner.key.child(name));
        found.push({ key: owner.key.child(name) });
      }
    }
    return found;
  }

  private lookUp(owners: Shape[], names: Shape[][]): Shape[] {
    return names.reduce((shapes, name) => {
      const text = literalOf(name);
      return text === undefined ? this.escape(shapes.concat(name)) : this.member(shapes, text);
    }, owners);
  }

  private list(nodes: Node[], outer: Variables, own = new Map<string, Shape[]>()): void {
    const variables = [...outer, own];
    for (const node of nodes) {
      spend();
      if (node.type === 'action') {
        const shapes = this.pipeline(node.pipeline, variables);
        if (node.pipeline.variables.length === 0) this.escape(shapes);
      } else if ('body' in node) {
        const inner = [...variables, new Map<string, Shape[]>()];
        const shapes = this.pipeline(node.pipeline, inner);
        if (node.type === 'range') this.escape(shapes);
        this.list(node.body, inner, new Map(node.type === 'if' ? [] : [['.', node.type === 'with' ? shapes : []]]));
        this.list(node.otherwise, inner);
      }
    }
  }

  private pipeline({ commands, variables: names, assigns }: Pipeline, variables: Variables): Shape[] {
    const shapes =
      commands.reduce<Shape[] | undefined>((piped, one) => this.command(one, piped, variables), undefined) ?? [];
    for (const name of names) {
      const owner = assigns ? variables.findLast((scope) => scope.has(name)) : variables.at(-1);
      // A loop may carry the new value back to a line that was already looked at.
      if (assigns) this.escape(shapes.filter((shape) => !('context' in shape)));
      owner?.set(name, assigns ? unique([...(owner.get(name) ?? []), ...shapes, { entries: new Map() }]) : shapes);
    }
    return shapes;
  }

  private command([head, ...rest]: Command, piped: Shape[] | undefined, variables: Variables): Shape[] {
    const args = [...rest.map((operand) => this.operand(operand, variables)), ...(piped ? [piped] : [])];
    if (head.type === 'function') return this.call(head.name, args);
    this.escape(args.flat());
    return this.operand(head, variables);
  }

  private operand(operand: Operand, variables: Variables): Shape[] {
    if (operand.type === 'constant') {
      const { data } = operand.value;
      this.text(String(data));
      return [{ text: String(data) }];
    }
    if (operand.type === 'function') return this.call(operand.name, []);
    const start =
      operand.type === 'group'
        ? this.pipeline(operand.pipeline, variables)
        : (variables.findLast((scope) => scope.has(operand.name))?.get(operand.name) ?? []);
    return operand.fields.reduce((shapes, field) => this.member(shapes, field), start);
  }

  private call(name: string, args: Shape[][]): Shape[] {
    const [first = [], second = [], third = []] = args;
    const notText = (shapes: Shape[]): Shape[] => shapes.filter((shape) => !('text' in shape));
    if (TESTS.has(name)) return [];
    if (CHOICES.has(name)) return notText(args.flat());
    if (name === 'index' || name === 'get' || name === 'hasKey') {
      const found = this.lookUp(first, args.slice(1));
      return name === 'hasKey' ? [] : notText(found);
    }
    if (name === 'dig') return notText([...this.lookUp(args.at(-1) ?? [], args.slice(0, -2)), ...(args.at(-2) ?? [])]);
    if (name === 'dict') return [this.dict(args)];
    if (name === 'list') return [this.dict(args.flatMap((item, index) => [[{ text: String(index) }], item]))];
    if (name === 'include') return this.include(literalOf(first), second);
    const besidesContext = (shapes: Shape[]): Shape[] => this.escape(withoutContexts(shapes));
    if (name === 'tpl') return [...this.escape(first), ...besidesContext(second)];
    if (name === 'set') return [...besidesContext(third), ...first];
    if (RESHAPES.test(name)) return [...besidesContext(args.flat()), ...notText(args.flat())];
    return this.escape(args.flat());
  }

  private dict(args: Shape[][]): Shape {
    const entries = new Map<string, Shape[]>();
    for (let index = 0; index < args.length; index += 2) {
      const name = literalOf(args[index] ?? []);
      const value = args[index + 1] ?? [];
      if (name === undefined) this.escape(value);
      // `set` may replace an entry, so its text is no longer certain.
      else
        entries.set(
          name,
          value.filter((shape) => !('text' in shape)),
        );
    }
    return { entries };
  }

  private include(name: string | undefined, dot: Shape[]): Shape[] {
    // Every named template is also looked at with the top context, so only other arguments are lost here.
    if (name === undefined || this.active.includes(name)) return this.escape(withoutContexts(dot));
    const visit = `${name} ${this.signature(dot)}`;
    if (this.visited.has(visit)) return [];
    if (this.active.length > MAX_NESTING) throw new Exhausted('includes nest too deep');
    this.visited.add(visit);
    this.active.push(name);
    this.template(this.library.lookUp(name) ?? [], dot);
    this.active.pop();
    return [];
  }

  private signature(shapes: Shape[]): string {
    spend(shapes.length);
    const describe = (shape: Shape): string => {
      if ('entries' in shape) return `{${[...shape.entries].map(([name, own]) => `${name}:${this.signature(own)}`)}}`;
      if (!('key' in shape)) return JSON.stringify(shape);
      if (!this.numbers.has(shape.key)) this.numbers.set(shape.key, this.numbers.size);
      return String(this.numbers.get(shape.key));
    };
    return shapes.map(describe).join('|');
  }
}

function literalOf([shape, other]: Shape[]): string | undefined {
  return shape && !other && 'text' in shape ? shape.text : undefined;
}

/** The values keys among the shapes. A context can be left out, since its `.Values` is found by name anyway. */
function withoutContexts(shapes: Shape[]): Shape[] {
  spend(shapes.length);
  return shapes.flatMap((shape) => {
    if ('entries' in shape) return withoutContexts([...shape.entries.values()].flat());
    return 'key' in shape ? [shape] : [];
  });
}
