// Resource quantities, exactly. They are whole numbers of nano-units, the finest that the API keeps.

import type { Json } from '../base/json.ts';

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

export const ONE = 10n ** 9n;
export const MILLI = 10n ** 6n;

/** An amount, with the notation that the server prints it in. */
export interface Quantity {
  readonly nanos: bigint;
  readonly format: 'decimal' | 'binary' | 'exponent';
}

export const ZERO: Quantity = { nanos: 0n, format: 'decimal' };

/** Undefined for what is no quantity. Anything finer than a nano-unit is rounded up, as the API does. */
export function parseQuantity(value: Json | undefined): bigint | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const [, sign, whole = '', fraction = '', suffix = '', written = '0'] = QUANTITY.exec(`${value}`.trim()) ?? [];
  if (whole + fraction === '') return undefined;
  const binary = suffix.endsWith('i') ? 1024n ** BigInt('KMGTPE'.indexOf(suffix.charAt(0)) + 1) : 1n;
  const exponent = 9 + (DECIMAL_EXPONENTS[suffix] ?? Number(written)) - fraction.length;
  const digits = BigInt(whole + fraction) * binary;
  const scale = 10n ** BigInt(Math.abs(exponent));
  const size = exponent >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === '-' ? -size : size;
}

export function roundedUp(nanos: bigint, step: bigint): bigint {
  return nanos < 0n ? -roundedUp(-nanos, step) : ((nanos + step - 1n) / step) * step;
}

function fitsBinary(nanos: bigint): boolean {
  return nanos % ONE === 0n && (nanos >= 1024n * ONE || nanos <= -1024n * ONE);
}

/** An entry of a resource list, as the API stores it: rounded up to thousandths. */
export function readQuantity(value: Json | undefined): Quantity | undefined {
  const exact = parseQuantity(value);
  if (exact === undefined) return undefined;
  const nanos = roundedUp(exact, MILLI);
  const text = `${value}`.trim();
  const isBinary = text.endsWith('i') && fitsBinary(nanos);
  return { nanos, format: isBinary ? 'binary' : /[eE][+-]?\d+$/.test(text) ? 'exponent' : 'decimal' };
}

/** The server's own spelling, such as `1500m` for 1.5 and `1Gi` for 1024Mi. */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return '0';
  const isBinary = format === 'binary' && fitsBinary(nanos);
  const [base, suffixes] = isBinary ? [1024n, BINARY_SUFFIXES] : [1000n, DECIMAL_SUFFIXES];
  let digits = isBinary ? nanos / ONE : nanos;
  let step = 0;
  for (; digits % base === 0n && step < suffixes.length - 1; step++) digits /= base;
  return `${digits}${format === 'exponent' && suffixes[step] ? `e${3 * step - 9}` : suffixes[step]}`;
}

/** A sum keeps the notation of its first part that is not zero. */
export function plus(a: Quantity, b: Quantity): Quantity {
  return { nanos: a.nanos + b.nanos, format: a.nanos === 0n ? b.format : a.format };
}

export function times({ nanos, format }: Quantity, count: number): Quantity {
  return { nanos: nanos * BigInt(count), format };
}
