// Resolves scalars by Go's rules.

import type { Scalar } from '../base/json.ts';

/** kubectl and Helm read YAML 1.1; kustomize reads booleans and merge keys as YAML 1.2 does. */
export type Dialect = 'kubectl' | 'kustomize';

const WORDS = new Map<string, Scalar>([
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...['true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['false', 'False', 'FALSE'].map((word) => [word, false] as const),
]);
const OLD_BOOLEANS = new Map<string, boolean>([
  ...['y', 'Y', 'yes', 'Yes', 'YES', 'on', 'On', 'ON'].map((word) => [word, true] as const),
  ...['n', 'N', 'no', 'No', 'NO', 'off', 'Off', 'OFF'].map((word) => [word, false] as const),
]);
const DECIMAL = /^(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const PREFIXED = /^0(?:x[\da-f]+|o[0-7]+|b[01]+)$/i;

function readNumber(text: string): number | undefined {
  const digits = text.replaceAll('_', '').replace(/^[-+]/, '');
  let size: number;
  if (/^0[0-7]+$/.test(digits)) size = Number.parseInt(digits, 8);
  else if (PREFIXED.test(digits) || DECIMAL.test(digits)) size = Number(digits);
  else return undefined;
  if (!Number.isFinite(size)) return undefined;
  return text.startsWith('-') && size !== 0 ? -size : size;
}

/** The value of an unquoted scalar. */
export function resolvePlain(text: string, dialect: Dialect): Scalar {
  if (text.length <= 5) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
    const old = dialect === 'kubectl' ? OLD_BOOLEANS.get(text) : undefined;
    if (old !== undefined) return old;
  }
  const first = text.charCodeAt(0);
  // Signs, the dot and the digits lie between "+" and "9".
  return first >= 0x2b && first <= 0x39 ? (readNumber(text) ?? text) : text;
}

/** The value of a scalar with an explicit tag. Unknown tags leave the text as it is. */
export function resolveTagged(text: string, tag: string): Scalar {
  const name = /^!(?:!|<tag:yaml\.org,2002:)(\w+)/.exec(tag)?.[1];
  if (name === 'binary') return Buffer.from(text, 'base64').toString();
  return name === 'bool' || name === 'int' || name === 'float' || name === 'null'
    ? resolvePlain(text, 'kubectl')
    : text;
}
