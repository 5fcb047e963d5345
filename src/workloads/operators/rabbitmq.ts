// Follows the RabbitMQ cluster operator 2.22: internal/resource/statefulset.go.

import type { Json } from '../../base/json.ts';
import { HOST_NAMESPACES } from '../../kube/pod.ts';
import type { Addon } from '../addons/addon.ts';
import { built, type Draft, Field } from '../fields/field.ts';
import { merged } from '../fields/merge.ts';
import { ports, READ_ONLY, RESTRICTED, RESTRICTED_POD, UNPRIVILEGED } from './contexts.ts';
import type { Model, PodDraft, Resource } from './model.ts';

const addon: Addon = {
  name: 'rabbitmq',
  title: 'the RabbitMQ operator',
  version: '2.22',
  previous: '2.21',
  image: /rabbitmq(?:operator)?[/-]cluster-operator[:@]/,
};

/** From 2.22 the operator strips these from an override. */
function sanitized(override: Field): Field {
  const without = (context: Field, key: string, value: Json): Record<string, Draft> =>
    context.at(key).value === value ? { [key]: undefined } : {};
  const containers = (list: string): Draft => {
    const items = override.at(list).items.map((container) => {
      const context = container.at('securityContext');
      if (context.keys.length === 0) return container;
      const securityContext = context.with({
        ...without(context, 'privileged', true),
        ...without(context, 'allowPrivilegeEscalation', true),
        ...without(context, 'runAsUser', 0),
        ...without(context, 'runAsNonRoot', false),
        ...(context.at('capabilities').isSet && { capabilities: context.at('capabilities').with({ add: undefined }) }),
      });
      return container.with({ securityContext });
    });
    // The list's own route tells where a new entry goes.
    return new Field(built(items).value, (path) => override.at(list).route(path));
  };
  return override.with({
    ...Object.fromEntries([...HOST_NAMESPACES, 'serviceAccountName'].map((key) => [key, undefined])),
    volumes: override.at('volumes').items.filter((one) => !one.at('hostPath').isSet),
    initContainers: containers('initContainers'),
    containers: containers('containers'),
  });
}

function isEmpty(context: Field): boolean {
  return context.isSet && context.keys.length === 0;
}

function pods({ name, spec, settings }: Resource): PodDraft[] {
  const template = spec.at('override', 'statefulSet', 'spec', 'template');
  const written = template.at('spec');
  const isHardened = settings.since('2.17');
  const securityContext = isHardened ? { ...RESTRICTED, ...UNPRIVILEGED, ...READ_ONLY } : undefined;
  const vault = spec.at('secretBackend', 'vault');
  const updatesUser = vault.at('defaultUserPath').isSet && vault.at('defaultUserUpdaterImage').value !== '';
  const defaults = {
    serviceAccountName: `${name}-server`,
    securityContext: { runAsUser: 999, fsGroup: 0, ...(isHardened && RESTRICTED_POD) },
    initContainers: [{ name: 'setup-container', securityContext }],
    containers: [
      { name: 'rabbitmq', securityContext, ports: ports(4369, 5672, 15672, 15692) },
      updatesUser && { name: 'default-user-credential-updater' },
    ],
  };
  const whole = merged(defaults, written.isSet && settings.since('2.22') ? sanitized(written) : written);
  // An empty context removes the default; for a container the operator goes by its place in the list.
  const emptied = (list: string): Field[] =>
    whole.at(list).items.map((container, index) => {
      const own = written.at(list, index, 'securityContext');
      return isEmpty(own) ? container.with({ securityContext: own }) : container;
    });
  const context = written.at('securityContext');
  const { address } = context.route([]);
  const removal = address && !context.isSet ? { ...address, value: {} } : undefined;
  const podSpec = whole.with({
    securityContext: isEmpty(context) ? context : whole.at('securityContext').noting(() => ({ removal })),
    initContainers: emptied('initContainers'),
    containers: emptied('containers'),
  });
  return [
    { pod: { metadata: template.at('metadata'), spec: podSpec }, through: 'StatefulSet', name: `${name}-server` },
  ];
}

export const rabbitMqModel: Model = { addon, group: 'rabbitmq.com', kinds: ['RabbitmqCluster'], pods };
