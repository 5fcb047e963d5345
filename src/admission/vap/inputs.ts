// What the expressions of a policy are given: the object, the request, the namespace and the parameters.

import { at, type Json, type JsonObject, listAt, objectAt, type Path, stringAt } from '../../base/json.ts';
import type { Definition } from '../../cluster/definitions.ts';
import { groupOf, typeOf } from '../../kube/manifest.ts';
import { selects } from '../../kube/selector.ts';
import type { AdmissionContext } from '../context.ts';
import { NAME_LABEL, namespaceObjectOf, unknownLabelsOf, visibleObjects } from '../policy-engines/context.ts';
import type { Subject } from '../policy-engines/subjects.ts';
import type { Inputs } from './cel/evaluate.ts';
import { resourceOf } from './match.ts';

function requestOf({ object, kind, creator }: Subject, context: AdmissionContext): JsonObject {
  const { group, version, resource, name } = resourceOf(object);
  const { user, groups } = creator ?? context.cluster.creator;
  return {
    operation: 'CREATE',
    name,
    namespace: context.request.namespace,
    kind: { group, version, kind },
    requestKind: { group, version, kind },
    resource: { group, version, resource },
    requestResource: { group, version, resource },
    userInfo: { username: user, groups: [...groups] },
    dryRun: false,
    options: { apiVersion: 'meta.k8s.io/v1', kind: 'CreateOptions' },
  };
}

/** @param spec holds the policy's `variables`. */
export function inputsOf(spec: Json | undefined, subject: Subject, context: AdmissionContext, params: Json): Inputs {
  const whyUnknown = ([name, part, field, key]: Path): string | undefined => {
    if (name === 'request' && part === 'userInfo' && !subject.creator && !context.cluster.creator.user)
      return `who applies the ${subject.kind} (creator in .podgate.yaml)`;
    if (name === 'object' && part === 'metadata' && (field === 'creationTimestamp' || field === 'managedFields'))
      return `metadata.${field}, which the server sets`;
    if (name !== 'namespaceObject' || context.definition) return undefined;
    return field === 'annotations' || (field === 'labels' && key !== undefined && key !== NAME_LABEL)
      ? unknownLabelsOf(context)
      : undefined;
  };
  const request = requestOf(subject, context);
  return {
    values: { object: subject.object, oldObject: null, params, request, namespaceObject: namespaceObjectOf(context) },
    variables: listAt(spec, 'variables'),
    whyUnknown,
  };
}

export interface Parameters {
  /** The policy is evaluated once for each. */
  found: Definition[];
  /** A snapshot lists their kind, so that none means none. */
  isComplete: boolean;
  /** Such as `ConfigMap "limits"`. */
  label: string;
}

/** Undefined for a policy or a binding without parameters. */
export function parametersOf(policy: Json, binding: Json, { view, request }: AdmissionContext): Parameters | undefined {
  const kind = stringAt(policy, 'spec', 'paramKind', 'kind');
  const reference = at(binding, 'spec', 'paramRef');
  if (!kind || !reference) return undefined;
  const type = { group: groupOf(stringAt(policy, 'spec', 'paramKind', 'apiVersion') ?? ''), kind };
  const name = stringAt(reference, 'name');
  const namespace = stringAt(reference, 'namespace');
  // Nothing tells whether a custom kind has namespaces. An object of one that names none is taken to be cluster-wide.
  const isInReach = (one: Definition): boolean =>
    one.namespace === (namespace ?? request.namespace) ||
    (!namespace && !one.manifest.namespace && (type.group !== '' || kind === 'Namespace'));
  const isMeant = ({ manifest }: Definition): boolean =>
    name
      ? manifest.name === name
      : selects(objectAt(reference, 'selector'), objectAt(manifest.value, 'metadata', 'labels'));
  return {
    found: visibleObjects(view, [type]).filter((one) => isInReach(one) && isMeant(one)),
    isComplete: view.state
      .objectKeys(typeOf(type))
      .some((key) => view.state.named('object', key).some(({ definedIn }) => definedIn === 'snapshot')),
    label: name ? `${kind} "${name}"` : `a ${kind} with the labels that it selects`,
  };
}
