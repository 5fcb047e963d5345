// Decides what a snapshot holds for a cluster's own policies: their parameters, Kyverno's filters, and other webhooks.

import {
  isAmong,
  KYVERNO_CONFIG_KIND,
  KYVERNO_POLICY_KINDS,
  VAP_BINDING_KIND,
  VAP_KIND,
  WEBHOOK_KINDS,
} from '../../admission/policy-engines/kinds.ts';
import { parameterKindOf, RECORDED_KEY, refersTo } from '../../admission/vap/parameters.ts';
import { unique } from '../../base/collections.ts';
import { at, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import type { GroupKind } from '../../kube/kinds.ts';
import { type Manifest, typeOf } from '../../kube/manifest.ts';
import { matchesPods } from '../../scan/admit/own-policies.ts';
import type { SnapshotOptions } from './kubectl.ts';

/** Undefined for a kind that the user may not list. */
type List = (type: GroupKind) => Promise<Manifest[] | undefined>;

export interface PolicyContext {
  /** A policy may read any field of these. */
  parameters: Manifest[];
  /** Cut down to what a scan reads. */
  others: Manifest[];
  /** For each binding whose parameters are all there, the annotation that says so. */
  annotations: Map<Manifest, JsonObject>;
}

/** The kind becomes an argument of kubectl, so it must be a plain name, and one that holds no Secret. */
function mayList({ group, kind }: GroupKind): boolean {
  return /^[A-Z][A-Za-z0-9]*$/.test(kind) && /^[a-z0-9.-]*$/.test(group) && !/secret/i.test(kind);
}

function withBody(manifest: Manifest, body: JsonObject): Manifest {
  const { kind, value } = manifest;
  return { ...manifest, value: { apiVersion: value.apiVersion ?? '', kind, ...body } };
}

/** A webhook's address may hold a token. */
function rulesOnly(manifest: Manifest): Manifest {
  const { value } = manifest;
  const webhooks = listAt(value, 'webhooks').map((one) => ({
    name: stringAt(one, 'name') ?? '',
    rules: [...listAt(one, 'rules')],
  }));
  const matchConstraints = at(value, 'spec', 'matchConstraints');
  return withBody(manifest, matchConstraints ? { spec: { matchConstraints } } : { webhooks });
}

async function kyvernoFilters(found: readonly Manifest[], list: List): Promise<Manifest[]> {
  if (!found.some((one) => isAmong(KYVERNO_POLICY_KINDS, one))) return [];
  return ((await list(KYVERNO_CONFIG_KIND)) ?? []).flatMap((one) => {
    const { resourceFilters, webhooks } = objectAt(one.value, 'data');
    return resourceFilters === undefined
      ? []
      : withBody(one, { data: { resourceFilters, ...(webhooks && { webhooks }) } });
  });
}

function isParameter(reference: Json, object: Manifest): boolean {
  const namespace = stringAt(reference, 'namespace');
  return (!namespace || object.namespace === namespace) && refersTo(reference, object);
}

/** @param found the cluster's policies and bindings, among other objects. */
export async function policyContext(
  found: readonly Manifest[],
  list: List,
  { onWarning }: SnapshotOptions,
): Promise<PolicyContext> {
  const parameters: Manifest[] = [];
  const annotations = new Map<Manifest, JsonObject>();
  for (const binding of found.filter((one) => isAmong([VAP_BINDING_KIND], one))) {
    const { policyName, paramRef } = objectAt(binding.value, 'spec');
    const policy = found.find((one) => isAmong([VAP_KIND], one) && one.name === policyName);
    const type = policy && parameterKindOf(policy.value);
    if (!type || !paramRef) continue;
    if (!mayList(type)) {
      onWarning?.(`a snapshot holds no ${type.kind}, so it lacks the parameters of binding ${binding.name}`);
      continue;
    }
    const listed = await list(type);
    if (!listed) continue;
    parameters.push(...listed.filter((one) => isAmong([type], one) && isParameter(paramRef, one)));
    annotations.set(binding, { [RECORDED_KEY]: typeOf(type) });
  }
  const others = await kyvernoFilters(found, list);
  for (const type of WEBHOOK_KINDS) others.push(...((await list(type)) ?? []).filter(matchesPods).map(rulesOnly));
  return { parameters: unique(parameters), others, annotations };
}
