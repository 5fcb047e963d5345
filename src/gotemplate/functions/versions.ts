// Sprig's functions on versions.

import { spend } from '../budget.ts';
import { textOf } from '../print.ts';
import { computed, Dict, NIL, type Value } from '../value.ts';
import { type Functions, onText } from './call.ts';
import { allows, compareVersions, parseVersion, type Version } from './constraints.ts';

function versionOf(text: string): Version {
  spend(50);
  const version = parseVersion(text);
  if (!version) throw new Error(`${text} is no version`);
  return version;
}

/** As helm decides whether a chart under `charts/` is the one that a dependency asks for. */
export function isInRange(version: string, constraint: string): boolean {
  const parsed = parseVersion(version);
  return parsed !== undefined && allows(constraint, parsed) === true;
}

export const VERSIONS: Functions = {
  semverCompare: onText((constraint = '', version = '') => {
    const answer = allows(constraint, versionOf(version));
    if (answer === undefined) throw new Error(`${constraint} is no range`);
    return answer;
  }),
  semver: ([text = NIL], { tag }) => {
    const version = versionOf(textOf(text));
    const part = (data: string | number): Value => computed(data, [text], tag);
    const { numbers, prerelease: Prerelease, metadata: Metadata } = version;
    const [Major = 0, Minor = 0, Patch = 0] = numbers;
    const fields = { Major, Minor, Patch, Prerelease, Metadata, Original: textOf(text) };
    const methods = new Map<string, (args: Value[]) => Value>([
      ['String', () => part(numbers.join('.') + (Prerelease && `-${Prerelease}`) + (Metadata && `+${Metadata}`))],
      ['Compare', ([other = NIL]) => part(compareVersions(version, versionOf(textOf(other))))],
    ]);
    return { data: Dict.of(Object.entries(fields).map(([name, data]) => [name, part(data)])), tag, methods };
  },
};
