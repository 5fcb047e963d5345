// Decides which sets of parameters a generator gives.

import { InputError } from '../../../base/errors.ts';
import {
  at,
  type Json,
  type JsonObject,
  listAt,
  mergeDeep,
  objectAt,
  stringAt,
  stringsAt,
} from '../../../base/json.ts';
import { LIMITS } from '../../../base/limits.ts';
import { within } from '../../../base/origin.ts';
import { embeddedHome, readFirstDocument, type Sourced } from '../../../yaml/source.ts';
import { holdsUnknown } from '../../gitops/unknown-values.ts';
import { SELECTED_CLUSTER } from '../clusters.ts';
import {
  completed,
  elementsOf,
  fill,
  flatten,
  type Generation,
  maySelect,
  NOT_KNOWN,
  type Parameters,
  type TemplateSyntax,
} from '../parameters.ts';
import { fromClusters, standInCluster } from './clusters.ts';
import { fromGit } from './git.ts';
import { mergeByKeys } from './merge.ts';
import { standInPullRequest, standInRepository } from './services.ts';

type Generator = (generator: Sourced, generation: Generation) => Parameters[] | Promise<Parameters[]>;

function fromList({ value, origin }: Sourced, { dialect }: Generation): Parameters[] {
  const text = stringAt(value, 'elementsYaml');
  if (holdsUnknown(text)) throw new InputError(`elementsYaml ${NOT_KNOWN}`, undefined, 'unknown-value');
  const embedded = text ? readFirstDocument(embeddedHome({ origin, path: ['elementsYaml'] }), text) : undefined;
  const listed = elementsOf({ value: listAt(value, 'elements'), origin: within(origin, 'elements') });
  const all = [...listed, ...(embedded?.value ? elementsOf(embedded) : [])];
  return dialect === 'plain' ? all.map((one) => ({ ...one, values: flatten(one.values) })) : all;
}

export function generatorType(generator: Json): string {
  return (
    Object.entries(objectAt(generator)).find(([key, settings]) => key !== 'selector' && settings !== null)?.[0] ?? ''
  );
}

/** A generator with the parameters of the one before it. Its own `values` are filled in later. */
function interpolated(generator: Json, outer: JsonObject, dialect: TemplateSyntax): Json {
  const type = generatorType(generator);
  const { values = {}, generators, template: _template, ...rest } = objectAt(generator, type);
  const inner = listAt(generators).map((one) => interpolated(one, outer, dialect));
  const filled = objectAt(fill({ ...objectAt(generator), [type]: rest }, outer, dialect));
  return { ...filled, [type]: { ...objectAt(filled, type), values, generators: inner } };
}

function combined(outer: Parameters, inner: Parameters, dialect: TemplateSyntax): Parameters {
  const differs = ([key, value]: [string, Json]): boolean => (at(outer.values, key) ?? value) !== value;
  const [clash] = (dialect === 'plain' && Object.entries(inner.values).find(differs)) || [];
  if (clash && !holdsUnknown([at(outer.values, clash) ?? null, at(inner.values, clash) ?? null]))
    throw new InputError(`both generators of the matrix give ${clash}, with different values`);
  return {
    values: objectAt(mergeDeep(inner.values, outer.values)),
    sources: [...outer.sources, ...inner.sources],
    standsFor: outer.standsFor ?? inner.standsFor,
    isGuess: outer.isGuess ?? inner.isGuess,
  };
}

async function fromMatrix({ value, origin }: Sourced, generation: Generation): Promise<Parameters[]> {
  const [first, second, ...more] = listAt(value, 'generators');
  if (!first || !second || more.length > 0)
    throw new InputError('a matrix needs exactly two generators', origin.locate(['generators']));
  const sets: Parameters[] = [];
  for (const outer of await generate({ value: first, origin: within(origin, 'generators', 0) }, generation)) {
    const filled = {
      value: interpolated(second, outer.values, generation.dialect),
      origin: within(origin, 'generators', 1),
    };
    for (const inner of await generate(filled, {
      ...generation,
      inherited: { ...generation.inherited, ...outer.values },
    }))
      sets.push(combined(outer, inner, generation.dialect));
    if (sets.length > LIMITS.releases)
      throw new InputError(`the matrix is over the limit of ${LIMITS.releases} releases`, origin.locate([]));
  }
  return sets;
}

async function fromMerge({ value, origin }: Sourced, generation: Generation): Promise<Parameters[]> {
  const generators = listAt(value, 'generators');
  if (generators.length < 2)
    throw new InputError('a merge needs two generators or more', origin.locate(['generators']));
  const sets: Parameters[][] = [];
  for (const [index, generator] of generators.entries())
    sets.push(await generate({ value: generator, origin: within(origin, 'generators', index) }, generation));
  return mergeByKeys(stringsAt(value, 'mergeKeys'), sets);
}

const GENERATORS = new Map<string, Generator>([
  ['', () => []],
  ['list', fromList],
  ['git', fromGit],
  ['matrix', fromMatrix],
  ['merge', fromMerge],
  ['clusters', fromClusters],
  [
    'clusterDecisionResource',
    (own, generation) => [completed({ ...standInCluster(undefined), standsFor: SELECTED_CLUSTER }, own, generation)],
  ],
  ['pullRequest', (own, generation) => [completed(standInPullRequest(), own, generation)]],
  ['scmProvider', (own, generation) => [completed(standInRepository(own.value), own, generation)]],
]);

export async function generate({ value, origin }: Sourced, generation: Generation): Promise<Parameters[]> {
  const type = generatorType(value);
  const run = GENERATORS.get(type);
  if (!run)
    throw new InputError(
      `the ${type} generator asks a service, and is not run; scan the output of argocd appset generate with --generator, and exclude this`,
      origin.locate([type]),
      'unsupported',
    );
  const sets = await run({ value: at(value, type) ?? null, origin: within(origin, type) }, generation);
  const selector = at(value, 'selector');
  return selector ? sets.filter(({ values }) => maySelect(selector, flatten(values))) : sets;
}
