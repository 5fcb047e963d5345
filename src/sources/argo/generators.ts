import { sortedUnique } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { at, type Json, type JsonObject, listAt, mergeDeep, objectAt, stringAt } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { type Origin, type Trace, within } from '../../base/origin.ts';
import { selects } from '../../kube/selector.ts';
import { ancestorsOf, folderOf, nameOf } from '../../tree/paths.ts';
import { embeddedHome, readFirstDocument, type Sourced } from '../../yaml/source.ts';
import { openGitSource } from '../gitops/git-source.ts';
import type { RenderSession } from '../session.ts';
import { crossingMatcher, folderMatcher } from './globs.ts';
import { fill, flatten, type TemplateSyntax } from './parameters.ts';
import { gitReferenceOf } from './source.ts';
import { normalized } from './template.ts';

/** The parameters of one Application. */
export interface Parameters {
  values: JsonObject;
  /** The list elements and files that they were written in. */
  sources: Sourced[];
}

export interface Generation {
  dialect: TemplateSyntax;
  session: RenderSession;
  /** In a matrix: the first generator's parameters, which the second one's `values` may use. */
  inherited?: JsonObject;
}

function elements({ value, origin }: Sourced): Parameters[] {
  const items = Array.isArray(value)
    ? value.map((item, index) => ({ value: item, origin: within(origin, index) }))
    : [{ value, origin }];
  return items.map((item) => ({ values: objectAt(item.value), sources: [item] }));
}

function fromList({ value, origin }: Sourced): Parameters[] {
  const text = stringAt(value, 'elementsYaml');
  const embedded = text ? elements(readFirstDocument(embeddedHome({ origin, path: ['elementsYaml'] }), text)) : [];
  return [...elements({ value: listAt(value, 'elements'), origin: within(origin, 'elements') }), ...embedded];
}

function pathParameters(
  folder: string,
  file: string | undefined,
  prefix: string | undefined,
  dialect: TemplateSyntax,
): JsonObject {
  const names = {
    basename: nameOf(folder),
    basenameNormalized: normalized(nameOf(folder)),
    ...(file && { filename: file, filenameNormalized: normalized(file) }),
  };
  const segments = folder.split('/');
  const own: JsonObject =
    dialect !== 'plain'
      ? { path: { path: folder, segments, ...names } }
      : {
          path: folder,
          ...flatten({ path: names }),
          ...Object.fromEntries(segments.map((segment, index) => [`path[${index}]`, segment])),
        };
  return prefix ? { [prefix]: own } : own;
}

async function fromGit({ value, origin }: Sourced, { dialect, session, inherited }: Generation): Promise<Parameters[]> {
  const field = at(value, 'files') ? 'files' : 'directories';
  const patterns = listAt(value, field).map((entry) => ({
    glob: stringAt(entry, 'path') ?? '',
    excludes: at(entry, 'exclude') === true,
  }));
  const entry = (): Trace => origin.locate([field]);
  const fixedPart = folderOf(`${patterns[0]?.glob.replace(/[*?[{].*/s, '')}x`);
  const { fileSource } = await openGitSource(gitReferenceOf(value, 'revision'), fixedPart, entry, session);
  const files = fileSource.tree.files();
  const candidates =
    field === 'files' ? files : sortedUnique(files.flatMap(ancestorsOf)).filter((folder) => !/(?:^|\/)\./.test(folder));
  const matchers = patterns.map(({ glob, excludes }) => ({
    matches: (field === 'files' ? crossingMatcher : folderMatcher)(glob.replace(/^\.\//, '') || '.'),
    excludes,
  }));
  const chosen = candidates.filter((path) => {
    const matching = matchers.filter(({ matches }) => matches(path));
    return matching.length > 0 && !matching.some(({ excludes }) => excludes);
  });
  const prefix = stringAt(value, 'pathParamPrefix');
  const sets = chosen.flatMap((path): Parameters[] => {
    if (field === 'directories') return [{ values: pathParameters(path, undefined, prefix, dialect), sources: [] }];
    const own = pathParameters(folderOf(path), nameOf(path), prefix, dialect);
    return elements(fileSource.document(path, fileSource.require(path, entry))).map((one) => ({
      ...one,
      values: { ...one.values, ...own },
    }));
  });
  return sets.map((one) => ({
    ...one,
    values: objectAt(
      mergeDeep(one.values, { values: fill(objectAt(value, 'values'), { ...one.values, ...inherited }, dialect) }),
    ),
  }));
}

async function fromMatrix({ value, origin }: Sourced, generation: Generation): Promise<Parameters[]> {
  const [first, second, ...more] = listAt(value, 'generators');
  if (!first || !second || more.length > 0)
    throw new InputError('a matrix needs exactly two generators', origin.locate(['generators']));
  const combined: Parameters[] = [];
  for (const outer of await generate({ value: first, origin: within(origin, 'generators', 0) }, generation)) {
    // The second generator may use the first one's parameters; its own `values` are filled in later.
    const { values, ...rest } = objectAt(second, 'git');
    const filled = at(second, 'git')
      ? {
          ...objectAt(second),
          git: { ...objectAt(fill(rest, outer.values, generation.dialect)), values: values ?? {} },
        }
      : fill(second, outer.values, generation.dialect);
    for (const inner of await generate(
      { value: filled, origin: within(origin, 'generators', 1) },
      { ...generation, inherited: outer.values },
    )) {
      combined.push({
        values: objectAt(mergeDeep(inner.values, outer.values)),
        sources: [...outer.sources, ...inner.sources],
      });
    }
    if (combined.length > LIMITS.releases)
      throw new InputError(`the matrix is over the limit of ${LIMITS.releases} releases`, origin.locate([]));
  }
  return combined;
}

export function generatorType(generator: Json): string {
  return Object.keys(objectAt(generator)).find((key) => key !== 'selector') ?? 'empty';
}

/** The list, git and matrix generators. The others ask a cluster or a service, and cannot be run offline. */
export async function generate({ value, origin }: Sourced, generation: Generation): Promise<Parameters[]> {
  const type = generatorType(value);
  const own: { value: Json; origin: Origin } = { value: at(value, type) ?? null, origin: within(origin, type) };
  const run = type === 'list' ? fromList : type === 'git' ? fromGit : type === 'matrix' ? fromMatrix : undefined;
  if (!run)
    throw new InputError(
      `the ${type} generator cannot be run offline; only list, git and matrix can`,
      origin.locate([type]),
    );
  const selector = at(value, 'selector');
  return (await run(own, generation)).filter(({ values }) => !selector || selects(selector, flatten(values)));
}
