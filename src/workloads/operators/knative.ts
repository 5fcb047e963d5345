// Follows Knative Serving 1.23: pkg/apis/serving/v1/revision_defaults.go and pkg/reconciler/revision/resources/queue.go.

import { type Addon, configMap, onlySet, type Shown } from '../addons/addon.ts';
import type { AddonSettings } from '../addons/settings.ts';
import type { Field } from '../fields/field.ts';
import { merged, orElse } from '../fields/merge.ts';
import { CONFINED, DROP_ALL, NO_ESCALATION, NON_ROOT, READ_ONLY, RUNTIME_DEFAULT } from './contexts.ts';
import { lookedUp, type Model, type PodDraft, type Resource } from './model.ts';

const FLAG = 'secure-pod-defaults';

function readConfigMap(object: Field, name: string, namespace: string): Shown | undefined {
  const isServings =
    /serving/.test(namespace) || object.at('metadata', 'labels', 'app.kubernetes.io/name').text === 'knative-serving';
  if (name !== 'config-features' || !(isServings || object.at('data', FLAG).isSet)) return undefined;
  return object.at('data').pick(FLAG);
}

function readOperatorConfig(object: Field): Shown {
  const config = object.at('spec', 'config');
  return onlySet({
    [FLAG]: orElse(config.at('features', FLAG), config.at('config-features', FLAG)),
    version: object.at('spec', 'version'),
  });
}

const addon: Addon = {
  name: 'knative',
  title: 'Knative',
  version: '1.23',
  settings: {
    [FLAG]: {
      type: ['disabled', 'enabled', 'AllowRootBounded'],
      about: `${FLAG} in Knative's config-features`,
      fallback: 'disabled',
      others: ['enabled'],
    },
  },
  objects: [
    { kind: configMap(/name["']?:\s*["']?config-features\b/), read: readConfigMap },
    ...lookedUp('operator.knative.dev', 'KnativeServing').map((kind) => ({ kind, read: readOperatorConfig })),
  ],
};

function secured(container: Field, podContext: Field, settings: AddonSettings): Field {
  const mode = settings.get(FLAG).text;
  const context = container.at('securityContext');
  if (mode === 'disabled') return context;
  const hasLowPort = container.at('ports').items.some((one) => Number(one.at('containerPort').value) < 1024);
  const capabilities = { ...DROP_ALL.capabilities, add: hasLowPort ? ['NET_BIND_SERVICE'] : undefined };
  const defaults = {
    ...NO_ESCALATION,
    ...(!podContext.at('seccompProfile', 'type').isSet && RUNTIME_DEFAULT),
    ...(mode === 'enabled' && settings.since('1.12') && !podContext.at('runAsNonRoot').isSet && NON_ROOT),
  };
  return merged(defaults, context).with({ capabilities: orElse(context.at('capabilities'), capabilities) });
}

function pods({ name, spec, settings }: Resource): PodDraft[] {
  const template = spec.at('template');
  const podContext = template.at('spec', 'securityContext');
  const completed = (list: string, unnamed: string): Field[] =>
    template.at('spec', list).items.map((container, index, all) =>
      container.with({
        name: container.at('name').text ?? (all.length > 1 ? `${unnamed}-${index}` : unnamed),
        securityContext: secured(container, podContext, settings),
        // Knative gives a port its number if it has none.
        ports: container.at('ports').items.filter((one) => one.at('containerPort').isSet),
      }),
    );
  const queue = {
    name: 'queue-proxy',
    securityContext: { ...CONFINED, ...NON_ROOT, ...READ_ONLY, ...(settings.since('1.12') && RUNTIME_DEFAULT) },
  };
  const pod = template.with({
    spec: template.at('spec').with({
      // Knative's own webhook refuses a pod context unless a feature allows it, so no fix may add one.
      securityContext: podContext.isSet ? podContext : undefined,
      initContainers: completed('initContainers', 'init-container'),
      containers: [...completed('containers', 'user-container'), queue],
    }),
  });
  return [
    {
      pod,
      through: 'Deployment',
      name: `${template.at('metadata', 'name').text ?? `${name}-*`}-deployment`,
      anchor: template,
    },
  ];
}

export const knativeModel: Model = { addon, group: 'serving.knative.dev', kinds: ['Service', 'Configuration'], pods };
