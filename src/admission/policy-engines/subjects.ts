// The objects that a policy sees on the way to one pod: the workload, what its controller makes of it, and the pod.

import { type JsonObject, objectAt, type Path, stringAt } from '../../base/json.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { containersOf } from '../../kube/pod.ts';
import { type Identity, serviceAccountIdentity } from '../../kube/rbac.ts';
import { fieldOf } from '../../kube/written.ts';
import { BUILT_IN_WORKLOADS } from '../../workloads/templates.ts';
import type { AdmissionRequest } from '../plugin.ts';
import { defaultPod, defaultWorkload } from './defaults.ts';
import { serialized } from './serialization.ts';

export interface Subject {
  /** As admission sees it. */
  object: JsonObject;
  kind: string;
  /** Where it holds the pod's `metadata` and `spec`, if it does. */
  template: Path | undefined;
  /** For any but the pod: the same field in the workload as written. */
  inOwner?(path: Path): Path;
  /** Undefined for whoever applies it. */
  creator: Identity | undefined;
  /** A custom resource, whose definition may add defaults. */
  isCustom?: boolean;
}

/** Stands for the hashes and ids that controllers make up. */
const GENERATED = 'x7k2p';
const UID = '00000000-0000-0000-0000-000000000000';
const TEMPLATE = ['spec', 'template'];
const KUBERNETES_GROUPS = ['', 'apps', 'batch', 'extensions'];

function jobLabels(name: string): JsonObject {
  const labels = Object.entries({ 'job-name': name, 'controller-uid': UID });
  return Object.fromEntries(
    labels.flatMap(([key, value]) => [key, `batch.kubernetes.io/${key}`].map((one) => [one, value])),
  );
}

/** For each workload: the kind that owns its pods, and the labels that its controller adds. */
const CONTROLLERS: Record<string, (name: string) => [apiVersion: string, kind: string, labels: JsonObject]> = {
  Deployment: () => ['apps/v1', 'ReplicaSet', { 'pod-template-hash': GENERATED }],
  Rollout: () => ['apps/v1', 'ReplicaSet', { 'rollouts-pod-template-hash': GENERATED }],
  DaemonSet: () => ['apps/v1', 'DaemonSet', { 'controller-revision-hash': GENERATED, 'pod-template-generation': '1' }],
  StatefulSet: (name) => [
    'apps/v1',
    'StatefulSet',
    {
      'controller-revision-hash': `${name}-${GENERATED}`,
      'statefulset.kubernetes.io/pod-name': `${name}-0`,
      'apps.kubernetes.io/pod-index': '0',
    },
  ],
  Job: (name) => ['batch/v1', 'Job', jobLabels(name)],
  CronJob: (name) => ['batch/v1', 'Job', jobLabels(`${name}-${GENERATED}`)],
};

function templatePathOf({ group, kind }: Manifest): Path | undefined {
  return BUILT_IN_WORKLOADS.find((one) => one.kind === kind && one.group === group)?.template;
}

/** False for a pod that is predicted or recorded, of which only some fields are known. */
export function isWrittenOut({ template: { owner, bare, pod } }: AdmissionRequest): boolean {
  const hasImages = containersOf(pod).every(({ path }) => fieldOf(pod, [...path, 'image']));
  return hasImages && owner !== undefined && templatePathOf(owner) !== undefined && bare === (owner.kind === 'Pod');
}

function ownedBy(apiVersion: string, kind: string, name: string): JsonObject[] {
  return [{ apiVersion, kind, name, uid: UID, controller: true, blockOwnerDeletion: true }];
}

function controllerMetadata(owner: Manifest, written: JsonObject): JsonObject {
  const own = [stringAt(owner.value, 'apiVersion') ?? '', owner.kind, {}] as const;
  const [apiVersion, kind, labels] = (templatePathOf(owner) && CONTROLLERS[owner.kind]?.(owner.name)) || own;
  const parent = kind === owner.kind ? owner.name : `${owner.name}-${GENERATED}`;
  return {
    name: `${parent}-${kind === 'StatefulSet' ? 0 : GENERATED}`,
    generateName: `${parent}-`,
    labels: { ...objectAt(written, 'labels'), ...labels },
    annotations: objectAt(written, 'annotations'),
    ownerReferences: ownedBy(apiVersion, kind, parent),
  };
}

function asCreated(metadata: JsonObject, namespace: string): JsonObject {
  const name = metadata.name ?? `${metadata.generateName ?? ''}${GENERATED}`;
  return { ...metadata, name, namespace, uid: UID, generation: 1 };
}

export function podSubject({ pod, template: { owner }, context: { request } }: AdmissionRequest): Subject {
  const written = objectAt(fieldOf(pod, ['metadata']));
  const metadata = owner && owner.kind !== 'Pod' ? controllerMetadata(owner, written) : written;
  const object = serialized({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: asCreated(metadata, request.namespace),
    spec: objectAt(fieldOf(pod, ['spec'])),
    status: { phase: 'Pending' },
  });
  defaultPod(objectAt(object, 'spec'));
  return { object, kind: 'Pod', template: [], creator: request.creator };
}

/** Undefined for a Pod, and for the owner of a recorded pod, of which only the name is known. */
export function ownerSubject(request: AdmissionRequest): Subject | undefined {
  const { owner } = request.template;
  if (!owner || owner.kind === 'Pod' || owner.value.kind !== owner.kind) return undefined;
  const { kind, group, value } = owner;
  const template = templatePathOf(owner);
  const isCustom = !template || !KUBERNETES_GROUPS.includes(group);
  const metadata = asCreated(objectAt(value, 'metadata'), owner.namespace ?? request.context.request.namespace);
  const given = request.mutatedOwner ?? { ...value, metadata };
  const object = isCustom ? given : serialized(given);
  if (!isCustom) defaultWorkload(object, kind, template);
  return { object, kind, template, inOwner: (path) => path, creator: undefined, isCustom };
}

/** The ReplicaSet of a Deployment, or the Job of a CronJob. */
function intermediateSubject({ object: parent, kind: parentKind, isCustom }: Subject): Subject | undefined {
  const isJob = parentKind === 'CronJob';
  if (isCustom || (!isJob && parentKind !== 'Deployment')) return undefined;
  const [name = '', namespace = ''] = ['name', 'namespace'].map((key) => stringAt(parent, 'metadata', key));
  const [kind, source] = isJob ? ['Job', ['spec', 'jobTemplate']] : ['ReplicaSet', []];
  const { metadata, spec } = objectAt(parent, ...source);
  const { replicas = null, selector = null, template = null } = objectAt(spec);
  const own = {
    ...(!isJob && { labels: objectAt(template, 'metadata', 'labels') }),
    ...(isJob ? objectAt(metadata) : { annotations: objectAt(metadata, 'annotations') }),
    name: `${name}-${GENERATED}`,
    ownerReferences: ownedBy(`${parent.apiVersion}`, parentKind, name),
  };
  const object = serialized({
    apiVersion: `${parent.apiVersion}`,
    kind,
    metadata: asCreated(own, namespace),
    spec: isJob ? objectAt(spec) : { replicas, selector, template },
  });
  defaultWorkload(object, kind, TEMPLATE);
  return {
    object,
    kind,
    template: TEMPLATE,
    inOwner: (path) => (!isJob && path[1] === 'labels' ? [...TEMPLATE, ...path] : [...source, ...path]),
    creator: serviceAccountIdentity('kube-system', `${parentKind.toLowerCase()}-controller`),
  };
}

/** In the order in which the server meets them. */
export function subjectsOf(request: AdmissionRequest): Subject[] {
  const owner = ownerSubject(request);
  return [owner, owner && intermediateSubject(owner), podSubject(request)].filter((one) => one !== undefined);
}
