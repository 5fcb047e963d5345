// Reads Kyverno's policies as lists of rules. A policy of the CEL kinds is one rule.

import { groupBy, remember } from '../../base/collections.ts';
import {
  at,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  type Path,
  stringAt,
  stringsAt,
} from '../../base/json.ts';
import { escapeRegExp } from '../../base/words.ts';
import type { Definition } from '../../cluster/definitions.ts';
import type { View } from '../../cluster/view.ts';
import type { AdmissionContext } from '../context.ts';
import { selectsNamespace, visibleObjects } from '../policy-engines/context.ts';
import { KYVERNO_CEL_GROUP, KYVERNO_POLICY_KINDS } from '../policy-engines/kinds.ts';
import { resourceOf, ruleMatches } from '../vap/match.ts';

export type Stage = 'mutate' | 'validate';

export interface KyvernoRule {
  policy: Definition;
  isCel: boolean;
  stage: Stage;
  name: string;
  /** In the policy. */
  path: Path;
  body: JsonObject;
}

/** Kyverno's wildcards. */
export function fits(pattern: string, text: string): boolean {
  return new RegExp(`^${escapeRegExp(pattern).replaceAll('\\*', '.*').replaceAll('\\?', '.')}$`, 's').test(text);
}

function isAtAdmission(spec: JsonObject): boolean {
  return spec.admission !== false && at(spec, 'evaluation', 'admission', 'enabled') !== false;
}

/** Those that bear on admission. Rules that generate objects, or change existing ones, do not. */
export function rulesOf(policy: Definition): KyvernoRule[] {
  const { value, group, kind, name } = policy.manifest;
  const spec = objectAt(value, 'spec');
  if (group === KYVERNO_CEL_GROUP) {
    const stage = kind.endsWith('MutatingPolicy') ? 'mutate' : 'validate';
    const isIdle = stage === 'mutate' && (!isAtAdmission(spec) || spec.targetMatchConstraints);
    return isIdle || !spec.matchConstraints ? [] : [{ policy, isCel: true, stage, name, path: ['spec'], body: spec }];
  }
  return listAt(spec, 'rules').flatMap((body, index): KyvernoRule[] => {
    if (!isObject(body)) return [];
    const rule = { policy, isCel: false, name: stringAt(body, 'name') ?? '', path: ['spec', 'rules', index], body };
    if (body.validate || body.verifyImages) return [{ ...rule, stage: 'validate' }];
    return body.mutate && !at(body, 'mutate', 'targets') && isAtAdmission(spec) ? [{ ...rule, stage: 'mutate' }] : [];
  });
}

/** The alternatives of a `match` or an `exclude`. */
export function filtersOf(block: Json | undefined): Json[] {
  const listed = [...listAt(block, 'any'), ...listAt(block, 'all')];
  return listed.length > 0 || !isObject(block) ? listed : [block];
}

/** False only where the rule's kinds or namespaces rule the object out. Kyverno decides the rest. */
export function mayMatch({ policy, isCel, body }: KyvernoRule, object: Json, namespace?: string): boolean {
  if (namespace && policy.namespace && policy.namespace !== namespace) return false;
  if (isCel) {
    const resource = resourceOf(object);
    const rules = listAt(body, 'matchConstraints', 'resourceRules');
    return rules.some((rule) => ruleMatches({ ...objectAt(rule), resourceNames: [] }, resource));
  }
  const isListed = (filter: Json): boolean =>
    stringsAt(filter, 'resources', 'namespaces').some((one) => fits(one, namespace ?? ''));
  const isOnlyByNamespace = (filter: Json): boolean =>
    Object.keys(objectAt(filter)).join() === 'resources' &&
    Object.keys(objectAt(filter, 'resources')).join() === 'namespaces';
  const exclusions = at(body, 'exclude', 'all') ? [] : filtersOf(body.exclude);
  if (namespace && exclusions.some((filter) => isOnlyByNamespace(filter) && isListed(filter))) return false;
  return filtersOf(body.match).some((filter) => {
    const kinds = stringsAt(filter, 'resources', 'kinds');
    const isKind = kinds.some((one) => fits(one.replace(/.*\//, ''), stringAt(object, 'kind') ?? ''));
    const isAnywhere = !namespace || !at(filter, 'resources', 'namespaces');
    return (isKind || (kinds.length === 0 && !at(body, 'match', 'all'))) && (isAnywhere || isListed(filter));
  });
}

/** @param context without one, the action outside the namespaces that override it. */
export function isEnforced({ policy, isCel, body }: KyvernoRule, context?: AdmissionContext): boolean {
  const spec = objectAt(policy.manifest.value, 'spec');
  if (!isAtAdmission(spec)) return false;
  if (isCel) return !spec.validationActions || stringsAt(spec, 'validationActions').includes('Deny');
  const applies = (override: Json): boolean => {
    const [names, selector] = [stringsAt(override, 'namespaces'), at(override, 'namespaceSelector')];
    const isNamed = names.some((name) => fits(name, context?.request.namespace ?? ''));
    return (
      context !== undefined &&
      (names.length > 0 ? isNamed : Boolean(selector)) &&
      selectsNamespace(selector, context) === true
    );
  };
  const action =
    stringAt(listAt(body, 'validate', 'failureActionOverrides').find(applies), 'action') ??
    stringAt(body, 'validate', 'failureAction') ??
    stringAt(body, 'verifyImages', 0, 'failureAction') ??
    stringAt(listAt(spec, 'validationFailureActionOverrides').find(applies), 'action') ??
    stringAt(spec, 'validationFailureAction');
  return action?.toLowerCase() === 'enforce';
}

const rulesByView = new WeakMap<View, KyvernoRule[]>();

/** Of conflicting definitions of a policy, the one that enforces the most counts. */
export function visibleRules(view: View): KyvernoRule[] {
  const enforced = (rules: KyvernoRule[]): number => rules.filter((rule) => isEnforced(rule)).length;
  return remember(rulesByView, view, () =>
    [...groupBy(visibleObjects(view, KYVERNO_POLICY_KINDS), ({ key }) => key).values()].flatMap(
      (same) => same.map(rulesOf).sort((a, b) => enforced(b) - enforced(a))[0] ?? [],
    ),
  );
}

export function describePolicy({ manifest: { kind, name } }: Definition): string {
  return `Kyverno ${kind} "${name}"`;
}
