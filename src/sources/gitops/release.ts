import type { Manifest } from '../../kube/manifest.ts';
import type { Path } from '../../yaml/json.ts';
import type { Place, Trace } from '../../yaml/origin.ts';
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

export function releaseUnit(release: Found, rest: Omit<Unit, 'id' | 'type' | 'place'>): Unit {
  const { kind, name } = release.manifest;
  const place = (): Place => {
    const { file, line } = lineOf(release, 'kind')();
    return { file, line };
  };
  return { id: `${kind}/${release.namespace}/${name}`, type: 'release', place, ...rest };
}
