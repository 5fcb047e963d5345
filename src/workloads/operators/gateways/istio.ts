// Follows Istio 1.30: istio-discovery/files/{kube-gateway,waypoint,agentgateway*}.yaml and gatewaycommon/deploymentcontroller.go.

import { configMap } from '../../addons/addon.ts';
import type { AddonSettings } from '../../addons/settings.ts';
import { embedded } from '../../fields/embedded.ts';
import { ABSENT, built, type Field, fieldIn } from '../../fields/field.ts';
import { orElse, patched } from '../../fields/merge.ts';
import { CONFINED, NON_ROOT, ports, READ_ONLY, UNPRIVILEGED } from '../contexts.ts';
import { ISTIO } from '../istio-settings.ts';
import { type Model, type PodDraft, type Resource, uncertainty } from '../model.ts';
import { GATEWAY_CLASSES, GATEWAY_GROUP, gatewayClassOf } from './gateway-class.ts';

/** By controller. A waypoint has no pod context, and its seccomp profile on the container. */
const TEMPLATES = new Map<string | undefined, { container: string; isWaypoint?: boolean; hasSuffix?: boolean }>([
  ['istio.io/gateway-controller', { container: 'istio-proxy', hasSuffix: true }],
  ['istio.io/mesh-controller', { container: 'istio-proxy', isWaypoint: true }],
  ['istio.io/eastwest-controller', { container: 'istio-proxy', isWaypoint: true }],
  ['istio.io/agentgateway-controller', { container: 'agentgateway' }],
  ['istio.io/agentgateway-waypoint-controller', { container: 'agentgateway', isWaypoint: true }],
]);

/** The pod context of a gateway, whether Istio deploys it or injects it. */
export function gatewayPodContext(settings: AddonSettings, withSeccomp: boolean): Field {
  const seccompProfile = withSeccomp ? settings.get('gatewaySeccompProfile') : undefined;
  const sysctls = [{ name: 'net.ipv4.ip_unprivileged_port_start', value: '0' }];
  const configured = settings.get('gatewaySecurityContext');
  return configured.keys.length > 0 ? configured : built({ sysctls, seccompProfile });
}

/** A Gateway that names addresses is served by a Deployment of the user's own. */
function isManaged(spec: Field): boolean {
  const [address, other] = spec.at('addresses').items;
  return !other && (address?.at('type').text ?? 'IPAddress') === 'IPAddress';
}

/** Undefined for a ConfigMap that is not in the scan. */
function overlayOf({ spec, namespace, around }: Resource): Field | undefined {
  const name = spec.at('infrastructure', 'parametersRef', 'name').text;
  const found = name === undefined ? undefined : around.find('/ConfigMap', namespace, name);
  if (!found) return name === undefined ? ABSENT : undefined;
  return embedded(fieldIn(found.manifest).at('data', 'deployment'))?.at('spec', 'template');
}

/** The overlay that a labelled ConfigMap gives every Gateway of a class. */
function classOverlay(gatewayClass: string, { around }: Resource): Field {
  const objects = around.all('/ConfigMap').map(({ manifest }) => fieldIn(manifest));
  const own = objects.find(
    (one) => one.at('metadata', 'labels', 'gateway.istio.io/defaults-for-class').text === gatewayClass,
  );
  return (own && embedded(own.at('data', 'deployment'))?.at('spec', 'template')) ?? ABSENT;
}

function pods(resource: Resource): PodDraft[] {
  const { object, spec, settings, around } = resource;
  const gatewayClass = gatewayClassOf(resource);
  const { container, isWaypoint, hasSuffix } = TEMPLATES.get(gatewayClass.controller) ?? {};
  if (!container || !isManaged(spec)) return [];
  const annotations = object.at('metadata', 'annotations');
  const account = hasSuffix ? `${resource.name}-${gatewayClass.name}` : resource.name;
  const name = annotations.at('gateway.istio.io/name-override').text ?? account;
  const securityContext = {
    ...CONFINED,
    ...NON_ROOT,
    ...UNPRIVILEGED,
    ...READ_ONLY,
    // On OpenShift the user comes from the namespace's range, which every SCC accepts as it does its own default.
    ...(!around.openshift && { runAsUser: 1337, runAsGroup: 1337 }),
    seccompProfile: isWaypoint ? settings.get('gatewaySeccompProfile') : undefined,
  };
  const unpatched = {
    metadata: { labels: { 'sidecar.istio.io/inject': 'false' } },
    spec: {
      serviceAccountName: orElse(annotations.at('gateway.istio.io/service-account'), account),
      securityContext: isWaypoint ? undefined : gatewayPodContext(settings, true),
      containers: [{ name: container, securityContext, ports: ports(15020, 15021, 15090) }],
    },
  };
  const overlay = overlayOf(resource);
  const uncertainties = [!overlay && uncertainty('the ConfigMap in its parametersRef, which the scan does not hold')];
  const pod = patched(patched(unpatched, classOverlay(gatewayClass.name, resource)), overlay ?? ABSENT);
  return [{ pod, through: 'Deployment', name, uncertainties }];
}

export const istioGatewayModel: Model = {
  addon: ISTIO,
  group: GATEWAY_GROUP,
  kinds: ['Gateway'],
  reads: [
    ...GATEWAY_CLASSES,
    configMap(/\b(?:deployment|horizontalPodAutoscaler|podDisruptionBudget)["']?:[ \t]*["|>]/),
  ],
  pods,
};
