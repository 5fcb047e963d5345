// The images that a Makefile's recipes build.

import { type Build, UNKNOWN } from '../build.ts';
import { scriptBuilds } from './script.ts';

const ASSIGNMENT = /^ *(?:(?:export|override) +)?(\w+)[ \t]*([?+:!]{0,2})=([^#\n]*)/gm;
const INNERMAX_REFERENCE = /\$(?:\(([^(){}$]*)\)|\{([^(){}$]*)\})/g;
const MAX_DEPTH = 8;
const MAX_LENGTH = 2000;

/** What the caller of `make` says of its variables. */
interface Invocation {
  /** On the command line, which overrides the file. */
  given?: Record<string, string>;
  /** In the environment, which overrides `?=`. */
  variable?(name: string): string | undefined;
}

function variablesOf(text: string, { given = {}, variable }: Invocation): Map<string, string> {
  const variables = new Map([
    ['CURDIR', '.'],
    ['PWD', '.'],
  ]);
  for (const [, name = '', operator, written = ''] of text.matchAll(ASSIGNMENT)) {
    const value = written.trim();
    const old = variables.get(name);
    if (operator === '?') variables.set(name, old ?? variable?.(name) ?? value);
    else variables.set(name, operator === '!' ? UNKNOWN : operator === '+' && old ? `${old} ${value}` : value);
  }
  return new Map([...variables, ...Object.entries(given)]);
}

/** A function's result is unknown. A variable that nothing sets is empty if it stands alone, as one for extra flags does. */
function expanded(line: string, variables: ReadonlyMap<string, string>): string {
  let text = line;
  for (let depth = 0; depth < MAX_DEPTH && text.includes('$'); depth++) {
    const current = text.slice(0, MAX_LENGTH);
    text = current.replace(INNERMAX_REFERENCE, (whole, round: string | undefined, curly: string, index: number) => {
      const name = round ?? curly;
      const isFlags = /(?:ARGS|FLAGS|OPTS|OPTIONS)$/.test(name) && current[index + whole.length] === ' ';
      return variables.get(name)?.slice(0, MAX_LENGTH) ?? (isFlags ? '' : UNKNOWN);
    });
  }
  return text.replace(/\$+[\w*@<]*/g, UNKNOWN);
}

export function makefileBuilds(written: string, folder: string, invocation: Invocation = {}): Build[] {
  const text = written.replace(/\\\r?\n\s*/g, ' ');
  const variables = variablesOf(text, invocation);
  // Each line of a recipe has a shell of its own.
  return text
    .split('\n')
    .filter((line) => /^\t(?!\s*[@-]?#)/.test(line) && /build|bud/i.test(line))
    .flatMap((line) => scriptBuilds(expanded(line, variables), folder, (command) => command));
}
