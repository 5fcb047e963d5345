// Finds the object that a `sourceRef` names.

import { type Json, listAt, stringAt } from '../../base/json.ts';
import type { Catalog, Found } from '../unit.ts';

export interface SourceRef {
  kind: string;
  namespace: string;
  name: string;
}

export function readRef(ref: Json | undefined, namespace: string): SourceRef {
  return {
    kind: stringAt(ref, 'kind') ?? 'HelmRepository',
    namespace: stringAt(ref, 'namespace') ?? namespace,
    name: stringAt(ref, 'name') ?? '',
  };
}

export function describeRef({ kind, namespace, name }: SourceRef): string {
  return `${kind} ${namespace}/${name}`;
}

function artifactsOf({ manifest, namespace }: Found): string[] {
  return listAt(manifest.value, 'spec', 'artifacts').map((one) => `${namespace}/${stringAt(one, 'name')}`);
}

export function findRef(catalog: Catalog, { kind, namespace, name }: SourceRef): Found | undefined {
  if (kind !== 'ExternalArtifact') return catalog.find(kind, namespace, name);
  return catalog.withKey('ArtifactGenerator', artifactsOf, `${namespace}/${name}`)[0];
}
