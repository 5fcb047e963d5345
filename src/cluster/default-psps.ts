// The PSPs that distributions ship.

import type { JsonObject } from '../base/json.ts';
import { groupBinding, useRole } from './objects.ts';

const ANY = { rule: 'RunAsAny' };
const NON_ZERO = { rule: 'MustRunAs', ranges: [{ min: 1, max: 65535 }] };
const ANY_SECCOMP = { 'seccomp.security.alpha.kubernetes.io/allowedProfileNames': '*' };
const STRICT_VOLUMES = ['configMap', 'emptyDir', 'projected', 'secret', 'downwardAPI', 'persistentVolumeClaim'];

export const OPEN_PSP_SPEC: JsonObject = {
  privileged: true,
  allowedCapabilities: ['*'],
  volumes: ['*'],
  hostNetwork: true,
  hostPID: true,
  hostIPC: true,
  hostPorts: [{ min: 0, max: 65535 }],
  runAsUser: ANY,
  seLinux: ANY,
  fsGroup: ANY,
  supplementalGroups: ANY,
};

const STRICT: JsonObject = {
  allowPrivilegeEscalation: false,
  requiredDropCapabilities: ['ALL'],
  volumes: STRICT_VOLUMES,
  runAsUser: { rule: 'MustRunAsNonRoot' },
  seLinux: ANY,
  fsGroup: NON_ZERO,
  supplementalGroups: NON_ZERO,
};

function policy(
  name: string,
  spec: JsonObject,
  annotations: JsonObject,
  groups: string[],
  namespace?: string,
): JsonObject[] {
  return [
    { apiVersion: 'policy/v1beta1', kind: 'PodSecurityPolicy', metadata: { name, annotations }, spec },
    useRole('psp', name, `psp:${name}`),
    groupBinding(`psp:${name}`, groups, namespace),
  ];
}

function forEveryone(name: string, spec: JsonObject, annotations: JsonObject = {}): JsonObject[] {
  return policy(name, spec, annotations, ['system:authenticated']);
}

function forSystem(annotations: JsonObject): JsonObject[] {
  return policy('system-unrestricted-psp', OPEN_PSP_SPEC, annotations, ['system:serviceaccounts'], 'kube-system');
}

export const EKS_POLICIES = forEveryone('eks.privileged', OPEN_PSP_SPEC, ANY_SECCOMP);
export const RKE2_POLICIES = [...forEveryone('global-unrestricted-psp', OPEN_PSP_SPEC, ANY_SECCOMP), ...forSystem({})];
export const RKE2_CIS_POLICIES = [...forEveryone('global-restricted-psp', STRICT), ...forSystem({})];
export const RKE1_POLICIES = policy(
  'default-psp',
  OPEN_PSP_SPEC,
  ANY_SECCOMP,
  ['system:serviceaccounts', 'system:authenticated'],
  'kube-system',
);
export const K3S_HARDENED_POLICIES = [
  ...forEveryone('restricted-psp', { ...STRICT, volumes: [...STRICT_VOLUMES, 'csi', 'ephemeral'] }),
  ...forSystem(ANY_SECCOMP),
];
