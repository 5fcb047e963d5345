// The RuntimeClass plugin: a pod's class must exist, and adds its overhead, node selector and tolerations.

import { isDeepStrictEqual } from 'node:util';
import { uniqueBy } from '../../base/collections.ts';
import { type Json, listAt, objectAt } from '../../base/json.ts';
import { objectKey } from '../../cluster/addons/surroundings.ts';
import { addressOf, type Definition } from '../../cluster/definitions.ts';
import { typeOf } from '../../kube/manifest.ts';
import type { Pod } from '../../kube/pod.ts';
import { readResourceList } from '../../kube/resources.ts';
import { fieldOf } from '../../kube/written.ts';
import { objectsOf } from '../lookup.ts';
import { type AdmissionPlugin, type AdmissionRequest, type AdmissionResponse, oneByOne } from '../plugin.ts';
import { causeAt, removing } from '../violation.ts';
import { answer, BUILTIN, type Refusal, RUNTIME_CLASS, refusal } from './engine.ts';
import { missingViolations, oneOf, valuesUnder } from './named.ts';
import { RUNTIME_RULE } from './rules.ts';

const OVERHEAD = ['spec', 'overhead'];
const SELECTOR = ['spec', 'nodeSelector'];

function classOf(request: AdmissionRequest): Definition | undefined {
  const key = objectKey(typeOf(RUNTIME_CLASS), undefined, request.pod.spec.runtimeClassName ?? '');
  return oneOf(request.context.view.closest('object', key), request);
}

function amountsIn(list: Json | undefined): Map<string, bigint> {
  return new Map([...readResourceList(list)].map(([name, { nanos }]) => [name, nanos]));
}

function overheadRefusal(said: string, found: Definition | undefined): Refusal {
  return refusal(`pod rejected: ${said}`, {
    rule: RUNTIME_RULE.id,
    path: OVERHEAD,
    value: 'overhead',
    found: 'the pod sets an overhead, which only its RuntimeClass may decide',
    causes: causeAt(addressOf(found, ['overhead']), 'its RuntimeClass'),
    remedy: removing(OVERHEAD),
  });
}

function conflicts(pod: Pod, found: Definition): Refusal[] {
  const { value, name } = found.manifest;
  const own = amountsIn(fieldOf(pod, OVERHEAD));
  const differs =
    own.size > 0 && value.overhead && !isDeepStrictEqual(own, amountsIn(objectAt(value, 'overhead', 'podFixed')));
  const selectors = Object.entries(objectAt(value, 'scheduling', 'nodeSelector')).flatMap(([key, wanted]) => {
    const path = [...SELECTOR, key];
    const selected = fieldOf(pod, path);
    if (selected === undefined || selected === wanted) return [];
    const said = `conflict: runtimeClass.scheduling.nodeSelector[${key}] = ${wanted}; pod.spec.nodeSelector[${key}] = ${selected}`;
    return refusal(said, {
      rule: RUNTIME_RULE.id,
      path,
      value: `${key}=${selected}`,
      found: `the pod selects other nodes than its RuntimeClass "${name}" does`,
      causes: causeAt(addressOf(found, ['scheduling', 'nodeSelector', key]), `the class selects ${wanted}`),
    });
  });
  return [
    ...(differs ? [overheadRefusal("Pod's Overhead doesn't match RuntimeClass's defined Overhead", found)] : []),
    ...selectors,
  ];
}

function withClass(pod: Pod, { manifest: { value } }: Definition): Pod {
  const nodeSelector = { ...objectAt(value, 'scheduling', 'nodeSelector'), ...objectAt(fieldOf(pod, SELECTOR)) };
  const tolerations = uniqueBy(
    [...listAt(fieldOf(pod, ['spec', 'tolerations'])), ...listAt(value, 'scheduling', 'tolerations')],
    (one) => JSON.stringify(one),
  );
  const added = {
    ...(value.overhead ? { overhead: objectAt(value, 'overhead', 'podFixed') } : {}),
    ...(Object.keys(nodeSelector).length > 0 && { nodeSelector }),
    ...(tolerations.length > 0 && { tolerations }),
  };
  return { ...pod, spec: { ...pod.spec, ...added } };
}

function mutate(request: AdmissionRequest): AdmissionResponse {
  const { pod, context } = request;
  const name = pod.spec.runtimeClassName;
  if (!name) return answer(pod, []);
  const found = classOf(request);
  const reference = {
    rule: RUNTIME_RULE.id,
    kind: RUNTIME_CLASS.kind,
    name,
    path: ['spec', 'runtimeClassName'],
    found,
    others: () => objectsOf(context, RUNTIME_CLASS),
    said: `pod rejected: RuntimeClass "${name}" not found`,
  };
  const missing = missingViolations(reference, request);
  if (missing.length > 0 || !found) return answer(pod, missing);
  const mutator = { label: `RuntimeClass "${name}"`, causes: [] };
  return { ...answer(withClass(pod, found), conflicts(pod, found)), mutator };
}

function validate(request: AdmissionRequest): AdmissionResponse {
  const { pod } = request;
  if (amountsIn(fieldOf(pod, OVERHEAD)).size === 0) return answer(pod, []);
  const found = classOf(request);
  const mayHaveOverhead = found ? found.manifest.value.overhead : pod.spec.runtimeClassName;
  const said = 'Pod Overhead set without corresponding RuntimeClass defined Overhead';
  return answer(pod, mayHaveOverhead ? [] : [overheadRefusal(said, found)]);
}

export const runtimeClassPlugin: AdmissionPlugin = {
  id: 'RuntimeClass',
  phase: 'mutate',
  engine: BUILTIN,
  kinds: [RUNTIME_CLASS],
  kindsFor: (workloads) => (valuesUnder(workloads, /^runtimeClassName$/).length > 0 ? [RUNTIME_CLASS] : []),
  rules: [RUNTIME_RULE],
  run: oneByOne(mutate),
};

export const overheadPlugin: AdmissionPlugin = {
  ...runtimeClassPlugin,
  phase: 'validate',
  rules: [],
  run: oneByOne(validate),
};
