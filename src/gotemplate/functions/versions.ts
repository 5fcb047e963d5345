import type SemVer from 'semver/classes/semver.js';
import coerce from 'semver/functions/coerce.js';
import satisfies from 'semver/functions/satisfies.js';
import { spend } from '../budget.ts';
import { textOf } from '../print.ts';
import { computed, Dict, NIL, type Value } from '../value.ts';
import { type Functions, onText } from './call.ts';

const MOST_LENGTH = 256;

function versionOf(text: string): SemVer {
  spend(50);
  const version = text.length <= MOST_LENGTH && coerce(text, { includePrerelease: true, loose: true });
  if (!version) throw new Error(`${text} is no version`);
  return version;
}

/** Helm's constraints differ from npm's: commas, `!=`, and `-0` after a short version to let prereleases in. */
function allows(constraint: string, version: SemVer): boolean {
  if (constraint.length > MOST_LENGTH) throw new Error('the constraint is too long');
  return constraint.split('||').some((alternative) => {
    const options = { loose: true, includePrerelease: /\d-\w/.test(alternative) };
    const excluded = [...alternative.matchAll(/!=\s*([^\s,]+)/g)].map(([, text = '']) => text);
    const range = alternative
      .replace(/!=\s*[^\s,]+|,/g, ' ')
      .replace(/(?<![.\d])(\d+)(\.\d+)?-(?=\w)/g, (_, major: string, minor = '.0') => `${major}${minor}.0-`);
    return satisfies(version, range, options) && !excluded.some((text) => satisfies(version, text, options));
  });
}

/** As helm decides whether a chart under `charts/` is the one that a dependency asks for. */
export function isInRange(version: string, constraint: string): boolean {
  const parsed = coerce(version.slice(0, MOST_LENGTH), { includePrerelease: true, loose: true });
  return parsed !== null && constraint.length <= MOST_LENGTH && allows(constraint, parsed);
}

export const VERSIONS: Functions = {
  semverCompare: onText((constraint = '', version = '') => allows(constraint, versionOf(version))),
  semver: ([text = NIL], { tag }) => {
    const version = versionOf(textOf(text));
    const part = (data: string | number): Value => computed(data, [text], tag);
    const { major: Major, minor: Minor, patch: Patch } = version;
    const fields = { Major, Minor, Patch, Prerelease: version.prerelease.join('.'), Original: textOf(text) };
    const methods = new Map<string, (args: Value[]) => Value>([
      ['String', () => part(version.version)],
      ['Compare', ([other = NIL]) => part(version.compare(versionOf(textOf(other))))],
    ]);
    return { data: Dict.of(Object.entries(fields).map(([name, data]) => [name, part(data)])), tag, methods };
  },
};
