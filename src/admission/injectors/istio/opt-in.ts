// Decides whether Istio injects a pod. Follows Istio 1.30: istio-discovery/templates/mutatingwebhook.yaml and pkg/kube/inject/inject.go.

import { selects } from '../../../kube/selector.ts';
import type { Cause } from '../../violation.ts';
import { type InjectionRequest, settingCause } from '../injector.ts';

const INJECT = 'sidecar.istio.io/inject';
const REVISION = 'istio.io/rev';
const IGNORED = ['kube-system', 'kube-public', 'kube-node-lease', 'local-path-storage'];

/** First, labels decide whether the webhook is called at all. */
function webhookCall({ onPod, onNamespace, settings }: InjectionRequest): Cause | 'out' | undefined {
  const own = onPod('labels', INJECT);
  const legacy = onNamespace('labels', 'istio-injection');
  if (own?.value === 'false' || (legacy && legacy.value !== 'enabled')) return 'out';
  const asking =
    legacy ?? onNamespace('labels', REVISION) ?? onPod('labels', REVISION) ?? (own?.value === 'true' ? own : undefined);
  if (asking || own || !settings.isOn('enableNamespacesByDefault')) return asking?.cause;
  return settingCause(settings, 'enableNamespacesByDefault', 'Istio injects every namespace by default');
}

export function istioOptIn(request: InjectionRequest): Cause | 'out' | undefined {
  const { pod, labels, context, settings, onPod } = request;
  const stated = (onPod('labels', INJECT) ?? onPod('annotations', INJECT))?.value;
  if (stated === 'false' || pod.at('spec', 'hostNetwork').value === true || IGNORED.includes(context.request.namespace))
    return 'out';
  const call = webhookCall(request);
  if (!call || call === 'out' || stated === 'true') return call;
  const isSelected = (name: string): boolean =>
    settings.get(name).items.some(({ value = null, keys }) => keys.length > 0 && selects(value, labels));
  if (isSelected('neverInjectSelector')) return 'out';
  return isSelected('alwaysInjectSelector') || settings.isOn('autoInject') ? call : 'out';
}
