// Follows Dapr at d8450742ce: pkg/injector/patcher/sidecar_container.go and pkg/injector/service/.

import { type Addon, variable } from '../../workloads/addons/addon.ts';
import { DROP_ALL, NO_ESCALATION } from '../../workloads/operators/contexts.ts';
import type { Cause } from '../violation.ts';
import {
  type Injected,
  type InjectionRequest,
  type Injector,
  listIn,
  type Sizing,
  sizedBy,
  tokenVolume,
  volumesWith,
  withLists,
} from './injector.ts';

const DROP = 'sidecarDropALLCapabilities';

const addon: Addon = {
  name: 'dapr',
  title: 'Dapr',
  image: /dapr(?:io)?\/injector[:@]/,
  settings: {
    [DROP]: { type: 'boolean', about: `Dapr's dapr_sidecar_injector.${DROP}`, fallback: false, others: [true] },
    sidecarRunAsNonRoot: { type: 'boolean', about: "Dapr's dapr_sidecar_injector.sidecarRunAsNonRoot", fallback: true },
  },
  container: (container) => ({
    [DROP]: variable(container, 'SIDECAR_DROP_ALL_CAPABILITIES'),
    sidecarRunAsNonRoot: variable(container, 'SIDECAR_RUN_AS_NON_ROOT'),
  }),
  chart: {
    name: /^dapr$/,
    publisher: /dapr/,
    read: (values) => values.at('dapr_sidecar_injector').pick(DROP, 'sidecarRunAsNonRoot'),
  },
};

const sizing: Sizing = { annotation: (bound, resource) => `dapr.io/sidecar-${resource}-${bound.slice(0, -1)}` };

function optIn({ onPod }: InjectionRequest): Cause | 'out' | undefined {
  const asking = onPod('annotations', 'dapr.io/enabled');
  return asking && (/^(?:y|yes|true|t|on|1)$/i.test(asking.value.trim()) ? asking.cause : 'out');
}

function inject({ pod, settings, isBare, onPod }: InjectionRequest): Injected {
  const own = listIn(pod, 'containers');
  if (own.some((one) => one.at('name').text === 'daprd')) return { pod };
  const variables = onPod('annotations', 'dapr.io/env');
  const installsCertificates = /(?:^|,)\s*SSL_CERT_DIR=/.test(variables?.value ?? '');
  const type = onPod('annotations', 'dapr.io/sidecar-seccomp-profile-type')?.value;
  const drops = settings.since('1.11') && settings.isOn(DROP);
  const securityContext = {
    ...NO_ESCALATION,
    runAsNonRoot: !installsCertificates && settings.isOn('sidecarRunAsNonRoot'),
    readOnlyRootFilesystem: !installsCertificates,
    capabilities: settings.switched(drops ? DROP_ALL.capabilities : undefined, DROP, true),
    seccompProfile: type ? { type } : undefined,
  };
  return {
    pod: withLists(pod, {
      containers: [
        ...own,
        { name: 'daprd', securityContext, resources: sizedBy(sizing, (key) => onPod('annotations', key)) },
      ],
      volumes: volumesWith(pod, [tokenVolume('dapr-identity-token')]),
    }),
    causes: [installsCertificates ? variables?.cause : undefined],
    uncertainty: isBare && "whether the pod's creator is on Dapr's list of allowed accounts",
  };
}

export const daprInjector: Injector = {
  addon,
  keys: { annotations: /^dapr\.io\/(?:enabled|env|sidecar-seccomp-profile-type)$/ },
  adds: /^daprd$/,
  mode: DROP,
  sizing,
  optIn,
  inject,
};
