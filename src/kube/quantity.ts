// Resource quantities, exactly. They are whole numbers of nano-units, the finest that the API keeps.

import type { Json } from '../base/json.ts';

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

export const ONE = 10n ** 9n;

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
