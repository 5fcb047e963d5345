// Decides what is kept of a running pod: what admission reads of it when it starts, and nothing that varies between replicas.

import { at, isObject, type Json, type JsonObject, objectAt, stringAt } from '../../base/json.ts';
import { containersOf, type PodSpec, serviceAccountOf, type Volume } from '../../kube/pod.ts';
import { isAdmissionAnnotation } from '../../kube/profiles.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';
import { readTemplate } from '../../kube/template.ts';
import type { OptInReader } from '../addons/addon.ts';

/** In a snapshot: the containers that the template of the pod's owner lacks. Without it, that is not known. */
export const ADDED_KEY = 'podgate/added-containers';
/** Where each engine writes the name of the policy that admitted a pod. */
export const POLICY_KEYS: Record<PolicyEngine, string> = { psp: 'kubernetes.io/psp', scc: 'openshift.io/scc' };

const TOKEN_VOLUME = /^(?:kube-api-access-|.+-token-)\w{5}$/;
/** A patch or a configuration may hold anything. */
const PLAIN_VALUE = /^[\w.,/-]{0,63}$/;

/** Without the maps and lists that hold nothing. */
function pruned(value: Json): Json | undefined {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => pruned(item) ?? {}) : undefined;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const kept = pruned(inner);
    return kept === undefined ? [] : [[key, kept] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A volume is known by its type, so its source stays even when it is empty. */
function bareVolume({ writtenAt: _, ...volume }: Volume): Volume {
  const sources = volume.projected?.sources?.map((source) =>
    Object.fromEntries(Object.keys(objectAt(source)).map((key) => [key, {}])),
  );
  return sources ? { ...volume, projected: { sources } } : volume;
}

/** The pod's `labels`, `annotations` and `spec`. The token volume and debug containers are not in its next request. */
export function shapeOf(
  object: Json,
  optInsOf: OptInReader,
): { labels: JsonObject; annotations: JsonObject; spec: JsonObject } {
  const { pod } = readTemplate(object, [], true, false);
  const optIns = optInsOf(at(object, 'metadata'));
  const { volumes = [], ephemeralContainers: _, serviceAccount: __, ...spec } = pod.spec;
  const kept = volumes.filter(({ name = '' }) => !TOKEN_VOLUME.test(name)).map(bareVolume);
  // Only a host path's mount matters, for whether it is read-only; only a host port, and what hostNetwork makes one.
  const mounted = new Set(kept.filter(({ hostPath }) => hostPath).map(({ name }) => name));
  for (const { container } of containersOf(pod)) {
    container.volumeMounts = container.volumeMounts?.filter(({ name }) => mounted.has(name));
    container.ports = container.ports?.filter(({ hostPort }) => hostPort || spec.hostNetwork);
  }
  const plain = (all: Record<string, string> = {}): JsonObject =>
    Object.fromEntries(Object.entries(all).filter(([, value]) => PLAIN_VALUE.test(value)));
  const asJson = (own: PodSpec): JsonObject => objectAt(JSON.parse(JSON.stringify(own)));
  const policies = Object.values(POLICY_KEYS).map((key) => [key, stringAt(object, 'metadata', 'annotations', key)]);
  return {
    labels: plain(optIns?.labels),
    annotations: {
      ...Object.fromEntries(Object.entries(pod.metadata.annotations).filter(([key]) => isAdmissionAnnotation(key))),
      ...plain(optIns?.annotations),
      ...Object.fromEntries(policies.filter(([, name]) => name)),
    },
    spec: {
      ...objectAt(pruned(asJson({ ...spec, serviceAccountName: serviceAccountOf(pod) }))),
      ...(kept.length > 0 && asJson({ volumes: kept })),
    },
  };
}
