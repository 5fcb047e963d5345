// One run of a renderer, and how it may share a process with others.

import type { Blob } from '../tree/blob.ts';

export interface Program {
  name: string;
  /** Prints the version without touching the network. */
  versionArgs: string[];
}

export interface RenderJob {
  program: Program;
  args: string[];
  /** Everything that the program may read. It runs in a folder that holds nothing else. */
  files: ReadonlyMap<string, Blob>;
  /** Equal for the jobs that may share a process, if `batching` then says how. */
  batchKey?: string;
  batching?(): Batching<unknown> | undefined;
}

export type ProgramOutput = { output: Blob; error?: undefined } | { error: string };

export interface Joined {
  job: RenderJob;
  /** Each part's output, or undefined if they cannot be told apart. */
  split(output: string): string[] | undefined;
  /** Finds, in an error, the index of the part that caused it. */
  culprit: RegExp;
}

/** How a job can be run together with others, so that each gets the output that it would get alone. */
export interface Batching<Part> {
  part: Part;
  fits(a: Part, b: Part): boolean;
  join(parts: Part[]): Joined;
}
