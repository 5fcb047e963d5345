// Follows Envoy Gateway 1.9: internal/infrastructure/kubernetes/proxy/resource{,_provider}.go and
// internal/gatewayapi/envoyproxy_merge.go.

import { sha256 } from '../../../tree/blob.ts';
import { type Addon, configMap, type Shown } from '../../addons/addon.ts';
import { embedded } from '../../fields/embedded.ts';
import { ABSENT, type Field, fieldIn } from '../../fields/field.ts';
import { merged, orElse, patched } from '../../fields/merge.ts';
import { ports, RESTRICTED, UNPRIVILEGED } from '../contexts.ts';
import { besideOperator, lookedUp, type Model, type PodDraft, type Resource, uncertainty } from '../model.ts';
import { GATEWAY_CLASSES, GATEWAY_GROUP, gatewayClassOf } from './gateway-class.ts';

const CONTROLLER = 'gateway.envoyproxy.io/gatewayclass-controller';
/** Modelled elsewhere, or served by pods that are there already. */
const ACCOUNTED_FOR = /istio|cilium|traefik|gke/;

function readConfig(config: Field | undefined): Shown {
  return { deployType: config?.at('provider', 'kubernetes', 'deploy', 'type') };
}

const addon: Addon = {
  name: 'envoy-gateway',
  title: 'Envoy Gateway',
  version: '1.9',
  home: { namespace: 'envoy-gateway-system', serviceAccount: 'envoy-gateway' },
  image: /envoyproxy\/gateway[:@]/,
  settings: {
    deployType: {
      type: ['ControllerNamespace', 'GatewayNamespace'],
      about: "Envoy Gateway's provider.kubernetes.deploy.type",
      fallback: 'ControllerNamespace',
    },
  },
  objects: [
    {
      kind: configMap(/\benvoy-gateway\.yaml["']?:/),
      read(object) {
        const text = object.at('data', 'envoy-gateway.yaml');
        return text.isSet ? readConfig(embedded(text)) : undefined;
      },
    },
  ],
  chart: {
    name: /^(?:gateway-helm|envoy-gateway)$/,
    publisher: /envoy/,
    read: (values) => readConfig(values.at('config', 'envoyGateway')),
  },
};

/** Undefined for an EnvoyProxy that is named, and not in the scan. */
function proxySpec(reference: Field, { namespace, around }: Resource): Field | undefined {
  if (!reference.isSet) return ABSENT;
  const home = reference.at('namespace').text ?? namespace;
  const found = around.find('gateway.envoyproxy.io/EnvoyProxy', home, reference.at('name').text ?? '');
  return found && fieldIn(found.manifest).at('spec');
}

function hashedName(owner: string): string {
  return `envoy-${owner.replace('/', '-').slice(0, 48).replace(/-$/, '')}-${sha256(owner).slice(0, 8)}`;
}

function pods(resource: Resource): PodDraft[] {
  const { name, namespace, spec, settings } = resource;
  const gatewayClass = gatewayClassOf(resource);
  if (gatewayClass.controller !== CONTROLLER) {
    if (!ACCOUNTED_FOR.test(gatewayClass.controller ?? gatewayClass.name)) resource.unpredictable();
    return [];
  }
  const ofClass = proxySpec(gatewayClass.spec.at('parametersRef'), resource);
  const own = proxySpec(spec.at('infrastructure', 'parametersRef'), resource);
  if (!own || !ofClass) resource.unpredictable();
  const merges = (own?.at('mergeType').text ?? 'Replace') !== 'Replace';
  const proxy = merges ? merged(ofClass, own) : orElse(own ?? ABSENT, ofClass);
  const provider = proxy.at('provider', 'kubernetes');
  const isDaemonSet = provider.at('envoyDaemonSet').isSet;
  const workload = provider.at(isDaemonSet ? 'envoyDaemonSet' : 'envoyDeployment');
  const defaults = settings.since('1.2')
    ? { ...RESTRICTED, ...UNPRIVILEGED, runAsUser: 65532, runAsGroup: 65532 }
    : undefined;
  const securityContext = orElse(workload.at('container', 'securityContext'), defaults);
  const isBesideGateway = settings.get('deployType').text === 'GatewayNamespace';
  const made = isBesideGateway
    ? name
    : hashedName(proxy.at('mergeGateways').value === true ? gatewayClass.name : `${namespace}/${name}`);
  const unpatched = {
    metadata: workload.at('pod').pick('labels', 'annotations'),
    spec: {
      ...workload.at('pod').pick('securityContext', 'volumes'),
      serviceAccountName: orElse(provider.at('envoyServiceAccount', 'name'), made),
      automountServiceAccountToken: false,
      initContainers: workload.at('initContainers'),
      containers: [
        {
          name: 'envoy',
          securityContext,
          ports: ports(19001, 19003),
          volumeMounts: workload.at('container', 'volumeMounts'),
        },
        { name: 'shutdown-manager', securityContext },
      ],
    },
  };
  const patch = workload.at('patch', 'value', 'spec', 'template');
  // A JSON merge patch replaces a list whole.
  const replaced = workload.at('patch', 'type').text === 'JSONMerge' ? patch.at('spec').keys : [];
  const lists = replaced.filter((key) => Array.isArray(patch.at('spec', key).value)).map((key) => [key, undefined]);
  const pod = patched({ ...unpatched, spec: { ...unpatched.spec, ...Object.fromEntries(lists) } }, patch);
  const { namespace: home, uncertainties = [] } = isBesideGateway ? {} : besideOperator(resource);
  return [
    {
      pod,
      through: isDaemonSet ? 'DaemonSet' : 'Deployment',
      name: workload.at('name').text ?? made,
      namespace: home,
      uncertainties: [
        ...uncertainties,
        !own && uncertainty('an EnvoyProxy that the scan does not hold'),
        !ofClass && (!own?.isSet || merges) && uncertainty('an EnvoyProxy that the scan does not hold'),
      ],
    },
  ];
}

export const envoyGatewayModel: Model = {
  addon,
  group: GATEWAY_GROUP,
  kinds: ['Gateway'],
  reads: [...GATEWAY_CLASSES, ...lookedUp('gateway.envoyproxy.io', 'EnvoyProxy')],
  pods,
};
