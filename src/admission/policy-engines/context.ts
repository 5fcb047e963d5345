// What a policy engine finds in the cluster: its policies, and the labels of the pod's namespace.

import { remember, sortedUnique } from '../../base/collections.ts';
import { type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import type { Definition } from '../../cluster/definitions.ts';
import type { View } from '../../cluster/view.ts';
import type { GroupKind } from '../../kube/kinds.ts';
import { typeOf } from '../../kube/manifest.ts';
import { selects } from '../../kube/selector.ts';
import type { AdmissionContext } from '../context.ts';

const NAME_LABEL = 'kubernetes.io/metadata.name';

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

/** The labels of a namespace whose values are not known: those with these keys, or all but its name. */
export type UnknownLabels = readonly string[] | 'all';

/** A label is not known if it is a variable, or if the namespace is defined twice, with different values for it. */
function findUnknownLabels({ definition, view }: AdmissionContext): UnknownLabels {
  if (!definition) return 'all';
  const all = view
    .equallyClose('namespace', definition.key)
    .map(({ manifest }) => objectAt(manifest.value, 'metadata', 'labels'));
  const own = objectAt(definition.manifest.value, 'metadata', 'labels');
  // Applying the Namespace keeps a label that only the cluster has, unless the repository had set it earlier.
  const live = view.state.named('namespace', definition.key).filter(({ definedIn }) => definedIn === 'snapshot');
  all.push(...live.map(({ manifest }) => ({ ...objectAt(manifest.value, 'metadata', 'labels'), ...own })));
  return sortedUnique(all.flatMap((labels) => Object.keys(labels))).filter(
    (key) => key !== NAME_LABEL && (isStandIn(`${own[key]}`) || all.some((labels) => labels[key] !== own[key])),
  );
}

const unknownLabels = new WeakMap<AdmissionContext, UnknownLabels>();

export function unknownLabelsIn(context: AdmissionContext): UnknownLabels {
  return remember(unknownLabels, context, () => findUnknownLabels(context));
}

/** The keys of those of an object's own labels that hold a stand-in. */
export function standInLabels(object: Json): string[] {
  const labels = objectAt(object, 'metadata', 'labels');
  return Object.keys(labels).filter((key) => isStandIn(`${labels[key]}`));
}

export function isUnknownLabel(key: string, unknown: UnknownLabels): boolean {
  return unknown === 'all' ? key !== NAME_LABEL : unknown.includes(key);
}

export function unknownLabelsOf({ request, definition }: AdmissionContext): string {
  const why = definition ? 'are not known or are defined in more than one way' : 'the scan does not hold';
  return `the labels of namespace "${request.namespace}", which ${why}`;
}

/** The part of a selector that the known labels decide. */
export function knownPart(selector: Json | undefined, unknown: UnknownLabels): JsonObject {
  const isKnown = (key = ''): boolean => !isUnknownLabel(key, unknown);
  return {
    matchLabels: Object.fromEntries(Object.entries(objectAt(selector, 'matchLabels')).filter(([key]) => isKnown(key))),
    matchExpressions: listAt(selector, 'matchExpressions').filter((term) => isKnown(stringAt(term, 'key'))),
  };
}

export function readsUnknownLabels(selector: Json | undefined, unknown: UnknownLabels): boolean {
  const keys = listAt(selector, 'matchExpressions').map((term) => stringAt(term, 'key') ?? '');
  return [...keys, ...Object.keys(objectAt(selector, 'matchLabels'))].some((key) => isUnknownLabel(key, unknown));
}

/** Undefined where that depends on labels that are not known. */
export function selectsNamespace(selector: Json | undefined, context: AdmissionContext): boolean | undefined {
  const labels = objectAt(namespaceObjectOf(context), 'metadata', 'labels');
  const unknown = unknownLabelsIn(context);
  if (!selects(knownPart(selector, unknown), labels)) return false;
  return readsUnknownLabels(selector, unknown) ? undefined : true;
}
