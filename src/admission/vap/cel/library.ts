// The CEL environment of the API server: the standard functions, and those of Kubernetes' extensions that policies use.

import { isDeepStrictEqual } from 'node:util';
import { Environment } from '@marcbachmann/cel-js';
import { RE2JS } from 're2js';
import { remember } from '../../../base/collections.ts';
import { ONE, parseQuantity } from '../../../kube/quantity.ts';

/** An error that the server meets too. */
export class ServerError extends Error {}

class Quantity {
  constructor(readonly nanos: bigint) {}
}
class Sets {}
class Strings {}

type Ordered = bigint | number | string;

const patterns = new Map<string, RE2JS>();

/** Go's syntax, in linear time. */
function regex(source: string): RE2JS {
  return remember(patterns, source, () => RE2JS.compile(source));
}

function findAll(text: string, source: string, limit = -1n): string[] {
  const matcher = regex(source).matcher(text);
  const found: string[] = [];
  while (BigInt(found.length) !== limit && matcher.find()) found.push(matcher.group() ?? '');
  return found;
}

function replace(text: string, old: string, next: string, limit = -1n): string {
  let count = 0n;
  return text.replaceAll(old, () => (limit < 0n || count++ < limit ? next : old));
}

function format(text: string, values: unknown[]): string {
  const rest = [...values];
  const print = (value: unknown): string => {
    if (Array.isArray(value)) return `[${value.map(print).join(', ')}]`;
    if (typeof value === 'object' || value === undefined) throw new Error('format() of such a value is not supported');
    return `${value}`;
  };
  return text.replace(/%(.)/g, (clause, verb: string) => {
    if (!'%sd'.includes(verb)) throw new Error(`format() with ${clause} is not supported`);
    return verb === '%' ? verb : print(rest.shift());
  });
}

function quantity(text: string): Quantity {
  const nanos = parseQuantity(text);
  if (nanos === undefined)
    throw new ServerError(
      "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'",
    );
  return new Quantity(nanos);
}

function asInteger({ nanos }: Quantity): bigint {
  if (nanos % ONE !== 0n) throw new ServerError('cannot convert value to integer');
  return nanos / ONE;
}

function sorted(list: Ordered[]): Ordered[] {
  return list.toSorted((a, b) => (a < b ? -1 : a > b ? 1 : 0));
}

function extreme(name: 'min' | 'max', list: Ordered[]): Ordered {
  const found = sorted(list).at(name === 'min' ? 0 : -1);
  if (found === undefined) throw new ServerError(`${name} called on empty list`);
  return found;
}

const sign = (value: bigint): bigint => (value < 0n ? -1n : value > 0n ? 1n : 0n);
const indexIn = (list: unknown[], item: unknown): number => list.findIndex((one) => isDeepStrictEqual(one, item));
const holdsAll = (list: unknown[], items: unknown[]): boolean => items.every((item) => indexIn(list, item) >= 0);

/** The library's own `matches` takes JavaScript's syntax, so calls of it are renamed. */
export const MATCHES = 'matchesRe2';

const FUNCTIONS: Record<string, (...values: never[]) => unknown> = {
  [`string.${MATCHES}(string): bool`]: (text: string, source: string) => regex(source).matcher(text).find(),
  [`${MATCHES}(string, string): bool`]: (text: string, source: string) => regex(source).matcher(text).find(),
  'string.find(string): string': (text: string, source: string) => findAll(text, source, 1n)[0] ?? '',
  'string.findAll(string): list<string>': findAll,
  'string.findAll(string, int): list<string>': findAll,
  'string.replace(string, string): string': replace,
  'string.replace(string, string, int): string': replace,
  'string.charAt(int): string': (text: string, index: bigint) => [...text, ''][Number(index)],
  'string.format(list): string': format,
  'Strings.quote(string): string': (_: Strings, text: string) => JSON.stringify(text),
  'list.isSorted(): bool': (list: Ordered[]) => isDeepStrictEqual([...list], sorted(list)),
  'list.sort(): list': sorted,
  'list.min(): dyn': (list: Ordered[]) => extreme('min', list),
  'list.max(): dyn': (list: Ordered[]) => extreme('max', list),
  'list.sum(): dyn': (list: bigint[]) => (list.length > 0 ? list.reduce((sum, one) => sum + one) : 0n),
  'list.indexOf(dyn): int': (list: unknown[], item: unknown) => BigInt(indexIn(list, item)),
  'list.lastIndexOf(dyn): int': (list: unknown[], item: unknown) =>
    BigInt(list.findLastIndex((one) => isDeepStrictEqual(one, item))),
  'list.flatten(): list': (list: unknown[]) => list.flat(),
  'list.distinct(): list': (list: unknown[]) => list.filter((item, index) => indexIn(list, item) === index),
  'Sets.contains(list, list): bool': (_: Sets, a: unknown[], b: unknown[]) => holdsAll(a, b),
  'Sets.equivalent(list, list): bool': (_: Sets, a: unknown[], b: unknown[]) => holdsAll(a, b) && holdsAll(b, a),
  'Sets.intersects(list, list): bool': (_: Sets, a: unknown[], b: unknown[]) => a.some((one) => holdsAll(b, [one])),
  'quantity(string): Quantity': quantity,
  'isQuantity(string): bool': (text: string) => parseQuantity(text) !== undefined,
  'Quantity.sign(): int': ({ nanos }: Quantity) => sign(nanos),
  'Quantity.isInteger(): bool': ({ nanos }: Quantity) => nanos % ONE === 0n,
  'Quantity.asInteger(): int': asInteger,
  'Quantity.asApproximateFloat(): double': ({ nanos }: Quantity) => Number(nanos) / Number(ONE),
  'Quantity.compareTo(Quantity): int': (a: Quantity, b: Quantity) => sign(a.nanos - b.nanos),
  'Quantity.isLessThan(Quantity): bool': (a: Quantity, b: Quantity) => a.nanos < b.nanos,
  'Quantity.isGreaterThan(Quantity): bool': (a: Quantity, b: Quantity) => a.nanos > b.nanos,
  'Quantity.add(Quantity): Quantity': (a: Quantity, b: Quantity) => new Quantity(a.nanos + b.nanos),
  'Quantity.add(int): Quantity': (a: Quantity, b: bigint) => new Quantity(a.nanos + b * ONE),
  'Quantity.sub(Quantity): Quantity': (a: Quantity, b: Quantity) => new Quantity(a.nanos - b.nanos),
  'Quantity.sub(int): Quantity': (a: Quantity, b: bigint) => new Quantity(a.nanos - b * ONE),
};

export function createEnvironment(): Environment {
  const environment = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerType('Quantity', Quantity)
    .registerType('Sets', Sets)
    .registerType('Strings', Strings)
    .registerConstant('sets', 'Sets', new Sets())
    .registerConstant('strings', 'Strings', new Strings())
    .registerOperator('Quantity == Quantity', (a: Quantity, b: Quantity) => a.nanos === b.nanos);
  for (const name of ['object', 'oldObject', 'params', 'request', 'namespaceObject', 'variables', 'authorizer'])
    environment.registerVariable(name, 'dyn');
  for (const [signature, handler] of Object.entries(FUNCTIONS))
    environment.registerFunction(signature, handler as (...values: unknown[]) => unknown);
  return environment;
}
