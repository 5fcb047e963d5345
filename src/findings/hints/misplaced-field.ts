// Finds security fields that stand where the API ignores them.

import { uniqueBy } from '../../base/collections.ts';
import { at, formatPath, isObject, type Json, listAt, type Path } from '../../base/json.ts';
import { nearest } from '../../base/words.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { CONTAINER_LISTS } from '../../kube/pod.ts';
import { CONTAINER_CONTEXT_SHAPE, POD_CONTEXT_SHAPE } from '../../kube/template.ts';
import { matching } from '../../workloads/fields/field.ts';
import type { PodRequest } from '../../workloads/pod-source.ts';
import { isBuiltInWorkload } from '../../workloads/templates.ts';

/** A level of a workload, with the security fields that it may hold. */
interface FieldLevel {
  name: string;
  fields: readonly string[];
  /** Every field of it is a security field, so a near miss can only be a typo. */
  closed?: boolean;
}

const CONTAINER_CONTEXT: FieldLevel = {
  name: "a container's securityContext",
  fields: Object.keys(CONTAINER_CONTEXT_SHAPE),
  closed: true,
};
const POD_CONTEXT: FieldLevel = {
  name: "the pod's securityContext",
  fields: Object.keys(POD_CONTEXT_SHAPE),
  closed: true,
};
const CAPABILITIES: FieldLevel = { name: 'securityContext.capabilities', fields: ['add', 'drop'], closed: true };
const POD_SPEC: FieldLevel = {
  name: "the pod's spec",
  fields: [
    'securityContext',
    'hostNetwork',
    'hostPID',
    'hostIPC',
    'hostUsers',
    'serviceAccountName',
    'automountServiceAccountToken',
  ],
};
const CONTAINER: FieldLevel = { name: 'a container', fields: ['securityContext'] };
const PORT: FieldLevel = { name: "a container's ports", fields: ['hostPort'] };
const OUTSIDE: FieldLevel = { name: 'outside the pod', fields: [] };

/** Each field's home, by its name in lower case. The first level that has a field is the one proposed. */
const HOMES = new Map(
  [PORT, CAPABILITIES, POD_SPEC, POD_CONTEXT, CONTAINER_CONTEXT].flatMap((level) =>
    level.fields.map((field) => [field.toLowerCase(), { field, level }] as const),
  ),
);
const ALIASES = new Set(['podsecuritycontext', 'containersecuritycontext']);

export interface Misplaced {
  /** In the workload object. */
  path: Path;
  message: string;
}

function mistake(key: string, level: FieldLevel): string | undefined {
  const lower = key.toLowerCase();
  const own = level.fields.find((field) => field.toLowerCase() === lower);
  if (own) return own === key ? undefined : `${key} is not a field; it is spelt ${own}`;
  if (ALIASES.has(lower)) return `${key} is not a field; on a pod and on a container alike it is securityContext`;
  const home = HOMES.get(lower);
  const isShared = home?.level === CONTAINER_CONTEXT && level === POD_SPEC && POD_CONTEXT.fields.includes(home.field);
  if (home) return `${key} has no effect here; it belongs in ${(isShared ? POD_CONTEXT : home.level).name}`;
  const meant = level.closed && key.length > 5 ? nearest(key, level.fields, 2) : undefined;
  return meant && `${key} is not a field; did you mean ${meant}?`;
}

/** Security fields at the wrong level or in the wrong case. */
export function misplacedFields(manifest: Manifest, { templatePath, model, role }: PodRequest): Misplaced[] {
  // The pods of one resource share their fields, so only its main one speaks.
  if (!templatePath && (!model || role)) return [];
  const found: Misplaced[] = [];
  const inspect = (value: Json | undefined, path: Path, level: FieldLevel): void => {
    if (!isObject(value)) return;
    for (const key of Object.keys(value)) {
      const message = mistake(key, level);
      if (message)
        found.push({
          path: [...path, key],
          message: `${message}. kubectl refuses the object, and Helm 3 drops the field`,
        });
    }
  };
  if (!templatePath) {
    const contexts = (pattern: string, level: FieldLevel): void => {
      for (const { field } of model ? matching(model.pod, pattern) : []) {
        const { address, written } = field.route([]);
        if (written && address?.origin === manifest.origin)
          inspect(at(manifest.value, ...address.path), address.path, level);
      }
    };
    contexts('spec.securityContext', POD_CONTEXT);
    for (const list of CONTAINER_LISTS) contexts(`spec.${list}.*.securityContext`, CONTAINER_CONTEXT);
    return uniqueBy(found, ({ path }) => formatPath(path));
  }
  // A custom resource may well have fields of these names beside its template.
  for (let depth = 1; depth <= templatePath.length && isBuiltInWorkload(manifest); depth++) {
    inspect(at(manifest.value, ...templatePath.slice(0, depth)), templatePath.slice(0, depth), OUTSIDE);
  }
  const base = [...templatePath, 'spec'];
  const spec = at(manifest.value, ...base);
  inspect(spec, base, POD_SPEC);
  inspect(at(spec, 'securityContext'), [...base, 'securityContext'], POD_CONTEXT);
  for (const list of CONTAINER_LISTS) {
    for (const [index, container] of listAt(spec, list).entries()) {
      const path = [...base, list, index];
      inspect(container, path, CONTAINER);
      inspect(at(container, 'securityContext'), [...path, 'securityContext'], CONTAINER_CONTEXT);
      inspect(
        at(container, 'securityContext', 'capabilities'),
        [...path, 'securityContext', 'capabilities'],
        CAPABILITIES,
      );
      for (const [position, port] of listAt(container, 'ports').entries())
        inspect(port, [...path, 'ports', position], PORT);
    }
  }
  return found;
}
