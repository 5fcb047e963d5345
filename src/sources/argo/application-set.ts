import { blamed, blamedLater, InputError } from '../../base/errors.ts';
import { at, type Json, listAt, mergeDeep, objectAt, type Path, stringAt, stringsAt } from '../../base/json.ts';
import {
  type Address,
  approximately,
  locate,
  noteAt,
  type Origin,
  rewriteAll,
  routed,
  within,
} from '../../base/origin.ts';
import { type Manifest, toManifest } from '../../kube/manifest.ts';
import { embeddedHome, readFirstDocument } from '../../yaml/source.ts';
import { lineOf, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import type { Found, Unit } from '../unit.ts';
import { generate, generatorType, type Parameters } from './generators.ts';
import { fill, fillText, type TemplateSyntax } from './parameters.ts';

/** A field that is one parameter and nothing else is decided where the parameter is written. */
function throughParameters(template: Json, origin: Origin, { sources }: Parameters): Origin {
  const setterOf = (path: Path): Address | undefined => {
    const keys = /^\{\{\s*\.?([\w.]+)\s*\}\}$/.exec(stringAt(template, ...path) ?? '')?.[1]?.split('.');
    const source = keys && sources.find(({ value }) => at(value, ...keys) !== undefined);
    return source && { origin: source.origin, path: keys };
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
  const own = throughParameters(template, written, parameters);
  const patchText = fillText(stringAt(value, 'spec', 'templatePatch') ?? '', parameters.values, dialect);
  const patch = readFirstDocument(embeddedHome({ origin, path: ['spec', 'templatePatch'] }), patchText).value ?? {};
  const patched: Origin = {
    rewrite: (changes) => own.rewrite(changes),
    locate: (path) =>
      path.length > 1 && at(patch, ...path) !== undefined
        ? approximately(lineOf(set, 'spec', 'templatePatch')())
        : own.locate(path),
  };
  const body = objectAt(mergeDeep(fill(template, parameters.values, dialect), patch));
  const metadata = { ...objectAt(body, 'metadata'), namespace: set.namespace };
  return toManifest({ ...body, apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata }, patched);
}

/** Yields the set's Applications, each of which becomes a unit in turn. */
export function applicationSetUnit(found: Found): Unit {
  const { value, origin } = found.manifest;
  const isStrict = stringsAt(value, 'spec', 'goTemplateOptions').includes('missingkey=error');
  const dialect = at(value, 'spec', 'goTemplate') !== true ? 'plain' : isStrict ? 'strict' : 'go';
  return releaseUnit(found, {}, async (set, session) => {
    const applications: Manifest[] = [];
    for (const [index, generator] of listAt(value, 'spec', 'generators').entries()) {
      const path = ['spec', 'generators', index];
      try {
        const sets = await blamedLater(
          lineOf(set, ...path),
          generate({ value: generator, origin: within(origin, ...path) }, { dialect, session }),
        );
        const make = (parameters: Parameters): Manifest | undefined =>
          application(set, [...path, generatorType(generator), 'template'], parameters, dialect);
        applications.push(
          ...blamed(lineOf(set, 'spec', 'template'), () => sets.flatMap((parameters) => make(parameters) ?? [])),
        );
      } catch (error) {
        if (!(error instanceof InputError) || !error.place) throw error;
        session.report(error);
      }
    }
    return applications;
  });
}
