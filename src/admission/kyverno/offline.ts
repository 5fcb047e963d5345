// Rewrites policies so that the CLI needs no cluster and no network. A rule that needs one only tells whether it matches.

import { at, isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import type { Definition } from '../../cluster/definitions.ts';
import {
  isStandIn,
  knownPart,
  readsUnknownLabels,
  STAND_IN_VALUE,
  type UnknownLabels,
} from '../policy-engines/context.ts';
import { codeOf } from '../vap/cel/compile.ts';
import { filtersOf, type KyvernoRule } from './rules.ts';

export interface OfflineRule extends KyvernoRule {
  /** Why it cannot be evaluated. Then it fails for every object that it matches. */
  needs?: string;
  /** What decides whether it matches, and is not known. It is then given as if it did. */
  dependsOn?: 'user' | 'namespace';
  /** What the CLI is given. */
  offline: JsonObject;
}

const USER_KEYS = ['subjects', 'roles', 'clusterRoles'];
const USER_VARIABLES = /\brequest\.(?:userInfo|roles|clusterRoles)\b|\{\{[^}]*(?<![.\w])serviceAccountName(?:space)?\b/;
/** Kyverno's CEL libraries that call out. A field of the same name follows a name and a dot. */
const CEL_LIBRARIES =
  /(?<![\w)\]](?<!\bin)\s*\.\??\s*)\b(?:http|resource|globalContext|authorizer)\b|\b[gG]etMetadata\b/;
/** Go reads a key in any case. */
const CALLING_KEYS = /"(?:apiCall|globalReference|imageRegistry|verifyImages|manifests)":/iu;

/** Whether any CEL expression in a value may call the cluster, a registry or a URL. */
export function callsOut(value: Json | undefined, key = ''): boolean {
  if (typeof value === 'string') return /expression$/iu.test(key) && CEL_LIBRARIES.test(codeOf(value));
  return typeof value === 'object' && Object.entries(value ?? {}).some(([name, inner]) => callsOut(inner, name));
}

/** The entries of every `context`, at any depth of `foreach`. */
function contextEntries(value: Json | undefined): Json[] {
  if (typeof value !== 'object' || !value) return [];
  return [...listAt(value, 'context'), ...Object.values(value).flatMap(contextEntries)];
}

function needOf({ body, policy }: KyvernoRule): string | undefined {
  const text = JSON.stringify(body);
  const sources = contextEntries(body).flatMap((entry) => Object.keys(objectAt(entry)));
  if (body.verifyImages || policy.manifest.kind.endsWith('ImageValidatingPolicy') || sources.includes('imageRegistry'))
    return 'a registry';
  const asksCluster =
    sources.some((key) => key !== 'name' && key !== 'variable') ||
    CALLING_KEYS.test(text) ||
    at(body, 'validate', 'cel', 'paramKind') ||
    callsOut(body);
  if (asksCluster) return 'the cluster or the network';
  if (USER_VARIABLES.test(text)) return 'the user who makes the request';
  return isStandIn(text) ? STAND_IN_VALUE : undefined;
}

/** The same `match` and `exclude`, widened to whatever they may match. */
function widened(body: JsonObject, unknown: UnknownLabels): Pick<OfflineRule, 'dependsOn' | 'offline'> {
  const dependencyOf = (filter: Json): OfflineRule['dependsOn'] => {
    if (USER_KEYS.some((key) => listAt(filter, key).length > 0)) return 'user';
    return readsUnknownLabels(at(filter, 'resources', 'namespaceSelector'), unknown) ? 'namespace' : undefined;
  };
  const dependsOn = [...filtersOf(body.match), ...filtersOf(body.exclude)].map(dependencyOf).find(Boolean);
  if (!dependsOn) return { offline: body };
  const matched = filtersOf(body.match).flatMap((filter) => {
    const { namespaceSelector, ...resources } = objectAt(filter, 'resources');
    const selector = namespaceSelector && knownPart(namespaceSelector, unknown);
    return at(filter, 'resources')
      ? [{ resources: { ...resources, ...(selector && { namespaceSelector: selector }) } }]
      : [];
  });
  const certain = filtersOf(body.exclude).filter((filter) => !dependencyOf(filter));
  const isJoint = at(body, 'exclude', 'all') !== undefined;
  const keepsExclusions = isJoint ? certain.length === filtersOf(body.exclude).length : certain.length > 0;
  const { exclude: _, ...rest } = body;
  const match = { [at(body, 'match', 'all') ? 'all' : 'any']: matched };
  return {
    dependsOn,
    offline: { ...rest, match, ...(keepsExclusions && { exclude: { [isJoint ? 'all' : 'any']: certain } }) },
  };
}

function widenedCel(spec: JsonObject, unknown: UnknownLabels): Pick<OfflineRule, 'dependsOn' | 'offline'> {
  const constraints = objectAt(spec, 'matchConstraints');
  if (!readsUnknownLabels(constraints.namespaceSelector, unknown)) {
    const text = JSON.stringify(spec);
    const mayRead =
      text.includes('namespaceObject') && (unknown === 'all' || unknown.some((key) => text.includes(key)));
    return { offline: spec, dependsOn: mayRead ? 'namespace' : undefined };
  }
  const matchConstraints = { ...constraints, namespaceSelector: knownPart(constraints.namespaceSelector, unknown) };
  return { dependsOn: 'namespace', offline: { ...spec, matchConstraints } };
}

function probeOf({ isCel, name }: KyvernoRule, body: JsonObject): JsonObject {
  const isSelfContained = (part: Json): boolean => {
    const text = JSON.stringify(part);
    const names = ['variables.', ...contextEntries(body).map((entry) => stringAt(entry, 'name') ?? '')];
    return (
      !names.some((one) => text.includes(one)) && !USER_VARIABLES.test(text) && !callsOut(part) && !isStandIn(text)
    );
  };
  const { match = {}, exclude, preconditions, matchConstraints = {} } = body;
  if (isCel) {
    const matchConditions = listAt(body, 'matchConditions').filter(isSelfContained);
    return { matchConstraints, matchConditions, validations: [{ expression: 'false' }] };
  }
  return {
    name,
    match,
    ...(exclude && { exclude }),
    ...(preconditions && isSelfContained(preconditions) && { preconditions }),
    validate: { deny: {} },
  };
}

/** A mutation that may not apply is not made, so that it cannot hide a refusal. */
export function isProbe({ needs, dependsOn, stage }: Omit<OfflineRule, 'offline'>): boolean {
  return needs !== undefined || (stage === 'mutate' && dependsOn !== undefined);
}

export function offlineRule(rule: KyvernoRule, unknown: UnknownLabels): OfflineRule {
  const own = { ...rule, needs: needOf(rule), ...(rule.isCel ? widenedCel : widened)(rule.body, unknown) };
  return isProbe(own) ? { ...own, offline: probeOf(rule, own.offline) } : own;
}

/** A policy with only these of its rules. */
export function documentOf(
  { manifest, namespace }: Definition,
  rules: readonly [OfflineRule, ...OfflineRule[]],
): JsonObject {
  const { value, kind, name } = manifest;
  const [first] = rules;
  const autogen = Object.entries(objectAt(value, 'metadata', 'annotations')).filter(([key]) =>
    key.endsWith('/autogen-controllers'),
  );
  const metadata = { name, ...(namespace && { namespace }), annotations: Object.fromEntries(autogen) };
  const head = { apiVersion: value.apiVersion ?? '', kind, metadata };
  if (first.isCel) {
    const probeKind = `${namespace ? 'Namespaced' : ''}ValidatingPolicy`;
    return { ...head, kind: isProbe(first) ? probeKind : kind, spec: first.offline };
  }
  const applyRules = at(value, 'spec', 'applyRules');
  const own = rules.map(({ offline }) => offline).filter(isObject);
  return { ...head, spec: { background: false, ...(applyRules && { applyRules }), rules: own } };
}
