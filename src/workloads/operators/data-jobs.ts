// Spark's and Flink's operators, which complete a template in ways that were not read: only what is written counts.
// Follows the types of spark-operator@38082f33, and the FlinkDeployment CRD in datreeio/CRDs-catalog@7b1e26ef.

import { operatorNamed } from '../addons/addon.ts';
import { matching } from '../fields/field.ts';
import { merged } from '../fields/merge.ts';
import type { Model, PodDraft, Resource } from './model.ts';

function sparkPods({ kind, name, spec }: Resource): PodDraft[] {
  const application = kind === 'SparkApplication' ? spec : spec.at('template');
  return ['driver', 'executor'].map((role) => {
    const own = application.at(role);
    const main = { name: `spark-kubernetes-${role}`, securityContext: own.at('securityContext') };
    const mounted = new Set(matching(own, 'volumeMounts.*.name').map(({ field }) => field.text));
    const beside = {
      ...own.pick('hostNetwork', 'initContainers'),
      serviceAccountName: own.at('serviceAccount'),
      securityContext: own.at('podSecurityContext'),
      containers: [main, ...own.at('sidecars').items],
      volumes: application.at('volumes').items.filter((one) => mounted.has(one.at('name').text)),
    };
    const pod = merged(own.at('template'), { spec: beside });
    return {
      pod,
      through: 'Pod',
      role: `the ${role}`,
      name: `${name}*-${role === 'driver' ? role : 'exec'}`,
      anchor: own,
      unseen: 'unwritten',
    };
  });
}

export const sparkModel: Model = {
  addon: operatorNamed('spark', 'the Spark operator', 'spark-operator/spark-operator-controller'),
  group: 'sparkoperator.k8s.io',
  kinds: ['SparkApplication', 'ScheduledSparkApplication'],
  pods: sparkPods,
};

function flinkPods({ name, spec }: Resource): PodDraft[] {
  return ['jobManager', 'taskManager'].map((role) => ({
    pod: merged(
      { spec: { serviceAccountName: spec.at('serviceAccount') } },
      spec.at('podTemplate'),
      spec.at(role, 'podTemplate'),
    ),
    through: 'Deployment',
    role,
    name: role === 'jobManager' ? name : `${name}-taskmanager`,
    unseen: 'unwritten',
  }));
}

export const flinkModel: Model = {
  addon: operatorNamed('flink', 'the Flink operator'),
  group: 'flink.apache.org',
  kinds: ['FlinkDeployment'],
  pods: flinkPods,
};
