// Runs Go templates whose output decides a verdict. What cannot be worked out is an error or an unknown value, never a gap.

import { isDecisiveKey } from '../../../admission/engines.ts';
import { InputError } from '../../../base/errors.ts';
import type { Functions } from '../../../gotemplate/functions/call.ts';
import { Interpreter } from '../../../gotemplate/interpreter.ts';
import { textOf } from '../../../gotemplate/print.ts';
import type { Branch, Node } from '../../../gotemplate/syntax.ts';
import { type Guard, Key, type Tag, UNWRITTEN } from '../../../gotemplate/tag.ts';
import { causesOf, computed, Dict, NIL, OPAQUE, type Value } from '../../../gotemplate/value.ts';
import { isGuessable, UNDECIDED, UNKNOWN } from '../unknown-values.ts';

/** How one deployer's templates differ from Helm's. */
export interface Dialect {
  functions?: Functions;
  /** Those of Helm's functions that it lacks. */
  lacks: readonly string[];
  /** Under `missingkey=error`: throws, or gives what stands for the key. */
  missingKey?(name: string, owner: Value): Value;
}

/** A cause of text that a condition on an unknown value let through. */
export const UNDECIDED_KEY = new Key();
/** A cause of text that rests on a guess, such as that a variable of the environment is not set. */
export const GUESSED_KEY = new Key();

const UNSTEADY =
  /^(?:rand[A-Z]\w*|uuidv4|now|ago|date\w*|date_\w+|unixEpoch|gen[A-Z]\w*|bcrypt|htpasswd|derivePassword|encryptAES|shuffle)$/;
/** These only move values about, so an unknown one stays where it is. */
const MOVES =
  /^(?:dict|list|tuple|set|unset|append|prepend|concat|merge|mergeOverwrite|deepCopy|include|tpl|index|get|getOrNil|sprigGet|and|or)$/;

export function unknownValue(marker = UNKNOWN): Value {
  return { data: marker, tag: UNWRITTEN };
}

function isUnknownText({ data }: Value): boolean {
  return typeof data === 'string' && data.includes(UNKNOWN);
}

function isOpen({ data }: Value): boolean {
  return data instanceof Dict && data.entries.has(UNKNOWN);
}

function namesSecurity(nodes: Node[]): boolean {
  return nodes.some((node) =>
    node.type === 'text'
      ? node.pieces.some(({ text }) =>
          text.match(/[\w./-]+(?=:)/g)?.some((key) => isDecisiveKey(key) && !isGuessable(key)),
        )
      : 'body' in node && namesSecurity([...node.body, ...node.otherwise]),
  );
}

export class DecidingInterpreter extends Interpreter {
  protected override readonly absentText = '<no value>';
  /** The first condition that could go either way. */
  undecided: Tag | undefined;
  /** The action that failed. */
  failedAt: Tag | undefined;
  private failure: InputError | undefined;

  constructor(
    private readonly dialect: Dialect,
    lookUp: (name: string) => Node[] | undefined,
  ) {
    super(lookUp);
  }

  override member(owner: Value, name: string | number): Value {
    if (isUnknownText(owner)) return owner;
    const isListed = owner.data instanceof Dict && owner.data.entries.has(`${name}`);
    return isOpen(owner) && !isListed ? unknownValue() : super.member(owner, name);
  }

  protected override field(owner: Value, name: string): Value {
    const isThere =
      isUnknownText(owner) || isOpen(owner) || (owner.data instanceof Dict && owner.data.entries.has(name));
    return (
      this.keepingFailure(() => (isThere ? undefined : this.dialect.missingKey?.(name, owner))) ??
      this.member(owner, name)
    );
  }

  protected override branching(node: Branch, condition: Value): void {
    const isGuess = causesOf(condition).includes(GUESSED_KEY) && namesSecurity([node]);
    if (!isUnknownText(condition) && !(node.type === 'range' && isOpen(condition)) && !isGuess) return;
    this.undecided ??= node.pipeline.tag;
    condition.causes = [UNDECIDED_KEY];
  }

  /** `include` and `tpl` swallow what goes wrong within them. */
  private keepingFailure<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof InputError) this.failure ??= error;
      throw error;
    }
  }

  private evaluate(name: string, args: Value[], tag: Tag, guard: Guard | undefined): Value {
    const { functions = {}, lacks } = this.dialect;
    const [first = NIL, second = NIL] = args;
    if (lacks.includes(name)) throw new InputError(`the template function ${name} does not exist here`);
    if (name === 'fail' || (name === 'required' && (second.data ?? '') === ''))
      throw new InputError(`the template fails: ${textOf(first)}`, undefined, 'missing-value');
    if (UNSTEADY.test(name)) return unknownValue();
    const result = Object.hasOwn(functions, name)
      ? functions[name]?.(args, { tag, guard, runtime: this })
      : super.call(name, args, tag, guard);
    if (result && result.data !== OPAQUE) return result;
    if (!this.failure && args.some(isUnknownText)) return unknownValue();
    throw this.failure ?? new InputError(`the template function ${name} cannot be evaluated`, undefined, 'unsupported');
  }

  protected override call(name: string, args: Value[], tag: Tag, guard: Guard | undefined): Value {
    const outer = this.failedAt;
    this.failedAt = tag;
    const result = this.keepingFailure(() => this.evaluate(name, args, tag, guard));
    this.failedAt = outer;
    const unknown = args.filter((arg) => isUnknownText(arg) || (isOpen(arg) && name !== 'default'));
    if (unknown.length === 0 || MOVES.test(name) || isUnknownText(result)) return result;
    return computed(unknown.some(({ data }) => `${String(data)}`.includes(UNDECIDED)) ? UNDECIDED : UNKNOWN, args, tag);
  }
}
