// The seam between an object and the pods that it makes.

import type { JsonObject, Path } from '../base/json.ts';
import type { RoutedOrigin } from '../base/origin.ts';
import type { GroupKind } from '../kube/kinds.ts';
import type { Manifest } from '../kube/manifest.ts';
import type { Identity } from '../kube/rbac.ts';

/** One pod that a controller or a person would ask the API server for. */
export interface PodRequest {
  /** Tells the pods of one object apart. */
  role?: string;
  /** Its `metadata` and `spec`, whole. */
  pod: JsonObject;
  /** Leads each path of the pod to the field that decides it. */
  origin: RoutedOrigin;
  /** Undefined for whoever applies the object. */
  creator: Identity | undefined;
  /** It is sent as a Pod. Any other is first stored as some workload's template. */
  bare: boolean;
  /** The names of a StatefulSet's claim templates. */
  claims?: string[];
  /** Where the object holds this very pod, if it is written out there. */
  templatePath?: Path;
}

export interface WorkloadContext {
  /** The one that the object lands in. */
  namespace: string;
}

export interface PodSource {
  kinds: readonly GroupKind[];
  pods(object: Manifest, context: WorkloadContext): PodRequest[];
}

/** An object that makes pods, in the namespace that it lands in. */
export interface Workload {
  manifest: Manifest;
  namespace: string;
}

export function idOf({ manifest, namespace }: Workload): string {
  return `${manifest.kind}/${namespace}/${manifest.name}`;
}
