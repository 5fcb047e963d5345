// Every injector that has a model.

import { remember } from '../../base/collections.ts';
import { listAt } from '../../base/json.ts';
import type { SettingValue } from '../../workloads/addons/settings.ts';
import type { Surroundings } from '../../workloads/pod-source.ts';
import { daprInjector } from './dapr.ts';
import { datadogInjector } from './datadog.ts';
import type { Injector } from './injector.ts';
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

const selecting = new WeakMap<Surroundings, boolean>();

/** Whether some injector is set to read any label, or to inject a pod that says nothing. */
export function hasSelectors(around: Surroundings): boolean {
  const { settings } = around;
  const isSet = ({ value }: SettingValue): boolean => value === true || listAt(value).length > 0;
  return remember(selecting, around, () =>
    INJECTORS.some(({ addon, selectors }) => selectors?.some((name) => settings(addon.name, name).some(isSet))),
  );
}
