// Decides which labels and annotations, on a pod or a Namespace, can ask for an injection or shape one.
// Namespaces and recorded pods are read below the injectors, so the list is here. An injector sees no key that it lacks.

import { at, isObject, type Json } from '../base/json.ts';

export interface OptIns {
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

const KEYS: Record<keyof OptIns, RegExp> = {
  labels:
    /^(?:istio-injection|istio\.io\/rev|sidecar\.istio\.io\/inject|config\.linkerd\.io\/admission-webhooks|admission\.datadoghq\.com\/(?:enabled|config\.mode))$/,
  annotations: new RegExp(
    `^(?:${[
      'sidecar\\.istio\\.io/(?:inject|interceptionMode|capNetBindService|nativeSidecar|userVolume|status)',
      'inject\\.istio\\.io/templates|proxy\\.istio\\.io/config',
      'linkerd\\.io/inject',
      'config\\.(?:alpha\\.|beta\\.)?linkerd\\.io/(?:close-wait-timeout|enable-debug-sidecar|proxy-(?:uid|gid|await|enable-native-sidecar))',
      'vault\\.hashicorp\\.com/agent-(?:inject|inject-status|init-first|pre-populate(?:-only)?|run-as-.*|set-security-context|(?:init-)?json-patch)',
      'instrumentation\\.opentelemetry\\.io/(?:inject-.*|.*container-names|otel-go-auto-target-exe)|sidecar\\.opentelemetry\\.io/inject',
      'dapr\\.io/(?:enabled|env|sidecar-seccomp-profile-type)',
      'volsync\\.backube/privileged-movers',
    ].join('|')})$`,
  ),
};

/** These only set a sidecar's requests and limits, so an unknown value matters only under a LimitRange or a quota. */
const SIZING_KEY = new RegExp(
  `^(?:${[
    'sidecar\\.istio\\.io/proxy(?:CPU|Memory)(?:Limit)?',
    '(?:config\\.linkerd\\.io/proxy|dapr\\.io/sidecar)-(?:cpu|memory)-(?:request|limit)',
    'vault\\.hashicorp\\.com/agent-(?:requests|limits)-(?:cpu|mem)',
  ].join('|')})$`,
);

export function isOptIn(field: keyof OptIns, key: string): boolean {
  return KEYS[field].test(key) || (field === 'annotations' && SIZING_KEY.test(key));
}

export const OPT_IN_KEY = new RegExp(`${KEYS.labels.source}|${KEYS.annotations.source}`);

/** Undefined for an object with none, as most are. The API takes only strings, so other values are left out. */
export function optInsOf(metadata: Json | undefined): OptIns | undefined {
  let found: OptIns | undefined;
  for (const field of ['labels', 'annotations'] as const) {
    const all = at(metadata, field);
    if (!isObject(all)) continue;
    for (const key in all) {
      const value = all[key];
      if (typeof value !== 'string' || !isOptIn(field, key)) continue;
      found ??= { labels: {}, annotations: {} };
      found[field][key] = value;
    }
  }
  return found;
}
