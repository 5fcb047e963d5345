// What the units of all releases share.

import { InputError } from '../../base/errors.ts';
import type { Path } from '../../base/json.ts';
import type { Place, Trace } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { defineUnit, type RenderSession } from '../session.ts';
import type { Catalog, Found, Unit } from '../unit.ts';

/** An object that asks a GitOps controller to deploy something. */
export interface ReleaseObject extends Found {
  catalog: Catalog;
}

export function lineOf({ manifest }: Found, ...path: Path): () => Trace {
  return () => manifest.origin.locate(path);
}

/** Says which release an error is about, since many can need one chart. */
export function naming({ manifest }: Found, namespace: string, error: InputError): InputError {
  return new InputError(
    `${manifest.kind} ${manifest.name}, in namespace ${namespace}: ${error.message}`,
    error.place,
    error.code,
    error.missingKey,
  );
}

/** The first of these lines that is in the file that declares the release, not in a patch or a variable. */
export function ownLine(release: Found, ...candidates: (() => Trace)[]): () => Trace {
  return () => {
    const declared = lineOf(release, 'kind')();
    return candidates.map((line) => line()).find(({ file }) => file === declared.file) ?? declared;
  };
}

/** A source that cannot be had is the release's problem, wherever the line that names it was written. */
export function needed<T>(line: () => Trace, source: Promise<T>): Promise<T> {
  return source.catch((error: unknown) => {
    throw error instanceof InputError ? error.at(line()) : error;
  });
}

interface ReleaseTraits extends Pick<Unit, 'namespace' | 'isLeaf'> {
  isReady?(release: ReleaseObject): boolean;
}

export function releaseUnit(
  found: Found,
  { isReady, ...traits }: ReleaseTraits,
  produce: (release: ReleaseObject, session: RenderSession) => Promise<Manifest[]>,
): Unit {
  const { kind, name, value } = found.manifest;
  const place = (): Place => {
    const { file, line } = lineOf(found, 'kind')();
    return { file, line };
  };
  return defineUnit(
    {
      ...traits,
      id: `${kind}/${found.namespace}/${name}`,
      type: 'release',
      place,
      request: value.spec ?? null,
      isReady: isReady && ((catalog) => isReady({ ...found, catalog })),
    },
    (session) => produce({ ...found, catalog: session.context.catalog }, session),
  );
}
