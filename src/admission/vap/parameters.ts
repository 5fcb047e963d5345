// Finds the parameters that a binding gives its policy, and decides whether those that the scan lacks are truly absent.

import { isDeepStrictEqual } from 'node:util';
import { at, type Json, objectAt, stringAt } from '../../base/json.ts';
import { absenceKey } from '../../cluster/absence.ts';
import type { Definition } from '../../cluster/definitions.ts';
import type { GroupKind } from '../../kube/kinds.ts';
import { annotationOf, groupOf, type Manifest, typeOf } from '../../kube/manifest.ts';
import { selects } from '../../kube/selector.ts';
import type { AdmissionContext } from '../context.ts';
import { visibleObjects } from '../policy-engines/context.ts';

/** On a binding in a snapshot: the file holds every parameter of this `GROUP/KIND` that the binding refers to. */
export const RECORDED_KEY = 'podgate/recorded-parameters';

export interface Parameters {
  /** The policy is evaluated once for each. */
  found: Definition[];
  /** There is evidence that no other exists. */
  isComplete: boolean;
  /** Such as `ConfigMap "limits"`. */
  label: string;
}

export function parameterKindOf(policy: Json): GroupKind | undefined {
  const kind = stringAt(policy, 'spec', 'paramKind', 'kind');
  return kind ? { group: groupOf(stringAt(policy, 'spec', 'paramKind', 'apiVersion') ?? ''), kind } : undefined;
}

/** Whether a binding's `paramRef` means this object, leaving its namespace aside. */
export function refersTo(reference: Json, manifest: Manifest): boolean {
  const name = stringAt(reference, 'name');
  return name
    ? manifest.name === name
    : selects(objectAt(reference, 'selector'), objectAt(manifest.value, 'metadata', 'labels'));
}

/** Undefined for a policy or a binding without parameters. */
export function parametersOf(
  policy: Definition,
  binding: Definition,
  { view, request }: AdmissionContext,
): Parameters | undefined {
  const type = parameterKindOf(policy.manifest.value);
  const reference = at(binding.manifest.value, 'spec', 'paramRef');
  if (!type || !reference) return undefined;
  const { kind } = type;
  const name = stringAt(reference, 'name');
  const namespace = stringAt(reference, 'namespace');
  const home = namespace ?? request.namespace;
  // Nothing tells whether a custom kind has namespaces. An object of one that names none is taken to be cluster-wide.
  const isInReach = (one: Definition): boolean =>
    one.namespace === home || (!namespace && !one.manifest.namespace && (type.group !== '' || kind === 'Namespace'));
  const isMeant = (one: Definition): boolean => isInReach(one) && refersTo(reference, one.manifest);
  const shows = (key: string): boolean => view.closest('absence', key).length > 0;
  const isGone = (one: Definition): boolean => shows(absenceKey(one.manifest.kind, one.namespace, one.manifest.name));
  // A snapshot may still hold a policy that the change removes together with its parameter.
  const isLeftOver = [policy, binding].some((one) => one.definedIn === 'snapshot' && isGone(one));
  const isRemoved = (one: Definition): boolean => !isLeftOver && isGone(one);
  const isRecorded = view.state
    .named('object', binding.key)
    .some(
      ({ definedIn, manifest }) =>
        definedIn === 'snapshot' &&
        annotationOf(manifest, RECORDED_KEY) === typeOf(type) &&
        ['name', 'namespace', 'selector'].every((key) =>
          isDeepStrictEqual(at(manifest.value, 'spec', 'paramRef', key), at(reference, key)),
        ),
    );
  const wasRemoved = (): boolean =>
    view.state.all('absence').some((one) => typeOf(one.manifest) === typeOf(type) && isMeant(one) && isRemoved(one));
  const found = visibleObjects(view, [type]).filter(
    (one) => isMeant(one) && (one.definedIn !== 'snapshot' || !isRemoved(one)),
  );
  return {
    found,
    isComplete:
      isRecorded ||
      shows(absenceKey(kind, home)) ||
      shows(absenceKey(kind)) ||
      (name !== undefined && found.length === 0 && wasRemoved()),
    label: name ? `${kind} "${name}"` : `a ${kind} with the labels that it selects`,
  };
}
