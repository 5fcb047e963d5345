// Supplies what a branch needs besides its switch: the fields of a placeholder, required values, and what `fail` asks for.

import { at, isObject, type Json, startsWith } from '../../../base/json.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import { type Assignment, combined, contradicts, fillerAt } from './assignments.ts';
import type { Way } from './conditions.ts';
import type { Decision } from './explorer.ts';
import type { TemplateRun, Trial, Trials } from './trial.ts';

const MAX_ROUNDS = 3;
const MAX_WAYS_AROUND_A_FAILURE = 8;

function isBlank(value: Json | undefined): boolean {
  return value === undefined || value === null || value === '';
}

/** The keys that were read within the values which the search made up. */
export function readsInPlaceholders({ assignments, runs }: Trial): Key[] {
  const made = assignments.filter(({ role }) => role !== 'exact');
  const isWithin = ({ path }: Key): boolean =>
    made.some((one) => path.length > one.path.length && startsWith(path, one.path));
  return made.length > 0 ? runs.flatMap(({ explorer }) => [...explorer.reads].filter(isWithin)) : [];
}

/** A placeholder starts as a word, and becomes a map once a template asks for its fields. */
function shapes(trial: Trial): Assignment[] {
  const reads = readsInPlaceholders(trial);
  const isOptional = (key: Key): boolean => trial.runs.some(({ explorer }) => explorer.optional.has(key));
  return reads.flatMap((key): Assignment[] => {
    const { path } = key;
    if (at(trial.values, ...path) !== undefined) return [];
    if (!isOptional(key) && !reads.some(({ parent }) => parent === key)) return [fillerAt(path)];
    const owner = path.slice(0, -1);
    return isObject(at(trial.values, ...owner)) ? [] : [fillerAt([...owner, 'name'])];
  });
}

function required(runs: readonly TemplateRun[]): Assignment[] {
  return runs.flatMap(({ explorer }) => [...explorer.required].map(({ path }) => fillerAt(path)));
}

/** `image: {{ .a }}:{{ .b }}` is not YAML while both are empty. */
function blanksOfBroken({ runs, values }: Trial, defaults: Trial): Assignment[] {
  const wasRead = (key: Key): boolean => defaults.runs.some(({ explorer }) => explorer.reads.has(key));
  return runs.flatMap(({ explorer: { reads, optional, absentMaps }, documents }) =>
    [...(documents ? [] : reads)]
      .filter((key) => !optional.has(key) && !absentMaps.has(key) && !wasRead(key) && isBlank(at(values, ...key.path)))
      .map(({ path }) => fillerAt(path)),
  );
}

function adding(trials: Trials, start: Trial, needs: (trial: Trial) => Assignment[]): Trial {
  let trial = start;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { assignments } = trial;
    const fresh = needs(trial).filter((one) => !assignments.some((other) => contradicts(one, other)));
    trial = trials.with(combined(fresh, assignments));
    if (trial.assignments.length === assignments.length) break;
  }
  return trial;
}

/** The trial of these assignments, with whatever its pods need to render. */
export function completed(trials: Trials, assignments: readonly Assignment[]): Trial {
  return adding(trials, trials.with(assignments), (trial) => [
    ...shapes(trial),
    ...blanksOfBroken(trial, trials.defaults),
  ]);
}

/** The same, with the values that its pod templates require. Only helm minds their absence. */
export function withRequired(trial: Trial): Assignment[] {
  return combined(required(trial.runs), trial.assignments);
}

function failuresOf(trial: Trial): (Decision | undefined)[] {
  return trial.allRuns().flatMap(({ explorer }) => explorer.failures);
}

function wayAroundFailure(trials: Trials, trial: Trial): Way {
  const failures = failuresOf(trial);
  const solver = trials.solverFor(trial);
  const around = (decision: Decision | undefined): Way[] =>
    decision ? [...solver.waysToTurn(decision), ...around(decision.outer)] : [];
  const ways = around(failures[0])
    .map((way) => way.map((one): Assignment => (one.role === 'any' ? { ...one, role: 'filler' } : one)))
    .filter((way) => !way.some((one) => trial.assignments.some((other) => contradicts(one, other))));
  const helps = (way: Way): boolean =>
    failuresOf(trials.with(combined(trial.assignments, way))).length < failures.length;
  return ways.slice(0, MAX_WAYS_AROUND_A_FAILURE).find(helps) ?? [];
}

/** After helm has refused the values: the same, with what any template of the chart insists on. */
export function repaired(trials: Trials, assignments: readonly Assignment[], missingKey?: string): Trial {
  const wanted = missingKey?.split('.');
  const absentByDefault = new Set(trials.defaults.allRuns().flatMap(({ explorer }) => [...explorer.absentMaps]));
  return adding(trials, trials.with(assignments), (trial) => {
    const absent = trial
      .allRuns()
      .flatMap(({ explorer }) => [...explorer.absentMaps].filter((key) => !absentByDefault.has(key)));
    return [
      ...(wanted && isBlank(at(trial.values, ...wanted)) ? [fillerAt(wanted)] : []),
      ...absent.map(({ path }) => fillerAt(path, {})),
      ...required(trial.allRuns()),
      ...wayAroundFailure(trials, trial),
    ];
  });
}
