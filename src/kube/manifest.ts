// One Kubernetes object.

import { isObject, type Json, type JsonObject, stringAt } from '../base/json.ts';
import type { Origin } from '../base/origin.ts';

/** One Kubernetes object, with the way back to its source. */
export interface Manifest {
  value: JsonObject;
  origin: Origin;
  group: string;
  kind: string;
  name: string;
  /** As written. The unit decides where an object that names none goes. */
  namespace: string | undefined;
  /** Only `helm test` creates it. Its source says so: anywhere else a hook's annotation means nothing. */
  isTest?: boolean;
  /** The chart's template that helm names above it, such as `web/templates/pod.yaml`. */
  template?: string;
  /** It is a chart's upgrade render of this object of the install, and counts only where it fares differently. */
  upgradeOf?: JsonObject;
}

export function groupOf(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}

/** Undefined for a value that is no Kubernetes object. */
export function toManifest(value: Json, origin: Origin): Manifest | undefined {
  const apiVersion = stringAt(value, 'apiVersion');
  const kind = stringAt(value, 'kind');
  if (!isObject(value) || !apiVersion || !kind) return undefined;
  const name = stringAt(value, 'metadata', 'name') ?? stringAt(value, 'metadata', 'generateName') ?? '';
  return { value, origin, group: groupOf(apiVersion), kind, name, namespace: stringAt(value, 'metadata', 'namespace') };
}

/** `apps/Deployment`, or `/Pod` in the core group: kinds of different groups are different things. */
export function typeOf({ group, kind }: Pick<Manifest, 'group' | 'kind'>): string {
  return `${group}/${kind}`;
}

export function annotationOf(manifest: Manifest, key: string): string | undefined {
  return stringAt(manifest.value, 'metadata', 'annotations', key);
}
