// Decides whether a policy's or a binding's rules match the creation of an object.

import { at, type Json, listAt, objectAt, stringAt, stringsAt } from '../../base/json.ts';
import { groupOf } from '../../kube/manifest.ts';
import { selects } from '../../kube/selector.ts';
import type { AdmissionContext } from '../context.ts';
import { knownPart, selectsNamespace, standInLabels } from '../policy-engines/context.ts';

export interface Resource {
  group: string;
  version: string;
  resource: string;
  name: string;
}

export const PODS: Resource = { group: '', version: 'v1', resource: 'pods', name: '' };

export function resourceOf(object: Json): Resource {
  const apiVersion = stringAt(object, 'apiVersion') ?? '';
  const kind = (stringAt(object, 'kind') ?? '').toLowerCase();
  return {
    group: groupOf(apiVersion),
    version: apiVersion.replace(/.*\//, ''),
    resource: `${kind.replace(/(?<![aeiou])y$/, 'ie').replace(/(?:s|x|ch|sh)$/, '$&e')}s`,
    name: stringAt(object, 'metadata', 'name') ?? '',
  };
}

export function ruleMatches(rule: Json, { group, version, resource, name }: Resource): boolean {
  const lists = (key: string, ...wanted: string[]): boolean =>
    stringsAt(rule, key).some((one) => one === '*' || wanted.includes(one));
  const names = stringsAt(rule, 'resourceNames');
  return (
    lists('operations', 'CREATE') &&
    lists('apiGroups', group) &&
    lists('apiVersions', version) &&
    lists('resources', resource, `${resource}/*`, '*/*') &&
    at(rule, 'scope') !== 'Cluster' &&
    (names.length === 0 || names.includes(name))
  );
}

/** Undefined where that depends on labels of the namespace that are not known. An unknown label of the object matches. */
export function matches(criteria: Json | undefined, object: Json, context: AdmissionContext): boolean | undefined {
  const resource = resourceOf(object);
  const rules = listAt(criteria, 'resourceRules');
  return (
    (rules.length === 0 || rules.some((rule) => ruleMatches(rule, resource))) &&
    !listAt(criteria, 'excludeResourceRules').some((rule) => ruleMatches(rule, resource)) &&
    selects(knownPart(at(criteria, 'objectSelector'), standInLabels(object)), objectAt(object, 'metadata', 'labels')) &&
    selectsNamespace(at(criteria, 'namespaceSelector'), context)
  );
}
