// Turns an ApplicationSet into its Applications.

import { uniqueBy } from '../../base/collections.ts';
import { blamed, blamedLater } from '../../base/errors.ts';
import {
  at,
  type Json,
  listAt,
  mergeDeep,
  objectAt,
  type Path,
  stringAt,
  stringsAt,
  withoutNulls,
} from '../../base/json.ts';
import { type Address, locate, noteAt, type Origin, pinned, rewriteAll, routed, within } from '../../base/origin.ts';
import { type Manifest, toManifest } from '../../kube/manifest.ts';
import { embeddedHome, readFirstDocument, type Sourced } from '../../yaml/source.ts';
import { layered } from '../gitops/layered.ts';
import { lineOf, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { TemplateRunner } from '../gitops/templates/run.ts';
import type { RenderSession } from '../session.ts';
import type { Found, Unit } from '../unit.ts';
import { clustersInScan } from './clusters.ts';
import { generate, generatorType } from './generators/index.ts';
import { fill, fillText, type Generation, type Parameters, type TemplateSyntax } from './parameters.ts';
import { hasItsFolders, withStandIn } from './stand-in.ts';
import { DIALECTS } from './template.ts';

/** A field that is one parameter and nothing else is decided where the parameter is written. */
function throughParameters(template: Json, origin: Origin, { sources }: Parameters): Origin {
  const setterOf = (path: Path): Address | undefined => {
    const name = /^\{\{\s*\.?([\w.-]+)\s*\}\}$/.exec(stringAt(template, ...path) ?? '')?.[1];
    const spellings = name ? [[name], name.split('.')] : [];
    return sources.flatMap(({ value, origin: own }) =>
      spellings.flatMap((keys) => (at(value, ...keys) === undefined ? [] : { origin: own, path: keys })),
    )[0];
  };
  return {
    locate(path) {
      const own = origin.locate(path);
      const setter = setterOf(path);
      if (!setter) return own;
      const trace = locate(setter);
      return { ...trace, related: [noteAt(own, `parameter ${setter.path.join('.')} is used here`), ...trace.related] };
    },
    rewrite(changes) {
      // An edit to the template would reach every Application of the set.
      const moved = changes.map((change) => ({
        ...change,
        ...((change.value !== undefined && setterOf(change.path)) || { origin }),
      }));
      return [
        ...(moved.some((change) => change.origin !== origin) ? rewriteAll(moved) : []),
        ...origin.rewrite(changes),
      ];
    },
  };
}

/** Empty fields of a generator's own template are only there to satisfy the schema. */
function withoutBlanks(value: Json): Json {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) =>
      inner === '' || inner === null ? [] : [[key, withoutBlanks(inner)]],
    ),
  );
}

function templatePatch(
  set: ReleaseObject,
  { values, sources }: Parameters,
  dialect: TemplateSyntax,
): Sourced | undefined {
  const text = stringAt(set.manifest.value, 'spec', 'templatePatch');
  if (!text) return undefined;
  const home = embeddedHome({ origin: set.manifest.origin, path: ['spec', 'templatePatch'] });
  if (dialect === 'plain') return readFirstDocument(home, fillText(text, values, dialect));
  const start = lineOf(set, 'spec', 'templatePatch');
  const origin = routed((path) => ({
    origin: sources.find(({ value }) => at(value, ...path.slice(0, 1)) !== undefined)?.origin ?? pinned(start),
    path,
  }));
  const runner = new TemplateRunner();
  return runner.printDocuments(
    runner.text(home, text),
    runner.value({ value: values, origin }),
    DIALECTS[dialect],
    start,
  )[0];
}

function application(
  set: ReleaseObject,
  overridePath: Path,
  parameters: Parameters,
  dialect: TemplateSyntax,
): Manifest | undefined {
  const { value, origin } = set.manifest;
  const override = withoutBlanks(objectAt(value, ...overridePath));
  const template = mergeDeep(at(value, 'spec', 'template'), override);
  const written = routed((path) => ({
    origin,
    path: [
      ...(at(override, ...path) === undefined || path.length === 0 ? ['spec', 'template'] : overridePath),
      ...path,
    ],
  }));
  const own = {
    value: fill(template, parameters.values, dialect),
    origin: throughParameters(template, written, parameters),
  };
  const patch = templatePatch(set, parameters, dialect);
  const patched = patch?.value ? layered([own, patch]) : own;
  const body = objectAt(withoutNulls(patched.value));
  const metadata = { ...objectAt(body, 'metadata'), namespace: set.namespace };
  return toManifest({ ...body, apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata }, patched.origin);
}

/** A cluster that a merge only suggests is not there if the folder for it is not, provided that another's is. */
function withoutWrongGuesses(made: [Manifest, Parameters][], session: RenderSession): [Manifest, Parameters][] {
  const isLikely = ([one, { isGuess }]: [Manifest, Parameters]): boolean => !isGuess || hasItsFolders(one, session);
  return made.some((entry) => entry[1].isGuess && isLikely(entry)) ? made.filter(isLikely) : made;
}

async function applicationsOf(set: ReleaseObject, index: number, generation: Generation): Promise<Manifest[]> {
  const { value, origin, name } = set.manifest;
  const { dialect, session } = generation;
  const path = ['spec', 'generators', index];
  const generator = at(value, ...path) ?? null;
  const sets = await blamedLater(
    lineOf(set, ...path),
    generate({ value: generator, origin: within(origin, ...path) }, generation),
  );
  if (sets.length === 0 && asksForClusters(generator))
    session.assumeOf(name, 'No known cluster is selected by the ApplicationSet %s; argoClusters names more.');
  const made = blamed(lineOf(set, 'spec', 'template'), () =>
    sets.flatMap((parameters): [Manifest, Parameters][] => {
      const one = application(set, [...path, generatorType(generator), 'template'], parameters, dialect);
      return one ? [[withStandIn(one, parameters, session), parameters]] : [];
    }),
  );
  return withoutWrongGuesses(made, session).map(([one]) => one);
}

function asksForClusters(generator: Json): boolean {
  const type = generatorType(generator);
  return type === 'clusters' || listAt(generator, type, 'generators').some(asksForClusters);
}

/** Yields the set's Applications, each of which becomes a unit in turn. */
export function applicationSetUnit(found: Found): Unit {
  const { value } = found.manifest;
  const generators = listAt(value, 'spec', 'generators');
  const isStrict = stringsAt(value, 'spec', 'goTemplateOptions').includes('missingkey=error');
  const dialect = at(value, 'spec', 'goTemplate') !== true ? 'plain' : isStrict ? 'strict' : 'go';
  const isReady = ({ catalog, namespace }: ReleaseObject): boolean =>
    !generators.some(asksForClusters) || clustersInScan(catalog, namespace).length > 0;
  return releaseUnit(found, { isReady }, async (set, session) => {
    const applications: Manifest[][] = [];
    for (const index of generators.keys())
      applications.push(
        await session.orNothing(applicationsOf(set, index, { dialect, session, namespace: set.namespace })),
      );
    // Stand-ins that differ only in what the template does not use.
    return uniqueBy(applications.flat(), (one) => JSON.stringify(one.value));
  });
}
