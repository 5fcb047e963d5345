// Turns what a policy objects to into violations, each on the field that the policy read.

import { groupBy, unique } from '../../base/collections.ts';
import { at, formatPath, type Path, startsWith, stringAt } from '../../base/json.ts';
import { pinned } from '../../base/origin.ts';
import type { RuleId } from '../../base/rule-id.ts';
import { CONTAINER_LISTS, containersOf } from '../../kube/pod.ts';
import { fieldOf } from '../../kube/written.ts';
import type { AdmissionRequest, AdmissionResponse } from '../plugin.ts';
import { asUncertain, isError } from '../uncertainty.ts';
import type { TracedViolation } from '../verdict.ts';
import type { Cause } from '../violation.ts';
import { isWrittenOut, type Subject } from './subjects.ts';

export interface Failure {
  rule: RuleId;
  /** Tells the checks of one policy apart. */
  check: string;
  subject: Subject;
  /** In the subject. Undefined if it cannot be told. */
  field?: Path;
  message: string;
  isEnforced: boolean;
  /** The policy gave no answer, and the message says why. */
  isUnevaluated?: boolean;
  /** What the answer depends on. */
  uncertainties?: string[];
  causes: Cause[];
}

function pathInPod({ field, subject: { template } }: Failure): Path | undefined {
  return field && template && startsWith(field, template) ? field.slice(template.length) : undefined;
}

function containerOf(failure: Failure): string | undefined {
  const { subject } = failure;
  const [, list, index] = pathInPod(failure) ?? [];
  const isInContainer = typeof index === 'number' && CONTAINER_LISTS.some((one) => one === list);
  return isInContainer
    ? stringAt(subject.object, ...(subject.template ?? []), 'spec', `${list}`, index, 'name')
    : undefined;
}

/** A model knows the security fields of a pod. That it lacks any other field proves nothing. */
function unseenPart(failure: Failure, request: AdmissionRequest, container: string | undefined): string[] {
  const { subject, field } = failure;
  if (subject.inOwner)
    return subject.isCustom && !(field && at(subject.object, ...field) !== undefined)
      ? [`the defaults that the definition of ${subject.kind} adds`]
      : [];
  const names = containersOf(request.template.pod).map(({ name }) => name);
  const injected = containersOf(request.pod).filter(({ name }) => !names.includes(name));
  const mayBeInjected = injected.some(({ name }) => name === container || !field);
  if (isWrittenOut(request) && !mayBeInjected) return [];
  const isSecurityField = field?.some((key) => /^(?:securityContext|host[A-Z]\w+)$/.test(`${key}`));
  return isSecurityField && field && fieldOf(request.pod, field) !== undefined
    ? []
    : ['fields of the pod that podgate cannot predict'];
}

/** Where it sits, if the way back from the pod to its template is of no use. */
function addressOf({ field, subject }: Failure, { template: { owner } }: AdmissionRequest): TracedViolation['at'] {
  if (!owner || (field && !subject.inOwner)) return undefined;
  if (field && subject.inOwner) return { origin: owner.origin, path: subject.inOwner(field) };
  return { origin: pinned(() => ({ ...owner.origin.locate([]), approximate: true })), path: [] };
}

function violationOf(failure: Failure, request: AdmissionRequest): TracedViolation {
  const { rule, check, subject, field, message, isEnforced, isUnevaluated, causes } = failure;
  const container = containerOf(failure);
  const path = pathInPod(failure);
  const name = formatPath((path ?? field ?? []).filter((key) => typeof key === 'string'));
  const violation: TracedViolation = {
    rule,
    severity: isEnforced && !isUnevaluated ? 'error' : 'warning',
    path: path ?? [],
    at: addressOf(failure, request),
    isOfOwner: subject.inOwner !== undefined,
    container,
    value: `${check} ${isUnevaluated ? 'not evaluated' : name}`.trim(),
    found: message,
    causes,
    ...(isUnevaluated && isEnforced && { mayRefuse: true }),
  };
  const uncertainties = isUnevaluated
    ? []
    : [...(failure.uncertainties ?? []), ...unseenPart(failure, request, container)];
  return uncertainties.length > 0 ? asUncertain(violation, ...unique(uncertainties)) : violation;
}

/** A volume that the cluster adds has no line, so the list stands for it. */
function onWrittenVolume(failure: Failure, { pod }: AdmissionRequest): Failure {
  const [, list, index] = failure.subject.inOwner ? [] : (failure.field ?? []);
  const isAdded = list === 'volumes' && typeof index === 'number' && pod.spec.volumes?.[index]?.writtenAt === undefined;
  return isAdded ? { ...failure, field: ['spec', 'volumes'] } : failure;
}

/** A check that fails on the workload fails on its pod too, and is reported once: where it first refuses. */
export function responseOf(failures: readonly Failure[], request: AdmissionRequest): AdmissionResponse {
  // An audit of what podgate cannot see tells nothing, and refuses nothing.
  const matters = (failure: Failure): boolean =>
    failure.isEnforced || unseenPart(failure, request, containerOf(failure)).length === 0;
  const all = failures.filter(matters).map((failure) => violationOf(onWrittenVolume(failure, request), request));
  const violations = [
    ...groupBy(all, ({ rule, container, value }) => [rule, container, value].join('\0')).values(),
  ].map((same) => same.find(isError) ?? same[0]);
  const refusal = violations.find(isError);
  return { allowed: !refusal, pod: request.pod, violations, result: { allowed: !refusal, message: refusal?.found } };
}
