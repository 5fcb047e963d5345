// Parses a command's flags, and describes them.

import { parseArgs } from 'node:util';
import { UsageError } from '../base/errors.ts';
import { nearest } from '../base/words.ts';

export interface Flag {
  /** What follows the flag in the help; absent for a switch. */
  value?: string;
  help: string;
}

export type Flags = Record<string, Flag>;

/** What was typed after the command. */
export class Arguments {
  private constructor(
    readonly positionals: string[],
    private readonly given: Map<string, string[]>,
  ) {}

  static parse(args: string[], flags: Flags): Arguments {
    const options = Object.fromEntries(
      Object.entries(flags).map(([name, { value }]) => [name, { type: value ? 'string' : 'boolean' } as const]),
    );
    const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true, allowPositionals: true });
    const given = new Map<string, string[]>();
    for (const token of tokens) {
      if (token.kind !== 'option') continue;
      const { name, rawName, value, inlineValue } = token;
      const flag = Object.hasOwn(flags, name) ? flags[name] : undefined;
      const guess = flag ? undefined : nearest(name, Object.keys(flags), 3);
      if (!flag)
        throw new UsageError(
          `unknown flag ${rawName}; ${guess && name.length > 1 ? `did you mean --${guess}?` : 'see --help'}`,
        );
      if (flag.value && (!value || (!inlineValue && value.startsWith('--'))))
        throw new UsageError(`${rawName} needs a value: ${flag.value}`);
      if (!flag.value && value !== undefined) throw new UsageError(`${rawName} takes no value`);
      given.set(name, [...(given.get(name) ?? []), value ?? '']);
    }
    return new Arguments(positionals, given);
  }

  has(name: string): boolean {
    return this.given.has(name);
  }

  one(name: string): string | undefined {
    return this.given.get(name)?.at(-1);
  }

  all(name: string): string[] | undefined {
    return this.given.get(name);
  }
}

export function describeFlags(flags: Flags): string[] {
  const entries = Object.entries(flags).map(
    ([name, { value, help }]) => [`  --${name}${value ? ` ${value}` : ''}`, help] as const,
  );
  const width = Math.max(...entries.map(([usage]) => usage.length)) + 2;
  return entries.map(([usage, help]) => usage.padEnd(width) + help.replaceAll('\n', `\n${' '.repeat(width)}`));
}

export function refusePaths({ positionals: [first] }: Arguments): void {
  if (first !== undefined) throw new UsageError(`unexpected argument "${first}"`);
}
