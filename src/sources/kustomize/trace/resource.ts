// One object during a replay, and what selects it.

import { type Json, stringAt } from '../../../base/json.ts';
import { groupOf, type Manifest } from '../../../kube/manifest.ts';
import { parseSelector, selects } from '../../../kube/selector.ts';
import { type Node, nodeAt, textAt, toNode } from './node.ts';

/** An object on its way through the layers, with every name and namespace that it has had. */
export interface Resource {
  root: Node;
  names: string[];
  namespaces: string[];
}

export function toResource({
  value,
  origin,
  name,
  namespace,
}: Pick<Manifest, 'value' | 'origin' | 'name' | 'namespace'>): Resource {
  return { root: toNode(value, { origin, path: [] }), names: [name], namespaces: [namespace ?? 'default'] };
}

export function kindOf({ root }: Resource): string {
  return textAt(root, 'kind');
}

export function isBuiltIn({ root }: Resource): boolean {
  return ['', 'apps', 'batch'].includes(groupOf(textAt(root, 'apiVersion')));
}

/** Notes the current name and namespace, after something may have changed them. */
export function recordIdentity(resource: Resource): void {
  resource.names.push(textAt(resource.root, 'metadata', 'name'));
  resource.namespaces.push(textAt(resource.root, 'metadata', 'namespace') || 'default');
}

function matchesPattern(pattern: string | undefined, texts: string[]): boolean {
  if (pattern === undefined || texts.includes(pattern)) return true;
  // Go's expressions never backtrack, but JavaScript's do: give up on any that could take long.
  if (/\)[*+{]/.test(pattern) || (pattern.match(/[*+?{]/g)?.length ?? 0) > 3) return false;
  try {
    const expression = new RegExp(`^(?:${pattern})$`);
    return texts.some((text) => expression.test(text.slice(0, 253)));
  } catch {
    return false;
  }
}

function matchesSelector(text: string | undefined, { root }: Resource, field: string): boolean {
  const data = text && nodeAt(root, 'metadata', field)?.data;
  const entries = [...(data instanceof Map ? data : [])].map(([key, node]) => [key, textAt(node)]);
  return !text || selects(parseSelector(text), Object.fromEntries(entries));
}

/** A patch's `target`, or a replacement's `source`, `select` or `reject`. */
export function isTarget(resource: Resource, target: Json | undefined): boolean {
  const apiVersion = textAt(resource.root, 'apiVersion');
  const fields = {
    group: [groupOf(apiVersion)],
    version: [apiVersion.replace(/^.*\//, '')],
    kind: [kindOf(resource)],
    name: resource.names,
    namespace: resource.namespaces,
  };
  return (
    Object.entries(fields).every(([field, texts]) => matchesPattern(stringAt(target, field), texts)) &&
    matchesSelector(stringAt(target, 'labelSelector'), resource, 'labels') &&
    matchesSelector(stringAt(target, 'annotationSelector'), resource, 'annotations')
  );
}
