// Decides which controller serves a Gateway.

import { ABSENT, type Field, fieldIn } from '../../fields/field.ts';
import { lookedUp, type Resource } from '../model.ts';

export const GATEWAY_GROUP = 'gateway.networking.k8s.io';
export const GATEWAY_CLASSES = lookedUp(GATEWAY_GROUP, 'GatewayClass');

/** Istio creates these classes itself. */
const BUILT_IN_CLASSES = new Map([
  ['istio', 'istio.io/gateway-controller'],
  ['istio-waypoint', 'istio.io/mesh-controller'],
  ['istio-east-west', 'istio.io/eastwest-controller'],
  ['istio-agentgateway', 'istio.io/agentgateway-controller'],
  ['istio-agentgateway-waypoint', 'istio.io/agentgateway-waypoint-controller'],
]);

export function gatewayClassOf({ spec, around }: Resource): { name: string; controller?: string; spec: Field } {
  const name = spec.at('gatewayClassName').text ?? '';
  const found = around.find(`${GATEWAY_GROUP}/GatewayClass`, undefined, name);
  const own = found ? fieldIn(found.manifest).at('spec') : ABSENT;
  return { name, controller: own.at('controllerName').text ?? BUILT_IN_CLASSES.get(name), spec: own };
}
