// Kinds that hold whole pod templates: Kubernetes' own, and those that the configuration declares.

import { uniqueBy } from '../base/collections.ts';
import { at, formatPath, listAt, objectAt, type Path, stringAt } from '../base/json.ts';
import { routed } from '../base/origin.ts';
import type { GroupKind } from '../kube/kinds.ts';
import type { Manifest } from '../kube/manifest.ts';
import { type Identity, serviceAccountIdentity } from '../kube/rbac.ts';
import { fieldIn, matching } from './fields/field.ts';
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

/** Who creates the pods of a built-in kind. */
export function controllerOf(kind: string, group?: string): Identity | undefined {
  const { controller } =
    BUILT_IN_WORKLOADS.find((one) => one.kind === kind && one.group === (group ?? one.group)) ?? {};
  return controller ? serviceAccountIdentity('kube-system', controller) : undefined;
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

/** An entry of `workloads` in the configuration. */
export interface DeclaredKind extends GroupKind {
  template: string | string[];
  controller?: string;
}

/** The entries of one kind. Both revisions' count, so that a change cannot redirect a template to a decoy. */
export function declaredSource(entries: [DeclaredKind, ...DeclaredKind[]]): PodSource {
  const [{ group, kind }] = entries;
  const patterns = entries.flatMap(({ template, controller }) =>
    [template].flat().map((path) => ({ path, controller })),
  );
  return {
    kinds: [{ group, kind }],
    pods(object, context) {
      const found = patterns.flatMap(({ path, controller }) =>
        matching(fieldIn(object), path).map((match) => ({ template: match.path, controller })),
      );
      // A kind's only template is judged even where it is absent, and found to lack containers.
      const [first] = patterns;
      const isMissing =
        found.length === 0 && first && patterns.every(({ path }) => path === first.path && !path.includes('*'));
      const templates = isMissing
        ? [{ template: first.path.split('.').filter(Boolean), controller: first.controller }]
        : found;
      if (templates.length === 0) context.onUnpredictable?.();
      // Of two entries for one path, the later is the gate's own.
      return uniqueBy(templates.toReversed(), ({ template }) => formatPath(template))
        .toReversed()
        .flatMap((one, _, all) =>
          templateSource({ group, kind, ...one })
            .pods(object, context)
            .map((request) => (all.length > 1 ? { ...request, role: formatPath(one.template) } : request)),
        );
    },
  };
}
