// Builds the pods that rules show as failing and passing.

import { type JsonObject, mergeDeep, objectAt } from '../base/json.ts';
import type { Example } from './rule.ts';

/** A pod spec with one container. */
export function podSpec(spec: JsonObject = {}, container: JsonObject = {}): JsonObject {
  return { ...spec, containers: [{ name: 'app', image: 'example.com/app:1', ...container }] };
}

export function inContainer(securityContext: JsonObject): JsonObject {
  return podSpec({}, { securityContext });
}

export function inPod(securityContext: JsonObject): JsonObject {
  return podSpec({ securityContext });
}

export function withVolume(source: JsonObject): JsonObject {
  return podSpec({ volumes: [{ name: 'data', ...source }] });
}

const HARDENED = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** A pod that passes `restricted`, and the same with some of its container's context changed; null removes. */
export function restrictedExample(context: JsonObject, spec: JsonObject = {}): Example {
  const changed = Object.entries(objectAt(mergeDeep(HARDENED, context))).filter(([, value]) => value !== null);
  const failing = podSpec(spec, { securityContext: Object.fromEntries(changed) });
  return { level: 'restricted', failing, passing: inContainer(HARDENED) };
}

export const EXAMPLE_CLUSTERS = {
  psp: { cluster: 'kubernetes@1.24', engine: 'psp' },
  scc: { cluster: 'openshift@4.20' },
} as const;
