// Follows the OpenTelemetry operator 0.158: internal/manifests/collector/{container,deployment,daemonset,statefulset}.go.

import type { Addon, Shown } from '../addons/addon.ts';
import { embedded } from '../fields/embedded.ts';
import { ABSENT, built, type Field } from '../fields/field.ts';
import { merged, orElse } from '../fields/merge.ts';
import { ports } from './contexts.ts';
import type { Model, PodDraft, Resource } from './model.ts';

/** An argument that is absent shows nothing, as the operator also reads variables and a file. */
function flagIn(args: Field, language: string): Field | undefined {
  const flag = args.items.findLast(({ text }) => text?.startsWith(`--enable-${language}-instrumentation`));
  return flag ? flag.as(flag.text?.split('=')[1] ?? true) : undefined;
}

function flagsIn(args: Field): Shown {
  return { go: flagIn(args, 'go'), nginx: flagIn(args, 'nginx') };
}

export const OPENTELEMETRY: Addon = {
  name: 'opentelemetry',
  title: 'the OpenTelemetry operator',
  version: '0.158',
  image: /[/"' ]opentelemetry-operator[:@]/,
  settings: {
    // Both are off by default, but whoever asks for one has most likely switched it on.
    go: {
      type: 'boolean',
      about: "the OpenTelemetry operator's --enable-go-instrumentation",
      fallback: true,
      others: [false],
    },
    nginx: {
      type: 'boolean',
      about: "the OpenTelemetry operator's --enable-nginx-instrumentation",
      fallback: true,
      others: [false],
    },
  },
  container: (container) => flagsIn(container.at('args')),
};

const MODES = new Map<string, PodDraft['through']>([
  ['deployment', 'Deployment'],
  ['daemonset', 'DaemonSet'],
  ['statefulset', 'StatefulSet'],
]);

/** Those of the ports that the operator works out from the configuration which are plain to see. */
function inferredPorts(spec: Field): number[] {
  const config = embedded(spec.at('config')) ?? ABSENT;
  const otlp = config.at('receivers', 'otlp', 'protocols');
  const portOf = (protocol: string): number =>
    Number(/:(\d+)$/.exec(otlp.at(protocol, 'endpoint').text ?? '')?.[1] ?? (protocol === 'grpc' ? 4317 : 4318));
  return [...(config.at('service', 'telemetry', 'metrics').isSet ? [] : [8888]), ...otlp.keys.map(portOf)];
}

export function collectorContainer(spec: Field): Field {
  const written = spec.at('ports').items;
  const inferred = inferredPorts(spec).filter((port) => !written.some((one) => one.at('port').value === port));
  const own = written.map((one) => ({ containerPort: one.at('port'), ...one.pick('hostPort', 'protocol') }));
  return built({
    name: 'otc-container',
    ...spec.pick('securityContext', 'volumeMounts'),
    ports: [...own, ...ports(...inferred)],
  });
}

function allocatorPod(name: string, spec: Field): PodDraft {
  const pod = {
    metadata: { annotations: spec.at('podAnnotations') },
    spec: {
      ...spec.pick('hostNetwork', 'volumes', 'initContainers'),
      serviceAccountName: orElse(spec.at('serviceAccount'), `${name}-targetallocator`),
      securityContext: spec.at('podSecurityContext'),
      containers: [...spec.at('additionalContainers').items, { name: 'ta-container', ...spec.pick('securityContext') }],
    },
  };
  return { pod, through: 'Deployment', role: 'the target allocator', name: `${name}-targetallocator`, anchor: spec };
}

function pods({ kind, name, object, spec }: Resource): PodDraft[] {
  if (kind === 'TargetAllocator') return [{ ...allocatorPod(name, spec), role: undefined }];
  // As a sidecar it is judged in the pods that ask for it.
  const through = MODES.get(spec.at('mode').text ?? 'deployment');
  if (!through) return [];
  const metadata = object.at('metadata');
  const pod = {
    metadata: {
      labels: metadata.at('labels'),
      annotations: merged(metadata.at('annotations'), spec.at('podAnnotations')),
    },
    spec: {
      ...spec.pick('hostNetwork', 'hostPID', 'hostUsers', 'shareProcessNamespace', 'volumes', 'initContainers'),
      serviceAccountName: orElse(spec.at('serviceAccount'), `${name}-collector`),
      securityContext: spec.at('podSecurityContext'),
      containers: [...spec.at('additionalContainers').items, collectorContainer(spec)],
    },
  };
  const allocator = spec.at('targetAllocator');
  return [
    { pod, through, name: `${name}-collector` },
    ...(allocator.at('enabled').value === true ? [allocatorPod(name, allocator)] : []),
  ];
}

export const openTelemetryModel: Model = {
  addon: OPENTELEMETRY,
  group: 'opentelemetry.io',
  kinds: ['OpenTelemetryCollector', 'TargetAllocator'],
  pods,
};
