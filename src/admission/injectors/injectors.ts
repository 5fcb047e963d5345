// Every injector that has a model, and the labels and annotations that they declare.

import { type Json, objectAt } from '../../base/json.ts';
import type { MetadataField, OptIns } from '../../workloads/addons/addon.ts';
import { MODELS } from '../../workloads/operators/models.ts';
import { daprInjector } from './dapr.ts';
import { datadogInjector } from './datadog.ts';
import { type Injector, sizingKeys } from './injector.ts';
import { istioInjector } from './istio/injector.ts';
import { linkerdInjector } from './linkerd.ts';
import { openTelemetryInjector } from './opentelemetry.ts';
import { vaultInjector } from './vault.ts';

/** The server calls webhooks by the names of their configurations, which upstream's charts put in this order. */
export const INJECTORS: readonly Injector[] = [
  daprInjector,
  datadogInjector,
  istioInjector,
  linkerdInjector,
  openTelemetryInjector,
  vaultInjector,
];

const DECLARED = [...INJECTORS, ...MODELS].flatMap(({ keys }) => keys ?? []);
const SIZING_KEYS = new Set(INJECTORS.flatMap(({ sizing }) => (sizing ? sizingKeys(sizing) : [])));

/** Without the sizing keys, whose unknown value matters only under a LimitRange or a quota. */
export const OPT_IN_KEY = new RegExp(
  DECLARED.flatMap((keys) => Object.values(keys).map(({ source }) => source)).join('|'),
);

export function isOptIn(field: MetadataField, key: string): boolean {
  return DECLARED.some((keys) => keys[field]?.test(key)) || (field === 'annotations' && SIZING_KEYS.has(key));
}

/** The API takes only strings, so other values are left out. */
export function optInsOf(metadata: Json | undefined): OptIns | undefined {
  let found: OptIns | undefined;
  for (const field of ['labels', 'annotations'] as const)
    for (const [key, value] of Object.entries(objectAt(metadata, field))) {
      if (typeof value !== 'string' || !isOptIn(field, key)) continue;
      found ??= { labels: {}, annotations: {} };
      found[field][key] = value;
    }
  return found;
}
