// Lets Kyverno's mutating rules change the workload and then its pod. A rule that cannot be run makes refusals uncertain.

import { isDeepStrictEqual } from 'node:util';
import { unique, uniqueBy } from '../../base/collections.ts';
import { at, isObject, type Json, objectAt, stringAt } from '../../base/json.ts';
import { addressOf } from '../../cluster/definitions.ts';
import type { Pod } from '../../kube/pod.ts';
import { readTemplate } from '../../kube/template.ts';
import { fieldOf } from '../../kube/written.ts';
import type { AdmissionRequest, AdmissionResponse, UnknownMutation } from '../plugin.ts';
import { ownerSubject, podSubject, type Subject } from '../policy-engines/subjects.ts';
import { causeAt, type Violation } from '../violation.ts';
import { isProbe } from './offline.ts';
import { reachesKyverno } from './reach.ts';
import { describePolicy, type KyvernoRule, mayMatch, visibleRules } from './rules.ts';
import { askKyverno, type Outcome } from './session.ts';

/** Nearly every patch names these on its way to the field that it sets. */
const ON_THE_WAY = /^(?:spec|metadata|containers|initContainers|securityContext|type)$/;

/** Whether the rule names a field of the violation or of its remedy, or replaces something that holds one. */
function mayPrevent({ body }: KyvernoRule, { path, remedy, rule }: Violation): boolean {
  const text = JSON.stringify([body.mutate, body.mutations, body.variables]);
  const keys = [path, ...(remedy?.changes ?? []).map((change) => change.path)]
    .flat()
    .filter((key) => typeof key === 'string');
  const named = keys.filter((key) => !ON_THE_WAY.test(key));
  // Another account may use another PSP or SCC, and a label may exempt the pod from a policy.
  const indirect = /^(?:psp|scc)\//.test(rule) ? ['serviceAccountName', 'required-scc'] : [];
  const isReplaced = (key: string): boolean =>
    ON_THE_WAY.test(key) && new RegExp(`/${key}(?:["'\\s]|\\\\[n"])|"[+(]*${key}\\)?":(?:null|"\\{\\{)`).test(text);
  return named.length === 0 || [...named, ...indirect].some((key) => text.includes(key)) || keys.some(isReplaced);
}

function unknownMutation(rule: KyvernoRule, why: string): UnknownMutation {
  return {
    about: `${describePolicy(rule.policy)}, which may change the pod first and ${why}`,
    concerns: (violation) => mayPrevent(rule, violation),
  };
}

/** `own` with the changes from `before` to `after`, and without the defaults that those two share. */
function withChanges(own: Json | undefined, before: Json | undefined, after: Json | undefined): Json | undefined {
  if (isDeepStrictEqual(before, after)) return own;
  if (isObject(before) && isObject(after)) {
    const keys = unique([...Object.keys(objectAt(own)), ...Object.keys(after)]);
    const entries = keys.map((key) => [key, withChanges(at(own, key), at(before, key), at(after, key))]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  if (!Array.isArray(own) || !Array.isArray(before) || !Array.isArray(after)) return after;
  const nameOf = (item: Json): string | undefined => stringAt(item, 'name');
  if (![own, before, after].every((list) => uniqueBy(list.filter(nameOf), nameOf).length === list.length)) return after;
  const like = (list: Json[], item: Json): Json | undefined => list.find((one) => nameOf(one) === nameOf(item));
  return [
    ...after.map((item) => withChanges(like(own, item) ?? like(before, item), like(before, item), item) ?? item),
    ...own.filter((item) => !like(before, item) && !like(after, item)),
  ];
}

function mutatedPod(pod: Pod, { object, template }: Subject, mutated: Json): Pod {
  if (!template || isDeepStrictEqual(object, mutated)) return pod;
  const changed = withChanges(fieldOf(pod, []), at(object, ...template), at(mutated, ...template));
  const next = readTemplate(changed, [], true).pod;
  for (const volume of next.spec.volumes ?? [])
    volume.writtenAt = pod.spec.volumes?.find(({ name }) => name === volume.name)?.writtenAt;
  return next;
}

export async function mutate(request: AdmissionRequest): Promise<AdmissionResponse> {
  const { context } = request;
  const run = context.cluster.kyverno;
  const owner = ownerSubject(request);
  const unchanged = { allowed: true, pod: request.pod, violations: [] };
  if (!run) {
    const subjects = [...(owner ? [owner] : []), podSubject(request)].filter(
      (one) => reachesKyverno(one, context) !== false,
    );
    const unknownMutations = visibleRules(context.view)
      .filter(
        (rule) =>
          rule.stage === 'mutate' && subjects.some(({ object }) => mayMatch(rule, object, context.request.namespace)),
      )
      .map((rule) => unknownMutation(rule, "was not evaluated, since Kyverno's CLI is not on PATH"));
    return { ...unchanged, unknownMutations };
  }
  let { pod, mutatedOwner } = request;
  const applied: KyvernoRule[] = [];
  const unknownMutations: UnknownMutation[] = [];
  const pass = async (subject: Subject): Promise<Outcome['object']> => {
    const reaches = reachesKyverno(subject, context);
    if (reaches === false) return subject.object;
    const { object, results } = await askKyverno(run, 'mutate', subject, context);
    for (const { rule, result, message } of results) {
      if (!reaches) unknownMutations.push(unknownMutation(rule, 'by default does not in this namespace'));
      else if (result === 'pass' && !isProbe(rule)) applied.push(rule);
      else if (rule.needs) unknownMutations.push(unknownMutation(rule, `needs ${rule.needs}`));
      else
        unknownMutations.push(
          unknownMutation(
            rule,
            rule.dependsOn ? `matches by a ${rule.dependsOn} that the scan does not show` : `failed: ${message}`,
          ),
        );
    }
    if (!reaches) return subject.object;
    pod = mutatedPod(pod, subject, object);
    return object;
  };
  // After an injector, only the pod comes by again.
  if (owner && !mutatedOwner) mutatedOwner = await pass(owner);
  await pass(podSubject({ ...request, pod }));
  const rules = unique(applied);
  const mutator = {
    label: unique(rules.map(({ policy }) => describePolicy(policy))).join(' and '),
    causes: rules.flatMap(({ policy, path }) => causeAt(addressOf(policy, path), 'Kyverno changes the pod here')),
  };
  return { ...unchanged, pod, mutatedOwner, unknownMutations, ...(pod !== request.pod && { mutator }) };
}
