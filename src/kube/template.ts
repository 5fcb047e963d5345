// Reads a pod template, whole, and holds its security fields to their types.

import type { JsonObject } from '../base/json.ts';
import { at, isObject, type Json, objectAt } from '../base/json.ts';
import type { Manifest } from './manifest.ts';
import type { Pod, PodSpec } from './pod.ts';
import { isAdmissionAnnotation } from './profiles.ts';
import { conform, type FieldError, openMapOf, type Shape } from './shape.ts';

export const VOLUME_SOURCES = [
  ...['awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'configMap', 'csi', 'downwardAPI'],
  ...['emptyDir', 'ephemeral', 'fc', 'flexVolume', 'flocker', 'gcePersistentDisk', 'gitRepo', 'glusterfs'],
  ...['hostPath', 'image', 'iscsi', 'nfs', 'persistentVolumeClaim', 'photonPersistentDisk', 'portworxVolume'],
  ...['projected', 'quobyte', 'rbd', 'scaleIO', 'secret', 'storageos', 'vsphereVolume'],
];

const PROFILE: Shape = { type: 'string', localhostProfile: 'string' };
const HANDLER: Shape = openMapOf({ httpGet: openMapOf({ host: 'string' }), tcpSocket: openMapOf({ host: 'string' }) });
export const SELINUX_SHAPE: Shape = { user: 'string', role: 'string', type: 'string', level: 'string' };

const SHARED_CONTEXT = {
  runAsUser: 'integer',
  runAsGroup: 'integer',
  runAsNonRoot: 'boolean',
  seLinuxOptions: SELINUX_SHAPE,
  seccompProfile: PROFILE,
  appArmorProfile: PROFILE,
  windowsOptions: openMapOf({ hostProcess: 'boolean' }),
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

export const CONTAINER_SHAPE: Shape = openMapOf({
  name: 'string',
  securityContext: CONTAINER_CONTEXT_SHAPE,
  ports: [openMapOf({ containerPort: 'integer', hostPort: 'integer', protocol: 'string' })],
  volumeMounts: [openMapOf({ name: 'string', mountPath: 'string', readOnly: 'boolean', mountPropagation: 'string' })],
  livenessProbe: HANDLER,
  readinessProbe: HANDLER,
  startupProbe: HANDLER,
  lifecycle: openMapOf({ postStart: HANDLER, preStop: HANDLER }),
});

export const VOLUME_SHAPE: Shape = {
  ...Object.fromEntries(VOLUME_SOURCES.map((source) => [source, openMapOf()])),
  name: 'string',
  hostPath: openMapOf({ path: 'string' }),
  flexVolume: openMapOf({ driver: 'string' }),
  csi: openMapOf({ driver: 'string' }),
  projected: openMapOf({ sources: ['any'] }),
};

const SPEC: Shape = openMapOf({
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
});

/** A pod template as it is written. */
export interface PodTemplate {
  pod: Pod;
  /** Values of the wrong type. */
  fieldErrors: FieldError[];
  /** The names of a StatefulSet's claim templates. */
  claims: string[];
  /** A Pod is sent as it is; any other template is stored first. */
  bare: boolean;
  /** The workload or custom resource that makes the pod, or the Pod itself. */
  owner?: Manifest;
  observed?: Observed;
  /** An operator completes it, or it is a record of the security fields alone, so its resources are not all known. */
  isPartial?: boolean;
  /** What deploys it: the unit at the top of its releases and, for a plain manifest, its file. */
  unit?: { root: string; file?: string };
}

/** What a running copy of the pod has, and its template does not. */
export interface Observed {
  /** Its containers, and the volumes that they mount. */
  spec: PodSpec;
  /** The injectors that the pod opted into before the change. */
  wasOptedIn: readonly string[];
}

/** The API takes only strings. A value of another type is reported where a security setting is spelt as an annotation. */
function stringsOf(
  metadata: JsonObject,
  field: 'labels' | 'annotations',
  fieldErrors: FieldError[],
): Record<string, string> {
  const entries = Object.entries(objectAt(metadata, field)).flatMap(([key, value]) => {
    if (field === 'annotations' && isAdmissionAnnotation(key))
      return [[key, `${conform(value, 'string', ['metadata', field, key], fieldErrors) ?? ''}`]];
    return typeof value === 'string' ? [[key, value]] : [];
  });
  return Object.fromEntries(entries);
}

/** @param isWhole false keeps only the security fields of the spec, for a record that must hold nothing private. */
export function readTemplate(template: Json | undefined, claims: string[], bare: boolean, isWhole = true): PodTemplate {
  const fieldErrors: FieldError[] = [];
  const written = objectAt(template, 'metadata');
  const metadata = {
    ...written,
    labels: stringsOf(written, 'labels', fieldErrors),
    annotations: stringsOf(written, 'annotations', fieldErrors),
  };
  const conformed = conform(at(template, 'spec'), SPEC, ['spec'], fieldErrors, isWhole);
  const spec: PodSpec = isObject(conformed) ? conformed : {};
  for (const [index, volume] of (spec.volumes ?? []).entries()) volume.writtenAt = index;
  return { pod: { metadata, spec }, fieldErrors, claims, bare };
}
