// Runs a model once for each combination of values that its unknown settings could have.

import { remember, uniqueBy } from '../../base/collections.ts';

/** A setting that the scan does not settle. */
export interface Unknown {
  /** Its key under `addons` in the configuration. */
  key?: string;
  /** Completes "it depends on". */
  about: string;
  /** How many values it could have. The first is the likeliest. */
  count: number;
  /** Any of them may be reported. Otherwise the others only show that a refusal is not certain. */
  isOpen: boolean;
}

export interface Choice {
  unknown: Unknown;
  index: number;
}

export type Choose = (unknown: Unknown) => number;

/** One way in which things could be, and what comes of it. */
export interface Scenario<T> {
  choices: readonly Choice[];
  result: T;
}

/** No model asks for this many; only differing installations of one operator could make more. */
const MAX_SCENARIOS = 64;

export const LIKELIEST: Choose = () => 0;

type Chosen = Map<string, Choice>;

/** Gives each unknown its first value, and adds to `waiting` the same choices with each of its others. */
function chooser(chosen: Chosen, waiting: Chosen[]): Choose {
  return (unknown) =>
    remember(chosen, unknown.about, () => {
      for (let index = 1; index < unknown.count && waiting.length < MAX_SCENARIOS; index++)
        waiting.push(new Map(chosen).set(unknown.about, { unknown, index }));
      return { unknown, index: 0 };
    }).index;
}

/** The first scenario is that of the likeliest values. */
export function replay<T>(run: (choose: Choose) => T): [Scenario<T>, ...Scenario<T>[]] {
  const waiting: Chosen[] = [new Map()];
  const scenarios: Scenario<T>[] = [];
  for (const chosen of waiting)
    scenarios.push({ result: run(chooser(chosen, waiting)), choices: [...chosen.values()] });
  return scenarios as [Scenario<T>, ...Scenario<T>[]];
}

export async function replayAsync<T>(run: (choose: Choose) => Promise<T>): Promise<[Scenario<T>, ...Scenario<T>[]]> {
  const waiting: Chosen[] = [new Map()];
  const scenarios: Scenario<T>[] = [];
  for (const chosen of waiting)
    scenarios.push({ result: await run(chooser(chosen, waiting)), choices: [...chosen.values()] });
  return scenarios as [Scenario<T>, ...Scenario<T>[]];
}

export function isReportable({ choices }: Scenario<unknown>): boolean {
  return choices.every(({ unknown, index }) => index === 0 || unknown.isOpen);
}

/** The unknowns that have another value in `other`. */
export function differences(own: readonly Choice[], other: readonly Choice[]): Unknown[] {
  const indexIn = (choices: readonly Choice[], { about }: Unknown): number =>
    choices.find(({ unknown }) => unknown.about === about)?.index ?? 0;
  return uniqueBy(
    [...own, ...other].map(({ unknown }) => unknown),
    ({ about }) => about,
  ).filter((unknown) => indexIn(own, unknown) !== indexIn(other, unknown));
}
