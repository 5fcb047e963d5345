// Custom resources whose controllers copy whole pod templates. The paths follow the CRDs of kruise@07169cfac, trainer@8c0f5059b
// and 1.9.0, jobset@08dfbdfd, lws@060ab4d and volcano@ed72c7c81, and for the rest datreeio/CRDs-catalog@7b1e26ef.

import { formatPath } from '../../base/json.ts';
import { type Addon, operatorNamed } from '../addons/addon.ts';
import { matching } from '../fields/field.ts';
import { type Model, NO_NAMESPACE, type PodDraft } from './model.ts';

interface Embedding {
  group: string;
  through: PodDraft['through'];
  /** By kind: the paths under `spec`, in which `*` stands for every item or key. */
  kinds: Record<string, string[]>;
  /** The controller completes the template in ways that were not read. */
  isPartial?: boolean;
}

function embedding(addon: Addon, { group, through, kinds, isPartial }: Embedding): Model {
  return {
    addon,
    group,
    kinds: Object.keys(kinds),
    pods({ kind, name, object, unpredictable }) {
      const found = (kinds[kind] ?? []).flatMap((path) => matching(object, `spec.${path}`));
      // An analysis may well have no Job.
      if (found.length === 0 && !kind.includes('Analysis')) unpredictable();
      return found.map(({ field, path, names }) => ({
        pod: field,
        through,
        role: found.length > 1 ? (names.length > 0 ? `"${names.join(' ')}"` : formatPath(path)) : undefined,
        name: [name, ...names.map((part) => `${name}-${part.toLowerCase()}`)],
        templatePath: path,
        anchor: field,
        unseen: isPartial ? 'unwritten' : undefined,
        uncertainties: [kind.startsWith('Cluster') && NO_NAMESPACE],
      }));
    },
  };
}

function alike(kinds: string[], ...paths: string[]): Embedding['kinds'] {
  return Object.fromEntries(kinds.map((kind) => [kind, paths]));
}

const JOBS = 'replicatedJobs.*.template.spec.template';
const TRAINING = {
  PyTorchJob: 'pytorch',
  TFJob: 'tf',
  MPIJob: 'mpi',
  XGBoostJob: 'xgb',
  PaddleJob: 'paddle',
  JAXJob: 'jax',
};
const KRUISE = operatorNamed('kruise', 'OpenKruise', 'kruise-system/kruise-manager', /openkruise\/kruise-manager[:@]/);
const KUBEFLOW = operatorNamed(
  'kubeflow-training',
  "Kubeflow's training operator",
  'kubeflow/training-operator',
  /[/"' ]training-operator[:@]/,
);
const ROLLOUTS = operatorNamed('argo-rollouts', 'Argo Rollouts');

export const EMBEDDING_MODELS: readonly Model[] = [
  embedding(operatorNamed('keda', 'KEDA'), {
    group: 'keda.sh',
    through: 'Job',
    kinds: { ScaledJob: ['jobTargetRef.template'] },
  }),
  embedding(KRUISE, {
    group: 'apps.kruise.io',
    through: 'Pod',
    kinds: {
      ...alike(['CloneSet', 'StatefulSet', 'DaemonSet', 'BroadcastJob'], 'template'),
      AdvancedCronJob: ['jobTemplate', 'broadcastJobTemplate'].map((key) => `template.${key}.spec.template`),
      UnitedDeployment: ['statefulSet', 'advancedStatefulSet', 'cloneSet', 'deployment'].map(
        (key) => `template.${key}Template.spec.template`,
      ),
    },
  }),
  embedding(KUBEFLOW, {
    group: 'kubeflow.org',
    through: 'Pod',
    kinds: Object.fromEntries(Object.entries(TRAINING).map(([kind, key]) => [kind, [`${key}ReplicaSpecs.*.template`]])),
  }),
  embedding(operatorNamed('kubeflow-trainer', 'Kubeflow Trainer'), {
    group: 'trainer.kubeflow.org',
    through: 'Job',
    kinds: alike(['TrainingRuntime', 'ClusterTrainingRuntime'], `template.spec.${JOBS}`),
  }),
  embedding(operatorNamed('jobset', 'JobSet'), { group: 'jobset.x-k8s.io', through: 'Job', kinds: { JobSet: [JOBS] } }),
  embedding(operatorNamed('lws', 'LeaderWorkerSet'), {
    group: 'leaderworkerset.x-k8s.io',
    through: 'StatefulSet',
    kinds: { LeaderWorkerSet: ['leaderWorkerTemplate.leaderTemplate', 'leaderWorkerTemplate.workerTemplate'] },
  }),
  embedding(
    operatorNamed('volcano', 'Volcano', 'volcano-system/volcano-controllers', /[/"' ]vc-controller-manager[:@]/),
    {
      group: 'batch.volcano.sh',
      through: 'Pod',
      kinds: { Job: ['tasks.*.template'], CronJob: ['jobTemplate.spec.tasks.*.template'] },
    },
  ),
  embedding(ROLLOUTS, { group: 'argoproj.io', through: 'Deployment', kinds: { Experiment: ['templates.*.template'] } }),
  embedding(ROLLOUTS, {
    group: 'argoproj.io',
    through: 'Job',
    kinds: alike(
      ['AnalysisTemplate', 'ClusterAnalysisTemplate', 'AnalysisRun'],
      'metrics.*.provider.job.spec.template',
    ),
  }),
  embedding(operatorNamed('summerwind', 'the legacy Actions runner controller'), {
    group: 'actions.summerwind.dev',
    through: 'StatefulSet',
    kinds: { RunnerSet: ['template'] },
    isPartial: true,
  }),
  embedding(operatorNamed('temporal', "Temporal's worker controller"), {
    group: 'temporal.io',
    through: 'Deployment',
    kinds: { WorkerDeployment: ['template'] },
  }),
  embedding(operatorNamed('knative-eventing', 'Knative Eventing'), {
    group: 'sources.knative.dev',
    through: 'Deployment',
    kinds: { ContainerSource: ['template'] },
  }),
  embedding(operatorNamed('grafana', 'the Grafana operator'), {
    group: 'grafana.integreatly.org',
    through: 'Deployment',
    kinds: { Grafana: ['deployment.spec.template'] },
    isPartial: true,
  }),
];
