// Follows Argo Workflows 4.1: workflow/controller/{workflowpod,agent}.go, workflow/common/security_context.go and workflow/util/merge.go.

import { uniqueBy } from '../../../base/collections.ts';
import { isObject, type Json } from '../../../base/json.ts';
import type { Unknown } from '../../addons/replay.ts';
import type { AddonSettings } from '../../addons/settings.ts';
import { embedded } from '../../fields/embedded.ts';
import { ABSENT, built, type Draft, type Field, matching } from '../../fields/field.ts';
import { merged, orElse, patched } from '../../fields/merge.ts';
import { READ_ONLY, RESTRICTED, RESTRICTED_POD, UNPRIVILEGED } from '../contexts.ts';
import { lookedUp, type Model, NO_NAMESPACE, type PodDraft, type Resource, uncertainty } from '../model.ts';
import { withoutParameters } from '../parameters.ts';
import { ARGO_WORKFLOWS } from './settings.ts';
import { reachableTemplates, referencedSpec } from './templates.ts';

const CALLER: Unknown = { about: 'the securityContext of the Workflow that calls it', count: 2, isOpen: false };
const MINIMAL = { ...RESTRICTED, ...UNPRIVILEGED, runAsUser: 8737 };
const POD_TYPES = ['container', 'script', 'containerSet', 'resource', 'data'];
const PARAMETER = /(:\s*)(["']?)\{\{[^{}]*\}\}\2(?=\s*(?:[,}\n]|$))/g;
const SECURITY_KEY = /securityContext|host[A-Z]|volumes|serviceAccountName/;

function hasOpenSecurityField(value: Json | undefined, isSecurity = false): boolean {
  if (value === null || typeof value !== 'object') return value === null && isSecurity;
  return Object.entries(value).some(([key, inner]) =>
    hasOpenSecurityField(inner, isSecurity || SECURITY_KEY.test(key)),
  );
}

/** The pod under a podSpecPatch, without the values that are only known at run time. */
function withPatch(podSpec: Draft, text: Field): { podSpec: Field; isSure: boolean } {
  const written = text.text ?? '';
  const isTemplated = written.includes('{{');
  const patch = embedded(isTemplated ? text.as(written.replace(PARAMETER, '$1null')) : text);
  const isWhole = written.trimStart().startsWith('{{');
  if (isWhole || !isObject(patch?.value))
    return { podSpec: built(podSpec), isSure: !isWhole && !SECURITY_KEY.test(written) };
  return { podSpec: patched(podSpec, patch), isSure: !isTemplated || !hasOpenSecurityField(patch.value) };
}

function containersOfTemplate(
  template: Field,
  type: string,
  settings: AddonSettings,
): { init: Draft[]; main: Draft[] } {
  const configured = settings.get('executor');
  const isMinimal = type === 'resource' && !configured.isSet && settings.since('3.6');
  const executor = (name: string): Draft => ({ name, securityContext: isMinimal ? MINIMAL : configured });
  const isInitless = settings.isOn('initlessPod');
  const own =
    type === 'containerSet' ? template.at(type, 'containers').items : [template.at(type).with({ name: 'main' })];
  const isExecutorAlone = type === 'resource' || type === 'data';
  const main = isExecutorAlone
    ? [executor('main')]
    : own.map((one) => one.with({ securityContext: merged(settings.get('mainContainer'), one.at('securityContext')) }));
  const waits =
    !isExecutorAlone || (type === 'resource' && template.at('archiveLocation', 'archiveLogs').value === true);
  return {
    init: [!isInitless && executor('init'), ...template.at('initContainers').items],
    main: [waits && executor(isInitless ? 'supervisor' : 'wait'), ...main, ...template.at('sidecars').items],
  };
}

const DOCKER_SOCKET = { name: 'docker-sock', hostPath: { path: '/var/run/docker.sock' } };

/** The default up to 3.2, and gone from 3.4. */
function usesDocker(settings: AddonSettings): boolean {
  const executor = settings.get('containerRuntimeExecutor').text;
  return !settings.since('3.4') && (executor ? executor === 'docker' : !settings.since('3.3'));
}

/** Where `http` and `plugin` templates run. */
function agentPod(spec: Field, { name }: Resource): PodDraft {
  const securityContext = { ...MINIMAL, ...READ_ONLY };
  const podSpec = {
    serviceAccountName: spec.at('serviceAccountName'),
    initContainers: [{ name: 'init', securityContext }],
    containers: [{ name: 'main', securityContext }],
  };
  return { pod: { spec: podSpec }, through: 'Pod', role: 'the agent', name: `${name}*-agent` };
}

function podOfTemplate(written: Field, spec: Field, resource: Resource): PodDraft[] {
  const type = POD_TYPES.find((one) => written.at(one).isSet);
  if (!type) return written.at('http').isSet || written.at('plugin').isSet ? [agentPod(spec, resource)] : [];
  const template = merged(spec.at('templateDefaults'), written);
  const { init, main } = containersOfTemplate(template, type, resource.settings);
  const mounted = new Set(matching(built([...init, ...main]), '*.volumeMounts.*.name').map(({ field }) => field.text));
  const volumes = uniqueBy(
    [...template.at('volumes').items, ...spec.at('volumes').items],
    (one) => one.at('name').text,
  );
  const ownOrSpecs = (key: string): Field => orElse(template.at(key), spec.at(key));
  const unpatched = {
    securityContext: ownOrSpecs('securityContext'),
    serviceAccountName: ownOrSpecs('serviceAccountName'),
    hostNetwork: spec.at('hostNetwork'),
    initContainers: init,
    containers: main,
    volumes: [
      usesDocker(resource.settings) && DOCKER_SOCKET,
      ...volumes.filter((one) => mounted.has(one.at('name').text)),
    ],
  };
  const first = withPatch(unpatched, spec.at('podSpecPatch'));
  const { podSpec, isSure } = withPatch(first.podSpec, template.at('podSpecPatch'));
  if (!first.isSure || !isSure) resource.unpredictable();
  const name = written.at('name').text;
  return [
    {
      pod: { metadata: merged(spec.at('podMetadata'), template.at('metadata')), spec: podSpec },
      through: 'Pod',
      role: name && `template "${name}"`,
      name: `${resource.name}*-${name}`,
      uncertainties: [!(first.isSure && isSure) && uncertainty('a podSpecPatch that is completed at run time')],
    },
  ];
}

function pods(resource: Resource): PodDraft[] {
  const { kind, settings, choose } = resource;
  const own = kind === 'CronWorkflow' ? resource.spec.at('workflowSpec') : resource.spec;
  const isLibrary = kind.endsWith('Template');
  const reference = own.at('workflowTemplateRef');
  const target = reference.isSet ? referencedSpec(reference, resource) : ABSENT;
  if (!target) resource.unpredictable();
  const caller = isLibrary && choose(CALLER) === 1 ? { securityContext: RESTRICTED_POD } : undefined;
  const withoutTemplates = (layer: Field = ABSENT): Field =>
    layer.isSet ? layer.with({ templates: undefined }) : layer;
  const spec = merged(caller, settings.get('workflowDefaults'), withoutTemplates(target), withoutTemplates(own));
  const templates = [...(target?.at('templates').items ?? []), ...own.at('templates').items];
  const uncertainties = [
    kind === 'ClusterWorkflowTemplate' && NO_NAMESPACE,
    isLibrary && uncertainty('the service account of the Workflow that calls it', 'grants'),
    !target && uncertainty(`WorkflowTemplate ${reference.at('name').text}, which the scan does not hold`),
  ];
  return reachableTemplates(spec, templates, isLibrary, resource)
    .flatMap((template) => podOfTemplate(template, spec, resource))
    .map((draft) => withoutParameters(draft, resource, (text) => text.includes('{{')))
    .map((draft) => ({ ...draft, anchor: own, uncertainties: [...(draft.uncertainties ?? []), ...uncertainties] }));
}

export const argoWorkflowsModel: Model = {
  addon: ARGO_WORKFLOWS,
  group: 'argoproj.io',
  kinds: ['Workflow', 'CronWorkflow', 'WorkflowTemplate', 'ClusterWorkflowTemplate'],
  reads: lookedUp('argoproj.io', 'WorkflowTemplate', 'ClusterWorkflowTemplate'),
  pods,
};
