// Judges the objects of one request by each ValidatingAdmissionPolicy that is bound.

import { groupBy, remember } from '../../base/collections.ts';
import { at, type Json, listAt, type Path, stringAt, stringsAt } from '../../base/json.ts';
import { addressOf, type Definition } from '../../cluster/definitions.ts';
import type { View } from '../../cluster/view.ts';
import type { AdmissionContext } from '../context.ts';
import type { AdmissionRequest, AdmissionResponse } from '../plugin.ts';
import {
  readsUnknownLabels,
  STAND_IN_VALUE,
  standInLabels,
  unknownLabelsOf,
  visibleObjects,
} from '../policy-engines/context.ts';
import { type Failure, responseOf } from '../policy-engines/failure.ts';
import { VAP_BINDING_KIND, VAP_KIND } from '../policy-engines/kinds.ts';
import { type Subject, subjectsOf } from '../policy-engines/subjects.ts';
import { causeAt } from '../violation.ts';
import { blamedFields } from './cel/blame.ts';
import { evaluate, holds, type Inputs, type Outcome } from './cel/evaluate.ts';
import { inputsOf } from './inputs.ts';
import { matches } from './match.ts';
import { parametersOf } from './parameters.ts';

interface BoundPolicy {
  policy: Definition;
  binding: Definition;
}

const MAX_MESSAGE = 5 * 1024;
const NO_PARAMS = 'failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction';

const boundByView = new WeakMap<View, BoundPolicy[]>();

function boundPolicies(view: View): BoundPolicy[] {
  return remember(boundByView, view, () => {
    const bindings = groupBy(visibleObjects(view, [VAP_BINDING_KIND]), ({ manifest }) =>
      stringAt(manifest.value, 'spec', 'policyName'),
    );
    return visibleObjects(view, [VAP_KIND])
      .filter(({ manifest }) => listAt(manifest.value, 'spec', 'matchConstraints', 'resourceRules').length > 0)
      .flatMap((policy) => (bindings.get(policy.manifest.name) ?? []).map((binding) => ({ policy, binding })));
  });
}

function expressionOf(check: Json): string {
  return stringAt(check, 'expression') ?? '';
}

function messageOf(validation: Json, inputs: Inputs): string {
  const source = stringAt(validation, 'messageExpression');
  const outcome = source ? evaluate(source, inputs) : undefined;
  const computed = outcome?.type === 'value' && typeof outcome.value === 'string' ? outcome.value.trim() : '';
  if (computed && !computed.includes('\n') && computed.length <= MAX_MESSAGE) return computed;
  return stringAt(validation, 'message')?.trim() || `failed expression: ${expressionOf(validation).trim()}`;
}

/** One policy, through one binding, on one object. */
class Judgement {
  private readonly spec: Json | undefined;
  private readonly failsClosed: boolean;
  private readonly denies: boolean;
  private readonly title: string;

  constructor(
    private readonly bound: BoundPolicy,
    private readonly subject: Subject,
    private readonly context: AdmissionContext,
  ) {
    const { policy, binding } = bound;
    this.spec = at(policy.manifest.value, 'spec');
    this.failsClosed = at(this.spec, 'failurePolicy') !== 'Ignore';
    this.denies = stringsAt(binding.manifest.value, 'spec', 'validationActions').includes('Deny');
    this.title = `ValidatingAdmissionPolicy '${policy.manifest.name}' with binding '${binding.manifest.name}'`;
  }

  /** @param path of the check in the policy's spec. */
  private failure(path: Path, text: string, isEnforced = this.denies): Failure {
    const { policy, binding } = this.bound;
    const check = at(this.spec, ...path);
    return {
      rule: `vap/${policy.manifest.name}`,
      check: stringAt(check, 'message') ?? stringAt(check, 'name') ?? expressionOf(check ?? null).replace(/\s+/g, ' '),
      subject: this.subject,
      message: isEnforced ? `${this.title} denied request: ${text}` : `Validation failed for ${this.title}: ${text}`,
      isEnforced,
      causes: [
        ...causeAt(addressOf(policy, ['spec', ...path]), 'the policy'),
        ...causeAt(addressOf(binding, ['spec', 'validationActions']), 'its binding'),
      ],
    };
  }

  private unevaluated(path: Path, reason: string): Failure {
    return { ...this.failure(path, ''), message: `${this.title} was not evaluated: ${reason}`, isUnevaluated: true };
  }

  private failuresOf(path: Path, outcome: Outcome, inputs: Inputs): Failure[] {
    const check = at(this.spec, ...path) ?? null;
    const source = expressionOf(check);
    if (outcome.type === 'unknown') return [this.unevaluated(path, outcome.reason)];
    if (holds(outcome)) return outcome.readsStandIn ? [this.unevaluated(path, `it depends on ${STAND_IN_VALUE}`)] : [];
    if (outcome.type === 'error') {
      const failure = this.failure(path, `expression '${source}' resulted in error: ${outcome.message}`);
      return this.failsClosed ? [{ ...failure, field: outcome.reads.at(-1) }] : [];
    }
    const failure = this.failure(path, messageOf(check, inputs));
    const uncertainties = outcome.readsStandIn ? [STAND_IN_VALUE] : [];
    return blamedFields(source, inputs, this.subject.template).map((field) => ({ ...failure, field, uncertainties }));
  }

  private withParameter(parameter?: Definition): Failure[] {
    const inputs = inputsOf(this.spec, this.subject, this.context, parameter?.manifest.value ?? null);
    const outcomesOf = (list: string): { path: Path; outcome: Outcome }[] =>
      listAt(this.spec, list).map((one, index) => ({
        path: [list, index],
        outcome: evaluate(expressionOf(one), inputs),
      }));
    const conditions = outcomesOf('matchConditions');
    if (conditions.some(({ outcome }) => outcome.type === 'value' && !outcome.value && !outcome.readsStandIn))
      return [];
    const unknowns = conditions.flatMap(({ outcome }) => {
      const reason = outcome.type === 'unknown' ? outcome.reason : outcome.readsStandIn && `it reads ${STAND_IN_VALUE}`;
      return reason ? `a match condition that was not evaluated: ${reason}` : [];
    });
    const broken = conditions.find(({ outcome }) => outcome.type === 'error');
    return (broken ? [broken] : outcomesOf('validations'))
      .flatMap(({ path, outcome }) => this.failuresOf(path, outcome, inputs))
      .map((failure) => ({
        ...failure,
        uncertainties: [...(failure.uncertainties ?? []), ...unknowns],
        causes: [...failure.causes, ...causeAt(addressOf(parameter, []), 'its parameters')],
      }));
  }

  failures(): Failure[] {
    const binding = this.bound.binding.manifest.value;
    const parameters = parametersOf(this.bound.policy, this.bound.binding, this.context);
    if (!parameters) return this.withParameter();
    const { found, isComplete, label } = parameters;
    if (found.length > 0) return found.flatMap((one) => this.withParameter(one));
    if (!isComplete) return [this.unevaluated(['paramKind'], `the scan does not hold its parameter, ${label}`)];
    // A binding that cannot be configured denies, whatever its actions.
    const denies = this.failsClosed && at(binding, 'spec', 'paramRef', 'parameterNotFoundAction') !== 'Allow';
    return denies ? [this.failure(['paramKind'], NO_PARAMS, true)] : [];
  }
}

export function judge(request: AdmissionRequest): AdmissionResponse {
  const { context } = request;
  const failures = subjectsOf(request).flatMap((subject) =>
    boundPolicies(context.view).flatMap((bound) => {
      const criteria = [
        at(bound.policy.manifest.value, 'spec', 'matchConstraints'),
        at(bound.binding.manifest.value, 'spec', 'matchResources'),
      ];
      const answers = criteria.map((one) => matches(one, subject.object, context));
      if (answers.includes(false)) return [];
      const unknowns = answers.includes(undefined) ? [unknownLabelsOf(context)] : [];
      if (criteria.some((one) => readsUnknownLabels(at(one, 'objectSelector'), standInLabels(subject.object))))
        unknowns.push(STAND_IN_VALUE);
      return new Judgement(bound, subject, context)
        .failures()
        .map((failure) => ({ ...failure, uncertainties: [...(failure.uncertainties ?? []), ...unknowns] }));
    }),
  );
  return responseOf(failures, request);
}
