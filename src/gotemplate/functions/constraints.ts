// Decides whether a version is in a range, in the syntax of Masterminds/semver, which Helm, Flux and Argo CD all use.

import compare from 'semver/functions/compare.js';

export interface Version {
  numbers: number[];
  prerelease: string;
  metadata: string;
}

interface Term {
  operator: string;
  version: Version;
  /** How many numbers are written before the first wildcard, or the end. */
  given: number;
}

const MAX_LENGTH = 256;
const SUFFIXES = String.raw`(?:-([a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)*))?(?:\+([a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)*))?`;
const VERSION = new RegExp(String.raw`^v?(\d+(?:\.\d+){0,2})${SUFFIXES}$`);
const TERM = new RegExp(String.raw`^(!=|>=|=>|<=|=<|~>|[=><~^]?)v?((?:\d+|[xX*])(?:\.(?:\d+|[xX*])){0,2})${SUFFIXES}$`);

function padded(numbers: string[]): number[] {
  return [0, 1, 2].map((index) => Number(numbers[index] ?? 0));
}

export function parseVersion(text: string): Version | undefined {
  const [, numbers, prerelease = '', metadata = ''] = (text.length <= MAX_LENGTH && VERSION.exec(text)) || [];
  return numbers === undefined ? undefined : { numbers: padded(numbers.split('.')), prerelease, metadata };
}

function compareNumbers(a: Version, b: Version, count: number): number {
  const index = a.numbers.slice(0, count).findIndex((number, position) => number !== b.numbers[position]);
  return index < 0 ? 0 : Math.sign((a.numbers[index] ?? 0) - (b.numbers[index] ?? 0));
}

export function compareVersions(a: Version, b: Version): number {
  const order = compareNumbers(a, b, 3);
  if (order !== 0 || a.prerelease === b.prerelease) return order;
  return a.prerelease && b.prerelease
    ? compare(`0.0.0-${a.prerelease}`, `0.0.0-${b.prerelease}`, true)
    : a.prerelease
      ? -1
      : 1;
}

function parseTerm(text: string): Term | undefined {
  const [, operator = '', written, prerelease = ''] = TERM.exec(text) ?? [];
  if (written === undefined) return undefined;
  const numbers = written
    .replace(/\.?[xX*].*/, '')
    .split('.')
    .filter(Boolean);
  return { operator, version: { numbers: padded(numbers), prerelease, metadata: '' }, given: numbers.length };
}

/** Alternatives, each a list of terms that must all hold. */
function parseRange(text: string): Term[][] | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const alternatives = text
    .replace(/([^\s,|]+)\s+-\s+([^\s,|]+)/g, '>=$1,<=$2')
    .replace(/(?<=[=><~^])\s+/g, '')
    .split('||')
    .map((alternative) =>
      alternative
        .trim()
        .split(/\s*,\s*|\s+/)
        .map(parseTerm),
    );
  return alternatives.every((terms) => terms.every((term) => term !== undefined)) ? alternatives : undefined;
}

function holds({ operator, version: bound, given }: Term, version: Version): boolean {
  const order = compareVersions(version, bound);
  const shares = (count: number): boolean => compareNumbers(version, bound, count) === 0;
  const isShort = given === 1 || given === 2;
  const isAny = !isShort && bound.numbers.every((number) => number === 0);
  const isNear = order >= 0 && (isAny || shares(given === 1 ? 1 : 2));
  switch (operator) {
    case '!=':
      return isShort ? !shares(given) || (given === 2 && version.prerelease !== bound.prerelease) : order !== 0;
    case '>':
      return (isShort ? compareNumbers(version, bound, given) : order) > 0;
    case '<':
      return order < 0;
    case '>=':
    case '=>':
      return order >= 0;
    case '<=':
    case '=<':
      return (given < 3 ? compareNumbers(version, bound, given || 2) : order) <= 0;
    case '~':
    case '~>':
      return isNear;
    case '^':
      return order >= 0 && shares(Math.min(bound.numbers.findIndex(Boolean) + 1 || 3, given || 3));
    default:
      return given < 3 ? isNear : order === 0;
  }
}

/** Undefined for text that is no range. A prerelease passes only an alternative that names one. */
export function allows(range: string, version: Version): boolean | undefined {
  return parseRange(range)?.some(
    (terms) =>
      (!version.prerelease || terms.some((term) => term.version.prerelease)) &&
      terms.every((term) => holds(term, version)),
  );
}

/** Text that picks among versions, as against one version or a branch's name. */
export function isRange(text: string): boolean {
  return parseVersion(text) === undefined && parseRange(text) !== undefined;
}

/** Of the tags that are versions in the range. `spelled` undoes a registry's spelling of one. */
export function newestIn(
  range: string,
  tags: readonly string[],
  spelled = (tag: string): string => tag,
): string | undefined {
  const versions = tags.flatMap((tag) => {
    const version = parseVersion(spelled(tag));
    return version && allows(range, version) ? [{ tag, version }] : [];
  });
  return versions.sort((a, b) => compareVersions(b.version, a.version))[0]?.tag;
}
