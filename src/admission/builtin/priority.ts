// The Priority plugin: a pod's class must exist, and gives it its priority.

import { minBy } from '../../base/collections.ts';
import { at, type Json, type JsonObject } from '../../base/json.ts';
import { absenceKey } from '../../cluster/absence.ts';
import { objectKey } from '../../cluster/addons/surroundings.ts';
import { addressOf, type Definition } from '../../cluster/definitions.ts';
import { typeOf } from '../../kube/manifest.ts';
import { fieldOf } from '../../kube/written.ts';
import { objectsOf } from '../lookup.ts';
import { type AdmissionPlugin, type AdmissionRequest, type AdmissionResponse, oneByOne } from '../plugin.ts';
import { asUncertain } from '../uncertainty.ts';
import { causeAt, removing } from '../violation.ts';
import { answer, BUILTIN, PRIORITY_CLASS, type Refusal, refusal } from './engine.ts';
import { missingViolations, oneOf, valuesUnder } from './named.ts';
import { PRIORITY_RULE } from './rules.ts';

/** Every cluster has them. */
export const CRITICAL_CLASSES = new Map([
  ['system-node-critical', 2_000_001_000],
  ['system-cluster-critical', 2_000_000_000],
]);

const COMPUTED = {
  priority: 'the integer value of priority',
  preemptionPolicy: 'the string value of PreemptionPolicy',
};

function defaultClass(classes: readonly Definition[]): Definition | undefined {
  return minBy(
    classes.filter(({ manifest }) => at(manifest.value, 'globalDefault') === true),
    ({ manifest }) => Number(at(manifest.value, 'value')),
  );
}

function conflicts({ pod }: AdmissionRequest, computed: JsonObject, source: Definition | undefined): Refusal[] {
  return Object.entries(COMPUTED).flatMap(([field, words]) => {
    const path = ['spec', field];
    const [own, wanted] = [fieldOf(pod, path), computed[field]];
    if (own === undefined || own === wanted || typeof own !== typeof wanted) return [];
    const said = `${words} (${own}) must not be provided in pod spec; priority admission controller computed ${wanted} from the given PriorityClass name`;
    return refusal(said, {
      rule: PRIORITY_RULE.id,
      path,
      value: `${field}=${own}`,
      found: `the pod sets ${field}: ${own}, which only its PriorityClass may decide`,
      causes: causeAt(addressOf(source, [field === 'priority' ? 'value' : field]), `the class gives it ${wanted}`),
      remedy: removing(path),
    });
  });
}

function judge(request: AdmissionRequest): AdmissionResponse {
  const { pod, context } = request;
  const path = ['spec', 'priorityClassName'];
  const name = `${fieldOf(pod, path) ?? ''}`;
  const others = (): Definition[] => objectsOf(context, PRIORITY_CLASS);
  const found = name
    ? oneOf(context.view.closest('object', objectKey(typeOf(PRIORITY_CLASS), undefined, name)), request)
    : defaultClass(others());
  const critical = CRITICAL_CLASSES.get(name);
  if (name && !critical) {
    const said = `no PriorityClass with name ${name} was found`;
    const reference = { rule: PRIORITY_RULE.id, kind: PRIORITY_CLASS.kind, name, path, found, others, said };
    const missing = missingViolations(reference, request);
    if (missing.length > 0 || !found) return answer(pod, missing);
  }
  const stated = (field: string): Json | undefined => at(found?.manifest.value, field) ?? undefined;
  const computed = {
    priority: critical ?? stated('value') ?? 0,
    preemptionPolicy: stated('preemptionPolicy') ?? 'PreemptLowerPriority',
  };
  const violations = conflicts(request, computed, found);
  if (found || critical) {
    const spec = { ...computed, ...pod.spec, priorityClassName: name || found?.manifest.name };
    return answer({ ...pod, spec }, violations);
  }
  // The cluster may have a default class that the scan does not show.
  const about = 'whether the cluster has a default PriorityClass, which the scan does not show';
  const isListed = context.view.closest('absence', absenceKey(PRIORITY_CLASS.kind)).length > 0;
  return answer(pod, isListed ? violations : violations.map((one) => asUncertain(one, about)));
}

export const priorityPlugin: AdmissionPlugin = {
  id: 'Priority',
  phase: 'mutate',
  engine: BUILTIN,
  kinds: [PRIORITY_CLASS],
  kindsFor: (workloads) =>
    valuesUnder(workloads, /^(?:priority(?:ClassName)?|preemptionPolicy)$/).some(
      (value) => !CRITICAL_CLASSES.has(`${value}`),
    )
      ? [PRIORITY_CLASS]
      : [],
  rules: [PRIORITY_RULE],
  run: oneByOne(judge),
};
