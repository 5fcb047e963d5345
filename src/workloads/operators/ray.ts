// Follows KubeRay at feeaf72fa: its CRDs, and ray-operator/controllers/ray/common/pod.go.

import type { Path } from '../../base/json.ts';
import { operatorNamed } from '../addons/addon.ts';
import { ABSENT, type Draft, type Field } from '../fields/field.ts';
import type { Model, PodDraft, Resource } from './model.ts';

const addon = operatorNamed('kuberay', 'KubeRay', 'ray-system/kuberay-operator', /kuberay\/operator[:@]/);

/** Where each kind holds its cluster, and the spec of its job if it has one. */
const KINDS: Record<string, { cluster: Path; job?: Path }> = {
  RayCluster: { cluster: [] },
  RayService: { cluster: ['rayClusterConfig'] },
  RayJob: { cluster: ['rayClusterSpec'], job: [] },
  RayCronJob: { cluster: ['jobTemplate', 'rayClusterSpec'], job: ['jobTemplate'] },
};

function adding(template: Field, list: string, container: Draft): Field {
  const spec = template.at('spec');
  return template.with({ spec: spec.with({ [list]: [...spec.at(list).items, container] }) });
}

function pods({ kind, name, spec }: Resource): PodDraft[] {
  const paths = KINDS[kind];
  const cluster = spec.at(...(paths?.cluster ?? []));
  const head = cluster.at('headGroupSpec', 'template');
  const autoscaler = { name: 'autoscaler', securityContext: cluster.at('autoscalerOptions', 'securityContext') };
  const workers = cluster.at('workerGroupSpecs').items.map((group): PodDraft => {
    const template = group.at('template');
    const waiter = { name: 'wait-gcs-ready', securityContext: template.at('spec', 'containers', 0, 'securityContext') };
    const groupName = group.at('groupName').text;
    return {
      pod: adding(template, 'initContainers', waiter),
      through: 'Pod',
      role: `group "${groupName}"`,
      name: `${name}*-${groupName}-worker`,
      anchor: template,
    };
  });
  const headPod = adding(head, 'containers', cluster.at('enableInTreeAutoscaling').value === true && autoscaler);
  const submitter = paths?.job ? spec.at(...paths.job, 'submitterPodTemplate') : ABSENT;
  return [
    ...(head.isSet
      ? [{ pod: headPod, through: 'Pod', role: 'the head', name: `${name}*-head`, anchor: head } as const]
      : []),
    ...workers,
    ...(submitter.isSet
      ? [{ pod: submitter, through: 'Job', role: 'the submitter', name, anchor: submitter } as const]
      : []),
  ];
}

export const rayModel: Model = { addon, group: 'ray.io', kinds: Object.keys(KINDS), pods };
