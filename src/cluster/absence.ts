// Records the evidence that an object does not exist. Without any, what a pod names is taken to exist.

import type { Manifest } from '../kube/manifest.ts';
import { type Definition, keyOf } from './definitions.ts';

/** The kinds that a pod names, and cannot be created without. */
export const NAMED_KINDS = ['ServiceAccount', 'PriorityClass', 'RuntimeClass'];

/** Without a name: every object of the kind that is not defined. Without a namespace: in all of them. */
export function absenceKey(kind: string, namespace?: string, name = ''): string {
  return keyOf('absence', namespace, `${kind}/${name}`);
}

/** A snapshot holds every object of this kind. */
export function listedKind(kind: string, namespace: string | undefined, manifest: Manifest): Definition<'absence'> {
  const key = absenceKey(kind, namespace);
  return {
    type: 'absence',
    key,
    namespace,
    content: {},
    manifest,
    definedIn: 'snapshot',
    owner: undefined,
    fieldErrors: [],
  };
}

/** The objects that the base deploys, and that the same unit of the head does not. Another unit still may. */
export function removedObjects(
  base: readonly Definition[],
  head: readonly Definition[],
  kinds: readonly string[],
): Definition<'absence'>[] {
  const named = (all: readonly Definition[]): Definition[] =>
    all.filter(({ manifest, definedIn }) => definedIn === 'repository' && kinds.includes(manifest.kind));
  const idOf = ({ key, owner }: Definition): string => `${key}\0${owner?.id}`;
  const kept = new Set(named(head).map(idOf));
  return named(base)
    .filter((one) => !kept.has(idOf(one)) && !one.manifest.isTest)
    .map((one) => ({
      ...one,
      type: 'absence',
      key: absenceKey(one.manifest.kind, one.namespace, one.manifest.name),
      content: {},
    }));
}
