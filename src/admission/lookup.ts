// Lets a plugin find the objects of the kinds that it declares.

import { objectKey } from '../cluster/addons/surroundings.ts';
import type { Definition } from '../cluster/definitions.ts';
import type { GroupKind } from '../kube/kinds.ts';
import { typeOf } from '../kube/manifest.ts';
import type { AdmissionContext } from './context.ts';

/** Those that the pod's unit sees. Without a namespace: those of all namespaces, or the cluster-wide ones. */
export function objectsOf({ view }: AdmissionContext, type: GroupKind, namespace?: string): Definition[] {
  return view.state.objectKeys(typeOf(type), namespace).flatMap((key) => view.closest('object', key).slice(0, 1));
}

export function objectNamed(
  { view }: AdmissionContext,
  type: GroupKind,
  namespace: string | undefined,
  name: string,
): Definition | undefined {
  return view.closest('object', objectKey(typeOf(type), namespace, name))[0];
}
