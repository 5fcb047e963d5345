// Follows vault-k8s 1.7: agent-inject/agent/{agent,annotations,container_sidecar,container_init_sidecar}.go.

import { CONTAINER_SHAPE } from '../../kube/template.ts';
import { type Addon, booleanOf, variable } from '../../workloads/addons/addon.ts';
import { ABSENT, built, type Draft, type Field, unedited } from '../../workloads/fields/field.ts';
import { jsonPatched } from '../../workloads/fields/json-patch.ts';
import { orElse } from '../../workloads/fields/merge.ts';
import { CONFINED, READ_ONLY } from '../../workloads/operators/contexts.ts';
import type { Cause } from '../violation.ts';
import {
  conformed,
  emptyDirs,
  type Injected,
  type InjectionRequest,
  type Injector,
  idIn,
  listIn,
  type Mark,
  type Sizing,
  sizedBy,
  volumesWith,
  withLists,
} from './injector.ts';

const DEFAULT_RESOURCES = { requests: { cpu: '250m', memory: '64Mi' }, limits: { cpu: '500m', memory: '128Mi' } };

const sizing: Sizing = {
  annotation: (bound, resource) => `vault.hashicorp.com/agent-${bound}-${resource.replace('memory', 'mem')}`,
  setting: 'resources',
};

/** @param read gives one of the four values, by its resource and `Request` or `Limit`. */
function agentResources(read: (resource: string, bound: string) => Field | undefined): Field | undefined {
  const list = (bound: string, defaults: Record<string, string>): Draft => ({
    cpu: orElse(read('cpu', bound) ?? ABSENT, defaults.cpu),
    memory: orElse(read('mem', bound) ?? ABSENT, defaults.memory),
  });
  const { requests, limits } = DEFAULT_RESOURCES;
  const first = read('cpu', 'Request');
  return (
    first && unedited(first.as(built({ requests: list('Request', requests), limits: list('Limit', limits) }).value))
  );
}

const addon: Addon = {
  name: 'vault',
  title: "Vault's agent injector",
  version: '1.7',
  image: /[/"' ]vault-k8s[:@]/,
  settings: {
    setSecurityContext: {
      type: 'boolean',
      about: "the Vault injector's AGENT_INJECT_SET_SECURITY_CONTEXT, which its chart's global.openshift switches off",
      fallback: true,
      others: [false],
    },
    runAsUser: { type: 'string', about: "the Vault injector's AGENT_INJECT_RUN_AS_USER", fallback: '100' },
    runAsGroup: { type: 'string', about: "the Vault injector's AGENT_INJECT_RUN_AS_GROUP", fallback: '1000' },
    runAsSameUser: { type: 'boolean', about: "the Vault injector's AGENT_INJECT_RUN_AS_SAME_USER", fallback: false },
    resources: {
      type: 'map',
      about: "the Vault injector's agentDefaults, as requests and limits",
      fallback: DEFAULT_RESOURCES,
    },
  },
  container: (container) => ({
    setSecurityContext: variable(container, 'AGENT_INJECT_SET_SECURITY_CONTEXT'),
    runAsUser: variable(container, 'AGENT_INJECT_RUN_AS_USER'),
    runAsGroup: variable(container, 'AGENT_INJECT_RUN_AS_GROUP'),
    runAsSameUser: variable(container, 'AGENT_INJECT_RUN_AS_SAME_USER'),
    resources: agentResources((resource, bound) =>
      variable(container, `AGENT_INJECT_${resource}_${bound}`.toUpperCase()),
    ),
  }),
  chart: {
    name: /^vault$/,
    read(values) {
      const variables = values.at('injector', 'extraEnvironmentVars');
      const stated = variables.at('AGENT_INJECT_SET_SECURITY_CONTEXT');
      const asText = (field: Field): Field => (field.isSet ? field.as(`${field.value}`) : field);
      const openshift = values.at('global', 'openshift');
      return {
        runAsUser: asText(variables.at('AGENT_INJECT_RUN_AS_USER')),
        runAsGroup: asText(variables.at('AGENT_INJECT_RUN_AS_GROUP')),
        runAsSameUser: variables.at('AGENT_INJECT_RUN_AS_SAME_USER'),
        resources: agentResources((resource, bound) => values.at('injector', 'agentDefaults', resource + bound)),
        setSecurityContext: stated.isSet || !openshift.isSet ? stated : openshift.as(!booleanOf(openshift.value)),
      };
    },
  },
};

function annotation({ onPod }: InjectionRequest, name: string): Mark | undefined {
  return onPod('annotations', `vault.hashicorp.com/agent-${name}`);
}

function optIn(request: InjectionRequest): Cause | 'out' | undefined {
  const asking = annotation(request, 'inject');
  const isSkipped =
    annotation(request, 'inject-status')?.value === 'injected' ||
    ['kube-system', 'kube-public'].includes(request.context.request.namespace);
  return asking && (booleanOf(asking.value) && !isSkipped ? asking.cause : 'out');
}

function agentContext(request: InjectionRequest): Draft {
  const { pod, settings } = request;
  const stated = booleanOf(annotation(request, 'set-security-context')?.value);
  const namesUser = ['user', 'group', 'same-user'].some((key) => annotation(request, `run-as-${key}`));
  if (!(stated ?? (namesUser || settings.isOn('setSecurityContext')))) return undefined;
  const first = pod.at('spec', 'containers', 0, 'securityContext', 'runAsUser');
  const isSame =
    (booleanOf(annotation(request, 'run-as-same-user')?.value) ?? settings.isOn('runAsSameUser')) && first.isSet;
  const runAsUser = built(
    isSame ? first : (idIn(annotation(request, 'run-as-user')) ?? Number(settings.get('runAsUser').text)),
  );
  const runAsGroup = idIn(annotation(request, 'run-as-group')) ?? Number(settings.get('runAsGroup').text);
  return { ...CONFINED, ...READ_ONLY, runAsUser, runAsGroup, runAsNonRoot: runAsUser.value !== 0 && runAsGroup !== 0 };
}

function inject(request: InjectionRequest): Injected {
  const { pod } = request;
  const isOn = (name: string): boolean | undefined => booleanOf(annotation(request, name)?.value);
  const securityContext = agentContext(request);
  const resources = sizedBy(
    sizing,
    (key) => request.onPod('annotations', key),
    (bound, resource) => request.settings.get('resources').at(bound, resource),
  );
  const agent = (name: string, patch: string): Field | undefined =>
    jsonPatched({ name, securityContext, resources }, built(annotation(request, patch)?.value));
  const patchedInit = agent('vault-agent-init', 'init-json-patch');
  const patchedSidecar = agent('vault-agent', 'json-patch');
  const init =
    isOn('pre-populate') !== false &&
    conformed(patchedInit ?? built({ name: 'vault-agent-init', securityContext, resources }), CONTAINER_SHAPE);
  const sidecar =
    !isOn('pre-populate-only') &&
    conformed(patchedSidecar ?? built({ name: 'vault-agent', securityContext, resources }), CONTAINER_SHAPE);
  const own = listIn(pod, 'initContainers');
  return {
    pod: withLists(pod, {
      initContainers: isOn('init-first') ? [init, ...own] : [...own, init],
      containers: [...listIn(pod, 'containers'), sidecar],
      volumes: volumesWith(pod, emptyDirs('home-init', 'home-sidecar', 'vault-secrets')),
    }),
    causes: ['set-security-context', 'run-as-user', 'run-as-group', 'json-patch', 'init-json-patch'].map(
      (name) => annotation(request, name)?.cause,
    ),
    uncertainty: !(patchedInit && patchedSidecar) && "the agent's JSON patch, which podgate cannot follow",
  };
}

export const vaultInjector: Injector = {
  addon,
  keys: {
    annotations:
      /^vault\.hashicorp\.com\/agent-(?:inject|inject-status|init-first|pre-populate(?:-only)?|run-as-.*|set-security-context|(?:init-)?json-patch)$/,
  },
  adds: /^vault-agent(?:-init)?$/,
  mode: 'setSecurityContext',
  sizing,
  optIn,
  inject,
};
