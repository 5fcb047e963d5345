// Decides what the `merge` generator makes of its generators' parameters, of which some may be stand-ins.

import { groupBy } from '../../../base/collections.ts';
import { InputError } from '../../../base/errors.ts';
import { at, isObject, type Json, objectAt, stringAt } from '../../../base/json.ts';
import { LIMITS } from '../../../base/limits.ts';
import { holdsUnknown, UNKNOWN } from '../../gitops/unknown-values.ts';
import type { Parameters } from '../parameters.ts';

/** What is known on either side stays known. */
function laidOver(under: Json | undefined, over: Json): Json {
  if (over === UNKNOWN) return under ?? over;
  if (!isObject(under) || !isObject(over)) return over;
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, inner]) => [key, laidOver(at(under, key), inner)])),
  };
}

function merged(base: Parameters, over: Parameters): Parameters {
  return { ...base, values: objectAt(laidOver(base.values, over.values)), sources: [...over.sources, ...base.sources] };
}

/** An entry that a stand-in may match shows one more cluster, and often its name. */
function guessed(base: Parameters, over: Parameters): Parameters {
  const own = merged(base, over);
  const name = ['name', 'nameNormalized']
    .map((key) => stringAt(own.values, key))
    .find((one) => one && !holdsUnknown(one));
  if (!name || !base.standsFor) return { ...own, isGuess: true };
  return {
    ...own,
    values: objectAt(laidOver({ name, nameNormalized: name }, own.values)),
    standsFor: name,
    isGuess: true,
  };
}

export function mergeByKeys(keys: string[], [first = [], ...overrides]: Parameters[][]): Parameters[] {
  if (keys.length === 0) throw new InputError('a merge needs mergeKeys');
  const keyOf = ({ values }: Parameters): string => JSON.stringify(keys.map((key) => at(values, key) ?? null));
  const isOpen = (one: Parameters): boolean => keyOf(one).includes(UNKNOWN);
  const mayMatch = (a: Parameters, b: Parameters): boolean =>
    keys.every(
      (key) => [a, b].some(({ values }) => holdsUnknown(at(values, key))) || at(a.values, key) === at(b.values, key),
    );
  const indexed = (sets: Parameters[]): Map<string, Parameters[]> => {
    const byKey = groupBy(
      sets.filter((one) => !isOpen(one)),
      keyOf,
    );
    if ([...byKey.values()].some((same) => same.length > 1))
      throw new InputError(`two entries of one generator have the same ${keys.join(' and ')}, which a merge refuses`);
    return byKey;
  };
  indexed(first);
  return overrides.reduce((bases, sets) => {
    const byKey = indexed(sets);
    const open = sets.filter(isOpen);
    const next = bases.flatMap((base) => {
      const [exact] = byKey.get(keyOf(base)) ?? [];
      if (exact) return merged(base, exact);
      const guesses = (isOpen(base) ? sets : open)
        .filter((over) => mayMatch(base, over))
        .map((over) => guessed(base, over));
      return [guesses.length > 0 && isOpen(base) ? { ...base, isGuess: true } : base, ...guesses];
    });
    if (next.length > LIMITS.releases)
      throw new InputError(`the merge is over the limit of ${LIMITS.releases} releases`);
    return next;
  }, first);
}
