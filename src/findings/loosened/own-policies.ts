// Decides which ValidatingAdmissionPolicies and Kyverno policies let in more than at the base.

import { isDeepStrictEqual } from 'node:util';
import { isEnforced, rulesOf } from '../../admission/kyverno/rules.ts';
import {
  isAmong,
  isOfPolicyEngine,
  KYVERNO_EXCEPTION_KINDS,
  KYVERNO_POLICY_KINDS,
  VAP_BINDING_KIND,
  VAP_KIND,
} from '../../admission/policy-engines/kinds.ts';
import { isError } from '../../admission/uncertainty.ts';
import { groupBy, uniqueBy } from '../../base/collections.ts';
import { at, isObject, type Json, listAt, type Path, stringAt, stringsAt } from '../../base/json.ts';
import { listed } from '../../base/words.ts';
import type { Definition } from '../../cluster/definitions.ts';
import { idOf } from '../../workloads/pod-source.ts';
import type { ClusterReview } from '../review.ts';
import type { Loosening } from './loosening.ts';

type Weakening = [path: Path, what: string];

/** More entries in these match less. In any other list of a match, fewer do. */
const NARROWING = /^(?:exclude|excludeResourceRules|matchExpressions|matchConditions|all)$/;

const titleOf = ({ manifest: { kind, name } }: Definition): string => `${kind} "${name}"`;

/** Whether a match of `after` may leave out something that `before` took in. */
function narrows(before: Json | undefined, after: Json | undefined, key = ''): boolean {
  if (isDeepStrictEqual(before, after) || after === undefined) return false;
  if (before === undefined)
    return key !== 'matchPolicy' && !isDeepStrictEqual(after, {}) && !isDeepStrictEqual(after, []);
  if (key === 'exclude' || key === 'excludeResourceRules') return narrows(after, before);
  if (isObject(before) && isObject(after)) {
    if (before.operator === 'NotIn' && after.operator === 'NotIn' && before.key === after.key)
      return narrows(after.values, before.values);
    return Object.keys(after).some((name) => narrows(before[name], after[name], name));
  }
  if (!Array.isArray(before) || !Array.isArray(after)) return after !== '*' && key !== 'name' && key !== 'matchPolicy';
  return NARROWING.test(key)
    ? after.some((next) => before.every((old) => narrows(old, next)))
    : before.some((old) => after.every((next) => narrows(old, next)));
}

function narrowed(before: Json, after: Json, path: Path, keys: string[], title: string): Weakening[] {
  return keys
    .filter((key) => narrows(at(before, key), at(after, key), key))
    .map((key) => [[...path, key], `narrows what ${title} applies to`]);
}

function weakenedSpec(old: Definition, next: Definition): Weakening[] {
  const [before, after] = [at(old.manifest.value, 'spec') ?? {}, at(next.manifest.value, 'spec') ?? {}];
  const title = titleOf(next);
  const ignores = (spec: Json): boolean => at(spec, 'failurePolicy') === 'Ignore';
  const allows = (spec: Json): boolean => at(spec, 'paramRef', 'parameterNotFoundAction') === 'Allow';
  const changes: [boolean, ...Weakening][] = [
    [
      listAt(after, 'validations').length < listAt(before, 'validations').length,
      ['spec', 'validations'],
      `removes a validation from ${title}`,
    ],
    [!ignores(before) && ignores(after), ['spec', 'failurePolicy'], `lets ${title} ignore its errors`],
    [
      !allows(before) && allows(after),
      ['spec', 'paramRef', 'parameterNotFoundAction'],
      `lets ${title} do without its parameter`,
    ],
    [at(before, 'policyName') !== at(after, 'policyName'), ['spec', 'policyName'], `points ${title} at another policy`],
  ];
  return [
    ...changes.flatMap(([isMade, ...weakening]) => (isMade ? [weakening] : [])),
    ...narrowed(before, after, ['spec'], ['matchConstraints', 'matchResources', 'matchConditions'], title),
  ];
}

function weakenedRules(old: Definition, next: Definition): Weakening[] {
  const rules = rulesOf(next);
  const enforced = rulesOf(old).filter((rule) => rule.stage === 'validate' && isEnforced(rule));
  const [before, after] = [old, next].map(({ manifest }) => at(manifest.value, 'spec') ?? {});
  return enforced.flatMap(({ name, body, isCel }): Weakening[] => {
    const title = isCel ? titleOf(next) : `rule "${name}" of ${titleOf(next)}`;
    const rule = rules.find((one) => one.name === name || isDeepStrictEqual(one.body.validate ?? 0, body.validate));
    if (!rule) return [[['spec', 'rules'], `removes ${title}`]];
    const own = at(rule.body, 'validate', 'failureAction') ? [...rule.path, 'validate', 'failureAction'] : undefined;
    if (!isEnforced(rule))
      return [[own ?? ['spec', isCel ? 'validationActions' : 'validationFailureAction'], `stops enforcing ${title}`]];
    const audited = (spec: Json | undefined, rule: Json): string[] =>
      [...listAt(spec, 'validationFailureActionOverrides'), ...listAt(rule, 'validate', 'failureActionOverrides')]
        .filter((one) => stringAt(one, 'action')?.toLowerCase() === 'audit')
        .flatMap((one) => [...stringsAt(one, 'namespaces'), JSON.stringify(at(one, 'namespaceSelector') ?? {})]);
    if (audited(after, rule.body).some((one) => !audited(before, body).includes(one)))
      return [[rule.path, `stops enforcing ${title} in some namespaces`]];
    return isCel ? [] : narrowed(body, rule.body, rule.path, ['match', 'exclude', 'preconditions'], title);
  });
}

function denies({ manifest }: Definition): boolean {
  return stringsAt(manifest.value, 'spec', 'validationActions').includes('Deny');
}

/** Whether it refuses anything. A ValidatingAdmissionPolicy does so through a binding. */
function refuses(one: Definition, all: readonly Definition[]): boolean {
  if (isAmong(KYVERNO_POLICY_KINDS, one.manifest))
    return rulesOf(one).some((rule) => rule.stage === 'validate' && isEnforced(rule));
  if (isAmong([VAP_BINDING_KIND], one.manifest)) return denies(one);
  const binds = (other: Definition): boolean => at(other.manifest.value, 'spec', 'policyName') === one.manifest.name;
  return isAmong([VAP_KIND], one.manifest) && all.some((other) => binds(other) && denies(other));
}

function loosening(definition: Definition, [path, what]: Weakening): Loosening {
  return { what, at: { origin: definition.manifest.origin, path }, unit: definition.owner?.id };
}

function byStructure(before: readonly Definition[], after: readonly Definition[]): Loosening[] {
  const [olds, nexts] = [groupBy(before, ({ key }) => key), groupBy(after, ({ key }) => key)];
  const specOf = ({ manifest }: Definition): Json | undefined => at(manifest.value, 'spec');
  const counterpart = (one: Definition, same: readonly Definition[] = []): Definition | undefined =>
    same.find(({ owner }) => owner?.id === one.owner?.id) ??
    same.find((other) => isDeepStrictEqual(specOf(other), specOf(one))) ??
    same[0];
  const weakened = before
    .filter((old) => refuses(old, before))
    .flatMap((old) => {
      const next = counterpart(old, nexts.get(old.key));
      const isRenamed = after.some(
        (one) => one.namespace === old.namespace && !olds.has(one.key) && isDeepStrictEqual(specOf(one), specOf(old)),
      );
      if (!next) return isRenamed ? [] : [loosening(old, [['metadata', 'name'], `removes ${titleOf(old)}`])];
      const isUnbound = isAmong([VAP_BINDING_KIND], next.manifest) && !denies(next);
      const own: Weakening[] = isUnbound
        ? [[['spec', 'validationActions'], `stops ${titleOf(next)} from denying`]]
        : [
            ...(isAmong(KYVERNO_POLICY_KINDS, old.manifest) ? weakenedRules(old, next) : []),
            ...weakenedSpec(old, next),
          ];
      return own.map((one) => loosening(next, one));
    });
  const excepted = after
    .filter(({ manifest }) => isAmong(KYVERNO_EXCEPTION_KINDS, manifest))
    .flatMap((next) => {
      const old = counterpart(next, olds.get(next.key));
      if (old && !narrows(specOf(next), specOf(old))) return [];
      return [
        loosening(
          next,
          old
            ? [['spec'], `has ${titleOf(next)} exempt something that it did not`]
            : [['metadata', 'name'], `adds ${titleOf(next)}`],
        ),
      ];
    });
  return [...weakened, ...excepted];
}

/** No structure tells whether a new expression, pattern or parameter is weaker. A workload that it lets in does. */
function byEffect(base: ClusterReview, head: ClusterReview, policies: readonly Definition[]): Loosening[] {
  const reviews = groupBy(head.reviews, ({ workload, unit }) => `${idOf(workload)}\0${unit.id}`);
  const freed = base.reviews.flatMap(({ workload, unit, verdict }) => {
    const refusals = verdict.violations.filter((one) => isError(one) && /^(?:vap|kyverno)\//.test(one.rule));
    const same = refusals.length > 0 ? reviews.get(`${idOf(workload)}\0${unit.id}`) : undefined;
    if (!same || !isDeepStrictEqual(same[0].workload.manifest.value, workload.manifest.value)) return [];
    const left = same.flatMap((review) => review.verdict.violations.filter(isError).map(({ rule }) => rule));
    return refusals.filter(({ rule }) => !left.includes(rule)).map(({ rule }) => ({ rule, id: idOf(workload) }));
  });
  return [...groupBy(freed, ({ rule }) => rule)].flatMap(([rule, own]) => {
    const kinds = rule.startsWith('vap/') ? [VAP_KIND] : KYVERNO_POLICY_KINDS;
    const policy = policies.find(({ manifest }) => isAmong(kinds, manifest) && rule.endsWith(`/${manifest.name}`));
    const names = listed(uniqueBy(own, ({ id }) => id).map(({ id }) => id));
    return policy ? loosening(policy, [['spec'], `makes ${titleOf(policy)} admit ${names}, which it refused`]) : [];
  });
}

export function loosenedOwnPolicies(base: ClusterReview, head: ClusterReview): Loosening[] {
  const [before = [], after = []] = [base, head].map(({ admission }) =>
    admission.state.all('object').filter(({ manifest, owner }) => isOfPolicyEngine(manifest) && !owner?.variant),
  );
  if (before.length + after.length === 0) return [];
  const evident = uniqueBy(byStructure(before, after), ({ what }) => what);
  // What a change evidently weakens explains the workloads that it lets in.
  return evident.length > 0 ? evident : byEffect(base, head, after);
}
