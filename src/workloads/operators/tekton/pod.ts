// The pod of one task. Follows Tekton Pipelines 1.15: pkg/pod/{pod,script,workingdir_init,security_context_config}.go.

import { uniqueBy } from '../../../base/collections.ts';
import type { AddonSettings } from '../../addons/settings.ts';
import { ABSENT, type Draft, type Field, fieldIn } from '../../fields/field.ts';
import { merged, orElse } from '../../fields/merge.ts';
import { CONFINED, NON_ROOT, READ_ONLY, RESTRICTED } from '../contexts.ts';
import type { Resource } from '../model.ts';

/** What a run gives its task's pod. */
export interface RunSettings {
  /** The nearest first. */
  podTemplates: Field[];
  account: Field;
}

const POD_FIELDS = ['securityContext', 'hostNetwork', 'hostUsers', 'runtimeClassName', 'automountServiceAccountToken'];

/** One of Tekton's own containers, which only its feature flag gives a context. */
export function tektonContainer(name: string, settings: AddonSettings): Draft {
  const isReadOnly = settings.isOn('set-security-context-read-only-root-filesystem');
  const context = settings.isOn('set-security-context') ? { ...RESTRICTED, ...(isReadOnly && READ_ONLY) } : undefined;
  return { name, securityContext: settings.switched(context, 'set-security-context', true) };
}

/** The first template that has a field gives it whole. */
function podField({ podTemplates }: RunSettings, key: string, settings: AddonSettings): Field {
  const fields = [...podTemplates, settings.get('default-pod-template')].map((template) => template.at(key));
  return fields.reduceRight((fallback, nearer) => orElse(nearer, fallback));
}

/** The spec of a Task, Pipeline or StepAction that a reference names, if the scan holds it. */
export function resolved(reference: Field, kind: string, { around, namespace }: Resource): Field | undefined {
  const parameter = (name: string): string | undefined => reference.at('params').named(name)?.at('value').text;
  const resolver = reference.at('resolver').text;
  const isPlain = !resolver && !reference.at('bundle').isSet && (reference.at('kind').text ?? kind) === kind;
  const name = isPlain ? reference.at('name').text : resolver === 'cluster' ? parameter('name') : undefined;
  const found = name && around.find(`tekton.dev/${kind}`, parameter('namespace') ?? namespace, name);
  return found ? fieldIn(found.manifest).at('spec') : undefined;
}

/** A step whose StepAction is not in the scan is left out. */
function stepsOf(task: Field, resource: Resource): { step: Field; container: Field }[] {
  return task.at('steps').items.flatMap((written, index) => {
    const step = written.at('ref').isSet ? resolved(written.at('ref'), 'StepAction', resource) : written;
    if (!step) resource.unpredictable();
    if (!step) return [];
    const securityContext = merged(task.at('stepTemplate', 'securityContext'), step.at('securityContext'));
    const name = `step-${written.at('name').text ?? `unnamed-${index}`}`;
    return { step, container: written.with({ name, securityContext, image: step.at('image') }) };
  });
}

/** @param task undefined when it is fetched at run time; Tekton's own container is certain all the same. */
export function taskPod(task: Field | undefined, run: RunSettings, resource: Resource): Draft {
  const { settings } = resource;
  const spec = task ?? ABSENT;
  const steps = stepsOf(spec, resource);
  const written = spec.at('sidecars').items;
  const sidecars = written.map((one, index) =>
    one.with({ name: `sidecar-${one.at('name').text ?? `unnamed-${index}`}` }),
  );
  const hasScript = [...steps.map(({ step }) => step), ...written].some((one) => one.at('script').isSet);
  const needsFolder = steps.some(({ step }) =>
    /^(?!\/)|^\/workspace\//.test(orElse(step.at('workingDir'), spec.at('stepTemplate', 'workingDir')).text ?? '/'),
  );
  const logsResults = settings.get('results-from').text === 'sidecar-logs' && spec.at('results').items.length > 0;
  const others = [...sidecars, logsResults && tektonContainer('sidecar-tekton-log-results', settings)];
  const areNative = settings.isOn('enable-kubernetes-sidecar');
  // A pod needs some container, and this one adds no fault of its own.
  const main =
    steps.length > 0
      ? steps.map(({ container }) => container)
      : [{ name: 'step', securityContext: { ...CONFINED, ...NON_ROOT } }];
  const templates = [...run.podTemplates, settings.get('default-pod-template')];
  return {
    metadata: resource.object.at('metadata').pick('labels', 'annotations'),
    spec: {
      ...Object.fromEntries(POD_FIELDS.map((key) => [key, podField(run, key, settings)])),
      serviceAccountName: orElse(run.account, settings.get('default-service-account')),
      initContainers: [
        tektonContainer('prepare', settings),
        hasScript && tektonContainer('place-scripts', settings),
        needsFolder && tektonContainer('working-dir-initializer', settings),
        ...(areNative ? others : []),
      ],
      containers: [...main, ...(areNative ? [] : others)],
      volumes: uniqueBy(
        [spec, ...templates].flatMap((one) => one.at('volumes').items),
        (one) => one.at('name').text,
      ),
    },
  };
}
