import { InputError } from '../../base/errors.ts';
import type { Path } from '../../base/json.ts';
import type { Place, Trace } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Unit } from '../unit.ts';

/** An object of some other unit, with the namespace that it lands in. */
export interface Found {
  manifest: Manifest;
  namespace: string;
}

/** Finds the objects that a release refers to, wherever in the repository they are deployed from. */
export interface Catalog {
  find(kind: string, namespace: string, name: string): Found | undefined;
  all(kind: string): Found[];
}

/** An object that asks a GitOps controller to deploy something. */
export interface ReleaseObject extends Found {
  catalog: Catalog;
}

export function lineOf({ manifest }: Found, ...path: Path): () => Trace {
  return () => manifest.origin.locate(path);
}

/** Says which release an error is about, since many can need one chart. */
export function naming({ manifest }: Found, namespace: string, error: InputError): InputError {
  return new InputError(`${manifest.kind} ${manifest.name}, in namespace ${namespace}: ${error.message}`, error.place);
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
    throw error instanceof InputError ? new InputError(error.message, line()) : error;
  });
}

export function releaseUnit(release: Found, rest: Omit<Unit, 'id' | 'type' | 'place'>): Unit {
  const { kind, name } = release.manifest;
  const place = (): Place => {
    const { file, line } = lineOf(release, 'kind')();
    return { file, line };
  };
  return { id: `${kind}/${release.namespace}/${name}`, type: 'release', place, ...rest };
}
