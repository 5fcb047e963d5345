// Follows the Datadog Cluster Agent 7: pkg/clusteragent/admission/mutate/config.

import { customKinds } from '../../kube/kinds.ts';
import { type Addon, booleanOf, onlySet, type Shown, variable } from '../../workloads/addons/addon.ts';
import type { Field } from '../../workloads/fields/field.ts';
import type { Cause } from '../violation.ts';
import {
  type Injected,
  type InjectionRequest,
  type Injector,
  settingCause,
  volumesWith,
  withLists,
} from './injector.ts';

const MODES = ['hostip', 'service', 'socket', 'csi'];
const SOCKET_VOLUME = { name: 'datadog', hostPath: { path: '/var/run/datadog' } };

/** The chart chooses the socket unless both of the agent's sockets are switched off. */
function chartSettings(values: Field): Shown {
  const controller = values.at('clusterAgent', 'admissionController');
  const stated = controller.at('configMode');
  const sockets = [values.at('datadog', 'apm', 'socketEnabled'), values.at('datadog', 'dogstatsd', 'useSocketVolume')];
  const hasNone = sockets.every(({ value }) => booleanOf(value) === false);
  return {
    ...controller.pick('enabled', 'mutateUnlabelled'),
    configMode: stated.text ? stated : stated.as(hasNone ? 'hostip' : undefined),
  };
}

const addon: Addon = {
  name: 'datadog',
  title: "Datadog's admission controller",
  home: { namespace: 'datadog', serviceAccount: 'datadog-cluster-agent' },
  image: /datadog(?:hq)?(?:\.com)?\/cluster-agent[:@]/,
  settings: {
    enabled: { type: 'boolean', about: "Datadog's admissionController.enabled", fallback: true },
    configMode: {
      type: MODES,
      about: "Datadog's admissionController.configMode",
      fallback: 'socket',
      others: ['hostip'],
    },
    mutateUnlabelled: { type: 'boolean', about: "Datadog's admissionController.mutateUnlabelled", fallback: false },
  },
  container(container) {
    const mode = variable(container, 'DD_ADMISSION_CONTROLLER_INJECT_CONFIG_MODE');
    const enabled = variable(container, 'DD_ADMISSION_CONTROLLER_ENABLED');
    // The program's own defaults are not those of its chart.
    return {
      enabled: enabled?.as(enabled.value ?? false),
      configMode: mode?.as(mode.text ?? 'hostip'),
      mutateUnlabelled: variable(container, 'DD_ADMISSION_CONTROLLER_MUTATE_UNLABELLED'),
    };
  },
  chart: { name: /^datadog$/, read: chartSettings },
  objects: customKinds('setting', 'datadoghq.com', 'DatadogAgent').map((kind) => ({
    kind: { ...kind, containing: /kind["']?\s*:\s*["']?DatadogAgent\b/ },
    read(object, _, namespace) {
      const controller = object.at('spec', 'features', 'admissionController');
      return {
        ...controller.pick('enabled', 'mutateUnlabelled'),
        ...onlySet({ configMode: controller.at('agentCommunicationMode') }),
        namespace: object.at('metadata', 'namespace').as(namespace),
      };
    },
  })),
};

function optIn({ onPod, settings, context }: InjectionRequest): Cause | 'out' | undefined {
  const asking = onPod('labels', 'admission.datadoghq.com/enabled');
  if (asking?.value === 'false' || !settings.isOn('enabled')) return 'out';
  if (asking?.value === 'true') return asking.cause;
  const isSkipped = ['kube-system', settings.get('namespace').text].includes(context.request.namespace);
  return settings.isOn('mutateUnlabelled') && !isSkipped
    ? settingCause(settings, 'mutateUnlabelled', 'Datadog changes pods that have no label')
    : undefined;
}

/** Only the socket needs a host path. The other modes add variables, or a CSI volume, which every level allows. */
function inject({ pod, settings, onPod }: InjectionRequest): Injected {
  const label = onPod('labels', 'admission.datadoghq.com/config.mode');
  const own = MODES.find((mode) => mode === label?.value.toLowerCase());
  if ((own ?? settings.get('configMode').text) !== 'socket') return { pod };
  const volume = own ? SOCKET_VOLUME : settings.switched(SOCKET_VOLUME, 'configMode', 'hostip');
  return { pod: withLists(pod, { volumes: volumesWith(pod, [volume]) }), causes: [own ? label?.cause : undefined] };
}

export const datadogInjector: Injector = {
  addon,
  keys: { labels: /^admission\.datadoghq\.com\/(?:enabled|config\.mode)$/ },
  // The containers that bring tracing libraries are not modelled, so those of a running pod count as they are.
  adds: /(?!)/,
  mode: 'configMode',
  selectors: ['mutateUnlabelled'],
  optIn,
  inject,
};
