// Follows Tekton Pipelines 1.15: pkg/apis/pipeline/pod/template.go and pkg/reconciler/pipelinerun/{pipelinerun,affinity_assistant}.go.

import type { Path } from '../../../base/json.ts';
import { ABSENT, type Field } from '../../fields/field.ts';
import { orElse } from '../../fields/merge.ts';
import { lookedUp, type Model, type PodDraft, type Resource, uncertainty } from '../model.ts';
import { withoutParameters } from '../parameters.ts';
import { type RunSettings, resolved, taskPod, tektonContainer } from './pod.ts';
import { TEKTON } from './settings.ts';

const NO_RUN: RunSettings = { podTemplates: [], account: ABSENT };

/** The spec that is written in place, or the one that is named. */
function specOf(holder: Field, kind: 'Task' | 'Pipeline', resource: Resource): Field | undefined {
  const key = kind.toLowerCase();
  const own = holder.at(`${key}Spec`);
  const spec = own.isSet ? own : resolved(holder.at(`${key}Ref`), kind, resource);
  if (!spec) resource.unpredictable();
  return spec;
}

/** A custom task names its own API, and gets no pod from Tekton. */
function tasksOf(pipeline: Field): Field[] {
  return [...pipeline.at('tasks').items, ...pipeline.at('finally').items].filter((task) =>
    ['taskRef', 'taskSpec'].every((key) => task.at(key, 'apiVersion').text?.startsWith('tekton.dev/') ?? true),
  );
}

function roleOfTask(task: Field): string {
  return `task "${task.at('name').text}"`;
}

/** Without a run, only what its containers say is known. */
function unrun(task: Field, resource: Resource, role?: string): PodDraft {
  const uncertainties = [uncertainty('the service account of the run', 'grants')];
  return {
    pod: taskPod(task, NO_RUN, resource),
    through: 'Pod',
    role,
    unseen: 'podContext',
    uncertainties,
    anchor: task,
  };
}

function affinityAssistant(run: RunSettings, { spec, settings }: Resource): PodDraft[] {
  const mode = settings.get('coschedule').text;
  const hasClaim = spec
    .at('workspaces')
    .items.some((one) => one.at('persistentVolumeClaim').isSet || one.at('volumeClaimTemplate').isSet);
  if (mode === 'disabled' || (mode === 'workspaces' && !hasClaim)) return [];
  const [own = ABSENT] = run.podTemplates;
  const pod = {
    spec: { securityContext: own.at('securityContext'), containers: [tektonContainer('affinity-assistant', settings)] },
  };
  const uncertainties = [uncertainty("default-affinity-assistant-pod-template in Tekton's config-defaults", 'grants')];
  return [
    {
      pod,
      through: 'StatefulSet',
      role: 'the affinity assistant',
      name: 'affinity-assistant',
      unseen: 'podContext',
      uncertainties,
    },
  ];
}

function pipelineRunPods(resource: Resource): PodDraft[] {
  const { name, spec, object } = resource;
  const isBeta = object.at('apiVersion').text?.endsWith('v1beta1');
  const common = isBeta ? spec : spec.at('taskRunTemplate');
  const run = { podTemplates: [common.at('podTemplate')], account: common.at('serviceAccountName') };
  const pipeline = specOf(spec, 'Pipeline', resource);
  const overrides = new Map(spec.at('taskRunSpecs').items.map((one) => [one.at('pipelineTaskName').text, one]));
  const drafts = tasksOf(pipeline ?? ABSENT).map((task): PodDraft => {
    const own = overrides.get(task.at('name').text) ?? ABSENT;
    const settings = {
      podTemplates: [own.at(isBeta ? 'taskPodTemplate' : 'podTemplate'), ...run.podTemplates],
      account: orElse(own.at(isBeta ? 'taskServiceAccountName' : 'serviceAccountName'), run.account),
    };
    const pod = taskPod(specOf(task, 'Task', resource), settings, resource);
    return { pod, through: 'Pod', role: roleOfTask(task), name: `${name}*-${task.at('name').text}-pod` };
  });
  const unseen: PodDraft = { pod: taskPod(undefined, run, resource), through: 'Pod', name: `${name}*-pod` };
  return [...(pipeline ? drafts : [unseen]), ...affinityAssistant(run, resource)];
}

function pods(resource: Resource): PodDraft[] {
  const { kind, name, spec } = resource;
  if (kind === 'Task') return [unrun(spec, resource)];
  if (kind === 'PipelineRun') return pipelineRunPods(resource);
  if (kind === 'Pipeline')
    return tasksOf(spec).flatMap((task) =>
      task.at('taskSpec').isSet ? unrun(task.at('taskSpec'), resource, roleOfTask(task)) : [],
    );
  const run = { podTemplates: [spec.at('podTemplate')], account: spec.at('serviceAccountName') };
  return [
    {
      pod: taskPod(specOf(spec, 'Task', resource), run, resource),
      through: 'Pod',
      name: `${name}${name.endsWith('-') ? '*' : ''}-pod`,
    },
  ];
}

/** Tekton substitutes only in text, and of the security contexts only in that of a run's pod template. */
function isParameter(text: string, path: Path): boolean {
  const isText = ['seLinuxOptions', 'seccompProfile', 'appArmorProfile', 'sysctls'].includes(`${path[2]}`);
  return text.includes('$(') && path[1] === 'securityContext' && isText;
}

export const tektonModel: Model = {
  addon: TEKTON,
  group: 'tekton.dev',
  kinds: ['Task', 'TaskRun', 'Pipeline', 'PipelineRun'],
  reads: lookedUp('tekton.dev', 'Task', 'Pipeline', 'StepAction'),
  pods: (resource) => pods(resource).map((draft) => withoutParameters(draft, resource, isParameter)),
};
