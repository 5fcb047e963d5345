// Decides which templates of a workflow get a pod. Follows Argo Workflows 4.1: workflow/controller/operator.go.

import { type Field, fieldIn, matching } from '../../fields/field.ts';
import type { Resource } from '../model.ts';

/** The spec of the WorkflowTemplate or ClusterWorkflowTemplate that a reference names, if the scan holds it. */
export function referencedSpec(reference: Field, { around, namespace }: Resource): Field | undefined {
  const name = reference.at('name').text ?? '';
  const found =
    reference.at('clusterScope').value === true
      ? around.find('argoproj.io/ClusterWorkflowTemplate', undefined, name)
      : around.find('argoproj.io/WorkflowTemplate', namespace, name);
  return found && fieldIn(found.manifest).at('spec');
}

/** The steps, tasks and hooks of a template or a spec: whatever can call a template. */
function callsOf(template: Field): Field[] {
  const direct = ['steps.*.*', 'dag.tasks.*'].flatMap((path) => matching(template, path).map(({ field }) => field));
  return [template, ...direct].flatMap((call) => [call, ...matching(call, 'hooks.*').map(({ field }) => field)]);
}

/**
 * The templates that a run can reach, its own and those of other objects.
 * @param own every template of the spec, of which a later one replaces an earlier of its name.
 * @param isLibrary any of its own may be called.
 */
export function reachableTemplates(spec: Field, own: Field[], isLibrary: boolean, resource: Resource): Field[] {
  const reached = new Map<unknown, Field>();
  const waiting: { template: Field; siblings: Field[] }[] = [];
  const reach = (template: Field | undefined, siblings: Field[]): void => {
    if (!template) resource.unpredictable();
    if (!template || reached.has(template.value)) return;
    reached.set(template.value, template);
    waiting.push({ template, siblings });
  };
  const reachNamed = (name: string | undefined, siblings: Field[]): void => {
    // A name that is worked out at run time may be any.
    const wanted = name?.includes('{{') ? siblings : [siblings.findLast((one) => one.at('name').text === name)];
    for (const template of name === undefined ? [] : wanted) reach(template, siblings);
  };
  const entrypoint = spec.at('entrypoint').text;
  if (isLibrary || !entrypoint || !own.some((one) => one.at('name').text === entrypoint))
    for (const one of own) reach(one, own);
  else reachNamed(entrypoint, own);
  waiting.push({ template: spec, siblings: own });
  for (const { template, siblings } of waiting) {
    for (const call of callsOf(template)) {
      for (const key of ['template', 'onExit']) reachNamed(call.at(key).text, siblings);
      if (call.at('inline').isSet) reach(call.at('inline'), siblings);
      const reference = call.at('templateRef');
      if (reference.isSet)
        reachNamed(reference.at('template').text, referencedSpec(reference, resource)?.at('templates').items ?? []);
    }
  }
  return [...reached.values()];
}
