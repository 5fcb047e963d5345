// Evaluates one expression of a policy, and notes which fields it read.

import { EvaluationError } from '@marcbachmann/cel-js';
import { remember } from '../../../base/collections.ts';
import { messageOf } from '../../../base/errors.ts';
import { type Json, type JsonObject, type Path, stringAt } from '../../../base/json.ts';
import { isStandIn, STAND_IN_VALUE } from '../../policy-engines/context.ts';
import { compile, usesAuthorizer } from './compile.ts';
import { ServerError } from './library.ts';

export interface Inputs {
  /** `object`, `params`, `request` and so on. */
  values: JsonObject;
  /** The policy's `variables`. */
  variables: readonly Json[];
  /** Why the field at this path, which starts with a name of `values`, cannot be known. */
  whyUnknown(path: Path): string | undefined;
}

export type Outcome = (
  | { type: 'value'; value: unknown }
  /** The server fails too. */
  | { type: 'error'; message: string }
  /** The reason completes "not evaluated: ". */
  | { type: 'unknown'; reason: string }
) & {
  /** The fields of `object`, present or not, in the order of reading. */
  reads: Path[];
  /** It read a stand-in. */
  readsStandIn: boolean;
};

/** The library's errors that the language prescribes. Any other may be a gap in the library. */
const SERVER_CODES = new Set([
  ...['no_such_key', 'index_out_of_range', 'division_by_zero', 'modulo_by_zero', 'numeric_overflow'],
  ...['optional_value_missing', 'int_conversion_error', 'double_conversion_error', 'bool_conversion_error'],
]);

function summaryOf(error: unknown): string {
  return (messageOf(error).split('\n')[0] ?? '').replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());
}

/** Such as a port's name compared with a number. */
function isUnordered(error: unknown): boolean {
  return error instanceof EvaluationError && error.code === 'no_such_overload' && /^[<>]/.test(error.node?.op ?? '');
}

function isServerError(error: unknown): boolean {
  return (
    error instanceof ServerError ||
    isUnordered(error) ||
    (error instanceof EvaluationError && SERVER_CODES.has(error.code))
  );
}

/** What is unknown is thrown. CEL's `&&`, `||`, `all` and `exists` absorb an error that cannot change their result. */
class Evaluation {
  readonly reads: Path[] = [];
  readsStandIn = false;
  unknown: string | undefined;
  private readonly scope: Record<string, unknown> = {};

  constructor(private readonly inputs: Inputs) {
    const variables = {};
    const known = new Map<Json, unknown>();
    for (const one of inputs.variables) {
      const get = (): unknown => remember(known, one, () => this.run(stringAt(one, 'expression') ?? ''));
      Object.defineProperty(variables, stringAt(one, 'name') ?? '', { get, configurable: true });
    }
    for (const [name, value] of Object.entries(inputs.values)) this.scope[name] = this.watched(value, [name]);
    this.scope.variables = variables;
  }

  run(source: string): unknown {
    this.readsStandIn ||= isStandIn(source);
    try {
      return compile(source)(this.scope);
    } catch (error) {
      if (!isServerError(error))
        this.unknown ??= usesAuthorizer(source)
          ? 'it asks the authorizer, which only the cluster can answer'
          : `podgate cannot evaluate its expression (${summaryOf(error)})`;
      throw error;
    }
  }

  private note(path: Path): void {
    if (path[0] === 'object') this.reads.push(path.slice(1));
    const about = this.inputs.whyUnknown(path);
    if (about === undefined) return;
    this.unknown ??= `it depends on ${about}`;
    throw new Error(about);
  }

  private watched(value: Json | undefined, path: Path): unknown {
    if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
    if (typeof value !== 'object' || value === null) return value;
    const isList = Array.isArray(value);
    // To learn a map's type, the library lists its keys and takes the first value. That is no read by the policy.
    let isListing = false;
    return new Proxy(isList ? [...value] : { ...value }, {
      ownKeys: (target) => {
        isListing = !isList;
        this.note([...path, '*']);
        return Reflect.ownKeys(target);
      },
      getOwnPropertyDescriptor: (target, key) => {
        if (typeof key === 'string' && !isList && !Object.hasOwn(target, key)) this.note([...path, key]);
        return Reflect.getOwnPropertyDescriptor(target, key);
      },
      get: (target, key) => {
        const inner: Json | undefined = Reflect.get(target, key);
        if (typeof key === 'symbol' || typeof inner === 'function' || (isList && key === 'length')) return inner;
        const own = [...path, isList ? Number(key) : key];
        const isTyping = isListing && key === Object.keys(target)[0];
        isListing = false;
        if (!isTyping) this.note(own);
        this.readsStandIn ||= !isTyping && typeof inner === 'string' && isStandIn(inner);
        return this.watched(inner, own);
      },
    });
  }
}

export function evaluate(source: string, inputs: Inputs): Outcome {
  const evaluation = new Evaluation(inputs);
  const trace = (): Pick<Outcome, 'reads' | 'readsStandIn'> => ({
    reads: evaluation.reads.filter((path) => path.at(-1) !== '*'),
    readsStandIn: evaluation.readsStandIn,
  });
  try {
    return { type: 'value', value: evaluation.run(source), ...trace() };
  } catch (error) {
    const reason = evaluation.unknown ?? (evaluation.readsStandIn ? `it depends on ${STAND_IN_VALUE}` : undefined);
    const message = isUnordered(error) ? 'no such overload' : summaryOf(error);
    return reason ? { type: 'unknown', reason, ...trace() } : { type: 'error', message, ...trace() };
  }
}

export function holds(outcome: Outcome): boolean {
  return outcome.type === 'value' && outcome.value === true;
}
