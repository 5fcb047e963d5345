// What a subcommand is.

import type { Arguments, Flags } from './flags.ts';

export interface Command {
  /** What follows the command's name. */
  usage: string;
  summary: string;
  /** Shown under the flags in its own help. */
  more?: string;
  flags: Flags;
  /** Returns the exit status. */
  run(args: Arguments): Promise<number>;
}
