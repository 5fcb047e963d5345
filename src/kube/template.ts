// Reads a pod template into what admission needs of it.

import { at, isObject, type Json, objectAt } from '../base/json.ts';
import { type OptIns, optInsOf } from './opt-ins.ts';
import type { Pod, PodSpec } from './pod.ts';
import { isAdmissionAnnotation } from './profiles.ts';
import { conform, type FieldError, type Shape } from './shape.ts';

export const VOLUME_SOURCES = [
  ...['awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'configMap', 'csi', 'downwardAPI'],
  ...['emptyDir', 'ephemeral', 'fc', 'flexVolume', 'flocker', 'gcePersistentDisk', 'gitRepo', 'glusterfs'],
  ...['hostPath', 'image', 'iscsi', 'nfs', 'persistentVolumeClaim', 'photonPersistentDisk', 'portworxVolume'],
  ...['projected', 'quobyte', 'rbd', 'scaleIO', 'secret', 'storageos', 'vsphereVolume'],
];

const PROFILE: Shape = { type: 'string', localhostProfile: 'string' };
const HANDLER: Shape = { httpGet: { host: 'string' }, tcpSocket: { host: 'string' } };
export const SELINUX_SHAPE: Shape = { user: 'string', role: 'string', type: 'string', level: 'string' };

const SHARED_CONTEXT = {
  runAsUser: 'integer',
  runAsGroup: 'integer',
  runAsNonRoot: 'boolean',
  seLinuxOptions: SELINUX_SHAPE,
  seccompProfile: PROFILE,
  appArmorProfile: PROFILE,
  windowsOptions: { hostProcess: 'boolean' },
} as const;

export const POD_CONTEXT_SHAPE: Record<string, Shape> = {
  ...SHARED_CONTEXT,
  fsGroup: 'integer',
  fsGroupChangePolicy: 'string',
  seLinuxChangePolicy: 'string',
  supplementalGroups: ['integer'],
  supplementalGroupsPolicy: 'string',
  sysctls: [{ name: 'string', value: 'string' }],
};

export const CONTAINER_CONTEXT_SHAPE: Record<string, Shape> = {
  ...SHARED_CONTEXT,
  privileged: 'boolean',
  allowPrivilegeEscalation: 'boolean',
  readOnlyRootFilesystem: 'boolean',
  procMount: 'string',
  capabilities: { add: ['string'], drop: ['string'] },
};

export const CONTAINER_SHAPE: Shape = {
  name: 'string',
  securityContext: CONTAINER_CONTEXT_SHAPE,
  ports: [{ containerPort: 'integer', hostPort: 'integer', protocol: 'string' }],
  volumeMounts: [{ name: 'string', mountPath: 'string', readOnly: 'boolean', mountPropagation: 'string' }],
  livenessProbe: HANDLER,
  readinessProbe: HANDLER,
  startupProbe: HANDLER,
  lifecycle: { postStart: HANDLER, preStop: HANDLER },
};

export const VOLUME_SHAPE: Shape = {
  ...Object.fromEntries(VOLUME_SOURCES.map((source) => [source, {}])),
  name: 'string',
  hostPath: { path: 'string' },
  flexVolume: { driver: 'string' },
  csi: { driver: 'string' },
  projected: { sources: ['any'] },
};

const SPEC: Shape = {
  hostNetwork: 'boolean',
  hostPID: 'boolean',
  hostIPC: 'boolean',
  hostUsers: 'boolean',
  shareProcessNamespace: 'boolean',
  os: { name: 'string' },
  serviceAccountName: 'string',
  serviceAccount: 'string',
  automountServiceAccountToken: 'boolean',
  runtimeClassName: 'string',
  securityContext: POD_CONTEXT_SHAPE,
  initContainers: [CONTAINER_SHAPE],
  containers: [CONTAINER_SHAPE],
  ephemeralContainers: [CONTAINER_SHAPE],
  volumes: [VOLUME_SHAPE],
};

/** A pod template as written, reduced to what admission reads. Two workloads with equal ones are judged alike. */
export interface PodTemplate {
  pod: Pod;
  /** Values of the wrong type. */
  fieldErrors: FieldError[];
  /** The names of a StatefulSet's claim templates. */
  claims: string[];
  /** A Pod is sent as it is; any other template is stored first. */
  bare: boolean;
  optIns?: OptIns;
  /** All of them. They count only where an injector has selectors. */
  labels?: Json;
  observed?: Observed;
}

/** What a running copy of the pod has, and its template does not. */
export interface Observed {
  /** Its containers, and the volumes that they mount. */
  spec: PodSpec;
  /** The injectors that the pod opted into before the change. */
  wasOptedIn: readonly string[];
}

export function readTemplate(template: Json | undefined, claims: string[], bare: boolean): PodTemplate {
  const fieldErrors: FieldError[] = [];
  const annotations: Record<string, string> = {};
  for (const [key, value] of Object.entries(objectAt(template, 'metadata', 'annotations'))) {
    if (isAdmissionAnnotation(key))
      annotations[key] = `${conform(value, 'string', ['metadata', 'annotations', key], fieldErrors) ?? ''}`;
  }
  const conformed = conform(at(template, 'spec'), SPEC, ['spec'], fieldErrors);
  const spec: PodSpec = isObject(conformed) ? conformed : {};
  for (const [index, volume] of (spec.volumes ?? []).entries()) volume.writtenAt = index;
  const metadata = at(template, 'metadata');
  return {
    pod: { metadata: { annotations }, spec },
    fieldErrors,
    claims,
    bare,
    optIns: optInsOf(metadata),
    labels: at(metadata, 'labels'),
  };
}
