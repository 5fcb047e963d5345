// Builds the Pod that a workload's controller would send.

import { isDeepStrictEqual } from 'node:util';
import { withoutPath } from '../base/changes.ts';
import type { JsonObject } from '../base/json.ts';
import { at, listAt, objectAt, stringAt } from '../base/json.ts';
import type { PodReview } from '../findings/review.ts';
import type { PodRequest } from '../workloads/pod-source.ts';

/** Stands for the hashes and ids that a controller makes up. */
const GENERATED = 'podgate';
const UID = '00000000-0000-0000-0000-000000000000';

interface Controller {
  /** The object that owns the pod. */
  owner: { apiVersion: string; kind: string };
  labels?(name: string): JsonObject;
}

const REPLICA_SET = { apiVersion: 'apps/v1', kind: 'ReplicaSet' };
const DEPLOYMENT: Controller = { owner: REPLICA_SET, labels: () => ({ 'pod-template-hash': GENERATED }) };
const REPLICATION_CONTROLLER: Controller = { owner: { apiVersion: 'v1', kind: 'ReplicationController' } };
const JOB: Controller = {
  owner: { apiVersion: 'batch/v1', kind: 'Job' },
  labels: (name) => ({
    'job-name': name,
    'controller-uid': UID,
    'batch.kubernetes.io/job-name': name,
    'batch.kubernetes.io/controller-uid': UID,
  }),
};

const CONTROLLERS: Record<string, Controller> = {
  Deployment: DEPLOYMENT,
  Rollout: DEPLOYMENT,
  ReplicaSet: { owner: REPLICA_SET },
  ReplicationController: REPLICATION_CONTROLLER,
  DeploymentConfig: REPLICATION_CONTROLLER,
  Job: JOB,
  CronJob: JOB,
  DaemonSet: {
    owner: { apiVersion: 'apps/v1', kind: 'DaemonSet' },
    labels: () => ({ 'controller-revision-hash': GENERATED, 'pod-template-generation': '1' }),
  },
  StatefulSet: {
    owner: { apiVersion: 'apps/v1', kind: 'StatefulSet' },
    labels: (name) => ({ 'controller-revision-hash': GENERATED, 'statefulset.kubernetes.io/pod-name': `${name}-0` }),
  },
};

/** A StatefulSet's claims come first, and replace the volumes of the same name. */
function specOf({ pod, claims = [] }: PodRequest, name: string): JsonObject {
  const spec = objectAt(pod, 'spec');
  if (claims.length === 0) return spec;
  const own = listAt(spec, 'volumes').filter((volume) => !claims.includes(stringAt(volume, 'name') ?? ''));
  const claimed = claims.map((claim) => ({ name: claim, persistentVolumeClaim: { claimName: `${claim}-${name}-0` } }));
  return { ...spec, volumes: [...claimed, ...own] };
}

/** An empty list does not survive the storage of a template. */
function asStored(spec: JsonObject): JsonObject {
  const path = ['securityContext', 'supplementalGroups'];
  return isDeepStrictEqual(at(spec, ...path), []) ? objectAt(withoutPath(spec, path)) : spec;
}

export function podToSend({ request, workload: { manifest, namespace } }: PodReview): JsonObject {
  const written = objectAt(request.pod, 'metadata');
  const type = { apiVersion: 'v1', kind: 'Pod' };
  if (request.bare) {
    const { resourceVersion: _, uid: __, ...metadata } = written;
    return { ...type, metadata: { ...metadata, namespace }, spec: objectAt(request.pod, 'spec') };
  }
  const name = manifest.name.replace(/-$/, '');
  const controller = request.creator && CONTROLLERS[manifest.kind];
  const metadata = {
    ...(manifest.kind === 'StatefulSet' ? { name: `${name}-0` } : { generateName: `${name}-` }),
    namespace,
    labels: { ...objectAt(written, 'labels'), ...controller?.labels?.(name) },
    annotations: objectAt(written, 'annotations'),
    ownerReferences: controller ? [{ ...controller.owner, name, uid: UID, controller: true }] : [],
  };
  return { ...type, metadata, spec: asStored(specOf(request, name)) };
}
