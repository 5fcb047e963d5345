// What is unknown is a value: runs a model once for each way in which the settings that it asks for could be.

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
export interface World<T> {
  choices: readonly Choice[];
  result: T;
}

/** No model asks for this many; only differing installations of one operator could make more. */
const MOST_WORLDS = 64;

export const LIKELIEST: Choose = () => 0;

/** The first world is that of the likeliest values. */
export function replay<T>(run: (choose: Choose) => T): [World<T>, ...World<T>[]] {
  const waiting: Map<string, Choice>[] = [];
  const explore = (chosen: Map<string, Choice>): World<T> => {
    const result = run((unknown) => {
      const choice = remember(chosen, unknown.about, () => {
        for (let index = 1; index < unknown.count; index++)
          waiting.push(new Map(chosen).set(unknown.about, { unknown, index }));
        return { unknown, index: 0 };
      });
      return choice.index;
    });
    return { choices: [...chosen.values()], result };
  };
  const worlds: [World<T>, ...World<T>[]] = [explore(new Map())];
  for (const chosen of waiting) if (worlds.length < MOST_WORLDS) worlds.push(explore(chosen));
  return worlds;
}

export function isReportable({ choices }: World<unknown>): boolean {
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
