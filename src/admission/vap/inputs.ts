// What the expressions of a policy are given: the object, the request, the namespace and the parameters.

import { type Json, type JsonObject, listAt, type Path } from '../../base/json.ts';
import type { AdmissionContext } from '../context.ts';
import { isUnknownLabel, namespaceObjectOf, unknownLabelsIn, unknownLabelsOf } from '../policy-engines/context.ts';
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
    if (name !== 'namespaceObject') return undefined;
    const isUnknown =
      field === 'annotations'
        ? !context.definition
        : field === 'labels' && key !== undefined && isUnknownLabel(`${key}`, unknownLabelsIn(context));
    return isUnknown ? unknownLabelsOf(context) : undefined;
  };
  const request = requestOf(subject, context);
  return {
    values: { object: subject.object, oldObject: null, params, request, namespaceObject: namespaceObjectOf(context) },
    variables: listAt(spec, 'variables'),
    whyUnknown,
  };
}
