// Kinds that hold a whole pod template at one path: Kubernetes' own, and those that the configuration declares.

import { at, listAt, objectAt, type Path, stringAt } from '../base/json.ts';
import { routed } from '../base/origin.ts';
import type { GroupKind } from '../kube/kinds.ts';
import type { Manifest } from '../kube/manifest.ts';
import { serviceAccountIdentity } from '../kube/rbac.ts';
import type { PodSource } from './pod-source.ts';

export interface TemplateKind extends GroupKind {
  /** The map that holds the pod's `metadata` and `spec`. */
  template: Path;
  /** The kube-system service account that creates the pods. Absent when a person or an unknown operator does. */
  controller?: string;
}

const TEMPLATE = ['spec', 'template'];

function controlled(groups: string[], kind: string, controller: string, template: Path = TEMPLATE): TemplateKind[] {
  return groups.map((group) => ({ group, kind, template, controller }));
}

export const BUILT_IN_WORKLOADS: readonly TemplateKind[] = [
  { group: '', kind: 'Pod', template: [] },
  { group: '', kind: 'PodTemplate', template: ['template'] },
  ...controlled([''], 'ReplicationController', 'replication-controller'),
  ...controlled(['apps', 'extensions'], 'ReplicaSet', 'replicaset-controller'),
  ...controlled(['apps', 'extensions'], 'Deployment', 'replicaset-controller'),
  ...controlled(['apps'], 'StatefulSet', 'statefulset-controller'),
  ...controlled(['apps', 'extensions'], 'DaemonSet', 'daemon-set-controller'),
  ...controlled(['batch'], 'Job', 'job-controller'),
  ...controlled(['batch'], 'CronJob', 'job-controller', ['spec', 'jobTemplate', ...TEMPLATE]),
  // oc still turns the groupless spelling into the real one.
  ...controlled(['apps.openshift.io', ''], 'DeploymentConfig', 'replication-controller'),
  ...controlled(['argoproj.io'], 'Rollout', 'replicaset-controller'),
];

export function isBuiltInWorkload(type: GroupKind): boolean {
  return BUILT_IN_WORKLOADS.some(({ group, kind }) => kind === type.kind && group === type.group);
}

function claimsOf({ kind, value }: Manifest): string[] | undefined {
  if (kind !== 'StatefulSet') return undefined;
  return listAt(value, 'spec', 'volumeClaimTemplates').map((claim) => stringAt(claim, 'metadata', 'name') ?? '');
}

export function templateSource({ group, kind, template, controller }: TemplateKind): PodSource {
  const creator = controller ? serviceAccountIdentity('kube-system', controller) : undefined;
  return {
    kinds: [{ group, kind }],
    pods(object) {
      // Such a Rollout borrows the template of a Deployment, which is judged itself.
      if (kind === 'Rollout' && at(object.value, 'spec', 'workloadRef')) return [];
      return [
        {
          pod: objectAt(object.value, ...template),
          origin: routed((path) => ({ origin: object.origin, path: [...template, ...path] })),
          creator,
          bare: group === '' && kind === 'Pod',
          claims: claimsOf(object),
          templatePath: template,
        },
      ];
    },
  };
}
