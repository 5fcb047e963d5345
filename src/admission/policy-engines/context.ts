// What a policy engine finds in the cluster: its policies, and the labels of the pod's namespace.

import { at, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import type { Definition } from '../../cluster/definitions.ts';
import type { View } from '../../cluster/view.ts';
import type { GroupKind } from '../../kube/kinds.ts';
import { typeOf } from '../../kube/manifest.ts';
import { selects } from '../../kube/selector.ts';
import type { AdmissionContext } from '../context.ts';

export const NAME_LABEL = 'kubernetes.io/metadata.name';

/** Whether a text holds the stand-in for a value that is encrypted or not in the repository. */
export function isStandIn(text: string): boolean {
  return text.includes('podgate-unknown') || text.includes('ENC[');
}

export const STAND_IN_VALUE = 'a value that is encrypted or not in the repository';

/** The objects that a unit sees. Where definitions of one conflict, all of them. */
export function visibleObjects(view: View, kinds: readonly GroupKind[]): Definition[] {
  return kinds.flatMap((kind) => view.state.objectKeys(typeOf(kind)).flatMap((key) => view.closest('object', key)));
}

/** Of a namespace that the scan does not hold, only the name is known. */
export function namespaceObjectOf({ definition, request }: AdmissionContext): JsonObject {
  const written = objectAt(definition?.manifest.value, 'metadata');
  const labels = { ...objectAt(written, 'labels'), [NAME_LABEL]: request.namespace };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { ...written, name: request.namespace, labels } };
}

export function unknownLabelsOf({ request }: AdmissionContext): string {
  return `the labels of namespace "${request.namespace}", which the scan does not hold`;
}

/** The part of a namespace selector that the name alone decides. */
export function byNameAlone(selector: Json | undefined): JsonObject {
  const name = at(selector, 'matchLabels', NAME_LABEL);
  return {
    matchLabels: name === undefined ? {} : { [NAME_LABEL]: name },
    matchExpressions: listAt(selector, 'matchExpressions').filter((term) => stringAt(term, 'key') === NAME_LABEL),
  };
}

export function readsOtherLabels(selector: Json | undefined): boolean {
  const keys = listAt(selector, 'matchExpressions').map((term) => stringAt(term, 'key'));
  return [...keys, ...Object.keys(objectAt(selector, 'matchLabels'))].some((key) => key !== NAME_LABEL);
}

/** Undefined where that depends on labels that are not known. */
export function selectsNamespace(selector: Json | undefined, context: AdmissionContext): boolean | undefined {
  const labels = objectAt(namespaceObjectOf(context), 'metadata', 'labels');
  if (context.definition || !readsOtherLabels(selector)) return selects(selector ?? {}, labels);
  return selects(byNameAlone(selector), labels) ? undefined : false;
}
