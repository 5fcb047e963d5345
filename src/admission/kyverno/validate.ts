// Judges a workload and its pod by Kyverno's validating rules.

import { flatMapAsync } from '../../base/collections.ts';
import { at, isObject, type Json, listAt, objectAt, stringAt, stringsAt } from '../../base/json.ts';
import type { ProgramRunner } from '../../cluster/cluster.ts';
import { addressOf } from '../../cluster/definitions.ts';
import { containersOf } from '../../kube/pod.ts';
import { fieldOf } from '../../kube/written.ts';
import type { AdmissionContext } from '../context.ts';
import type { AdmissionRequest, AdmissionResponse } from '../plugin.ts';
import {
  isStandIn,
  readsUnknownLabels,
  STAND_IN_VALUE,
  standInLabels,
  unknownLabelsOf,
} from '../policy-engines/context.ts';
import { type Failure, responseOf } from '../policy-engines/failure.ts';
import { ownerSubject, podSubject, type Subject } from '../policy-engines/subjects.ts';
import { causeAt } from '../violation.ts';
import { fieldsOf, mayReadStandIn, type Retry } from './fields.ts';
import { reachesKyverno, unknownReach } from './reach.ts';
import { describePolicy, filtersOf, fits, isEnforced, type KyvernoRule, mayMatch, visibleRules } from './rules.ts';
import { askKyverno, type Outcome, UNLOADABLE } from './session.ts';

type Result = Outcome['results'][number];

/** A rule that verifies images concerns only the pods that have one of them. */
function concernsImages({ body }: KyvernoRule, { pod }: AdmissionRequest): boolean {
  const patterns = [
    ...listAt(body, 'verifyImages').flatMap((one) =>
      [stringAt(one, 'image') ?? [], stringsAt(one, 'imageReferences')].flat(),
    ),
    ...listAt(body, 'matchImageReferences').map((one) => stringAt(one, 'glob') ?? '*'),
  ];
  const images = containersOf(pod).map(({ path }) => `${fieldOf(pod, [...path, 'image'])}`);
  const spellings = images.flatMap((image) => [image, `docker.io/${image}`]).flatMap((one) => [one, `${one}:latest`]);
  return (
    patterns.length === 0 ||
    images.some(isStandIn) ||
    patterns.some((one) => spellings.some((image) => fits(one, image)))
  );
}

/** Without what only repeats the rule's name and the field. */
function wordsOf(message: string): string {
  return message
    .replace(/^(?:validation (?:error|failure): )+/, '')
    .replace(/\s*\brule \S+ failed at path \S*/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function whyUnevaluated({ rule, result, message }: Result, subject: Subject): string | undefined {
  if (result === UNLOADABLE) return message;
  if (rule.needs) return `it needs ${rule.needs}`;
  if (result === 'error') return `the CLI says: ${wordsOf(message)}`;
  return result === 'pass' && mayReadStandIn(rule, subject) ? `it may read ${STAND_IN_VALUE}` : undefined;
}

/** The CLI takes the stand-in for a label's value, and so passes over the rules that select by that label. */
function passedOver({ object }: Subject, context: AdmissionContext, results: readonly Result[]): Result[] {
  const unknown = standInLabels(object);
  if (unknown.length === 0) return [];
  const selectorsOf = ({ body }: KyvernoRule): (Json | undefined)[] => [
    at(body, 'matchConstraints', 'objectSelector'),
    ...filtersOf(body.match).map((filter) => at(filter, 'resources', 'selector')),
  ];
  const message = `it selects by a label that holds ${STAND_IN_VALUE}`;
  return visibleRules(context.view)
    .filter(
      (rule) =>
        rule.stage === 'validate' &&
        mayMatch(rule, object, context.request.namespace) &&
        selectorsOf(rule).some((selector) => readsUnknownLabels(selector, unknown)) &&
        !results.some((one) => one.rule.body === rule.body),
    )
    .map((rule) => ({ rule: { ...rule, needs: undefined, offline: rule.body }, result: UNLOADABLE, message }));
}

async function failuresOf(
  run: ProgramRunner,
  subject: Subject,
  request: AdmissionRequest,
  pod: Subject,
): Promise<Failure[]> {
  const { context } = request;
  const reaches = reachesKyverno(subject, context);
  if (reaches === false) return [];
  const { results } = await askKyverno(run, 'validate', subject, context);
  const isFailed = ({ result }: Result): boolean => result === 'fail' || result === 'warn';
  return flatMapAsync([...results, ...passedOver(subject, context, results)], async (one): Promise<Failure[]> => {
    const { rule, message } = one;
    const { policy, path, name, isCel, dependsOn } = rule;
    const why = whyUnevaluated(one, subject);
    const enforces = isEnforced(rule, context);
    if ((!why && !isFailed(one)) || (!reaches && !enforces) || !concernsImages(rule, request)) return [];
    const title = isCel ? describePolicy(policy) : `rule "${name}" of ${describePolicy(policy)}`;
    const failure: Failure = {
      rule: `kyverno/${policy.manifest.name}`,
      check: name,
      subject,
      message: `${title} ${enforces ? 'refuses it' : 'fails in Audit mode'}: ${wordsOf(message)}`.replace(/: $/, ''),
      isEnforced: enforces,
      causes: causeAt(addressOf(policy, isCel ? [...path, 'validations'] : path), 'the policy'),
    };
    if (why) return [{ ...failure, message: `${title} was not evaluated: ${why}`, isUnevaluated: true }];
    // A rule that Kyverno derived for the workload speaks of its template as of a pod.
    const isDerived = subject !== pod && !mayMatch(rule, subject.object);
    const { template = [] } = subject;
    const retry: Retry = async (object) =>
      (await askKyverno(run, 'validate', { ...subject, object: objectAt(object) }, context)).results.find(
        (other) => other.rule === rule && isFailed(other),
      )?.message;
    const readsPod =
      isDerived && !['foreach', 'pattern', 'anyPattern', 'podSecurity'].some((key) => at(rule.body, 'validate', key));
    const inner = at(subject.object, ...template);
    const asPod = readsPod && isObject(inner) ? { ...pod, object: { ...pod.object, ...inner } } : undefined;
    const found = await fieldsOf(rule, asPod ?? subject, context, message, retry);
    const fields = found.map((field) => (field && asPod ? [...template, ...field] : field));
    return (fields.length > 0 ? fields : [undefined]).map((field) => {
      const isOpen = field ? isStandIn(JSON.stringify(at(subject.object, ...field) ?? '')) : true;
      const uncertainties = [
        !reaches && unknownReach(context),
        dependsOn === 'user' && 'who makes the request',
        dependsOn === 'namespace' && unknownLabelsOf(context),
        isOpen && mayReadStandIn(rule, subject) && STAND_IN_VALUE,
      ].filter((text) => typeof text === 'string');
      return { ...failure, field, uncertainties };
    });
  });
}

export async function validate(request: AdmissionRequest): Promise<AdmissionResponse> {
  const run = request.context.cluster.kyverno;
  if (!run) return { allowed: true, pod: request.pod, violations: [] };
  const [owner, pod] = [ownerSubject(request), podSubject(request)];
  const failures = await flatMapAsync(owner ? [owner, pod] : [pod], (subject) =>
    failuresOf(run, subject, request, pod),
  );
  return responseOf(failures, request);
}
