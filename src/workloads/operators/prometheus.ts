// Follows prometheus-operator 0.93: pkg/prometheus/{server,agent}/statefulset.go, pkg/{alertmanager,thanos}/statefulset.go,
// pkg/operator/config_reloader.go and pkg/k8s/merge.go.

import type { Addon } from '../addons/addon.ts';
import type { Draft } from '../fields/field.ts';
import { merged } from '../fields/merge.ts';
import { CONFINED, ports, READ_ONLY } from './contexts.ts';
import type { Model, PodDraft, Resource } from './model.ts';

const addon: Addon = {
  name: 'prometheus',
  title: 'the Prometheus operator',
  version: '0.93',
  image: /[/"' ]prometheus-operator[:@]/,
};

/** With `reloads`, the release from which it has an init container. */
const KINDS: Record<string, { prefix: string; container: string; web: number; reloads?: string }> = {
  Prometheus: { prefix: 'prometheus', container: 'prometheus', web: 9090, reloads: '0.49' },
  PrometheusAgent: { prefix: 'prom-agent', container: 'prometheus', web: 9090, reloads: '0.49' },
  Alertmanager: { prefix: 'alertmanager', container: 'alertmanager', web: 9093, reloads: '0.64' },
  ThanosRuler: { prefix: 'thanos-ruler', container: 'thanos-ruler', web: 10902 },
};

const MESH_PORTS = [
  { containerPort: 9094, protocol: 'TCP' },
  { containerPort: 9094, protocol: 'UDP' },
];

function pods({ kind, name, spec, settings }: Resource): PodDraft[] {
  const { prefix, container, web = 0, reloads } = KINDS[kind] ?? {};
  const securityContext = settings.since('0.55') ? { ...CONFINED, ...READ_ONLY } : undefined;
  const own = (called: string | undefined, listening: Draft): Draft => ({
    name: called,
    securityContext,
    ports: listening,
  });
  const unlessLocal = (port: number): Draft[] => (spec.at('listenLocal').value === true ? [] : ports(port));
  const isRuler = kind === 'ThanosRuler';
  const containers = [
    own(container, [...unlessLocal(web), ...(kind === 'Alertmanager' ? MESH_PORTS : [])]),
    (!isRuler || spec.at('ruleSelector').isSet) && own('config-reloader', unlessLocal(8080)),
    kind === 'Prometheus' && spec.at('thanos').isSet && own('thanos-sidecar', ports(10902, 10901)),
  ];
  const init = reloads !== undefined && settings.since(reloads);
  const pod = {
    metadata: spec.at('podMetadata'),
    spec: {
      ...spec.pick('securityContext', 'serviceAccountName', 'automountServiceAccountToken', 'volumes', 'hostUsers'),
      hostNetwork: isRuler ? undefined : spec.at('hostNetwork'),
      initContainers: merged(
        [init && own('init-config-reloader', unlessLocal(settings.since('0.75') ? 8081 : 8080))],
        spec.at('initContainers'),
      ),
      containers: merged(containers, spec.at('containers')),
    },
  };
  const through = spec.at('mode').text === 'DaemonSet' ? 'DaemonSet' : 'StatefulSet';
  return [{ pod, through, name: [`${prefix}-${name}`, `${prefix}-${name}-shard`] }];
}

export const prometheusModel: Model = { addon, group: 'monitoring.coreos.com', kinds: Object.keys(KINDS), pods };
