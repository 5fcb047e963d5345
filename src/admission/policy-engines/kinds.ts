// The kinds of a repository's own policies, and those that only the policies name.

import { uniqueBy } from '../../base/collections.ts';
import { customKinds, type GroupKind, kindsOf, type RegisteredKind } from '../../kube/kinds.ts';
import { groupOf, typeOf } from '../../kube/manifest.ts';

const ADMISSION_GROUP = 'admissionregistration.k8s.io';
const KYVERNO_GROUP = 'kyverno.io';
export const KYVERNO_CEL_GROUP = 'policies.kyverno.io';
export const GATEKEEPER_GROUP = 'constraints.gatekeeper.sh';

const clusterWide = (kind: RegisteredKind): RegisteredKind => ({ ...kind, isClusterWide: true });
const CEL_POLICIES = ['ValidatingPolicy', 'MutatingPolicy', 'ImageValidatingPolicy'];

export const VAP_KIND = clusterWide({ group: ADMISSION_GROUP, kind: 'ValidatingAdmissionPolicy', role: 'policy' });
export const VAP_BINDING_KIND = { ...VAP_KIND, kind: 'ValidatingAdmissionPolicyBinding' };

export const KYVERNO_POLICY_KINDS = [
  ...customKinds('policy', KYVERNO_GROUP, 'ClusterPolicy').map(clusterWide),
  ...customKinds('policy', KYVERNO_GROUP, 'Policy'),
  ...customKinds('policy', KYVERNO_CEL_GROUP, ...CEL_POLICIES).map(clusterWide),
  ...customKinds('policy', KYVERNO_CEL_GROUP, ...CEL_POLICIES.map((kind) => `Namespaced${kind}`)),
];
export const KYVERNO_EXCEPTION_KINDS = [KYVERNO_GROUP, KYVERNO_CEL_GROUP].flatMap((group) =>
  customKinds('policy', group, 'PolicyException'),
);
export const KYVERNO_CONFIG_KIND: RegisteredKind = {
  group: '',
  kind: 'ConfigMap',
  role: 'setting',
  containing: /\bresourceFilters["']?:/,
};

/** They are only named, so a change to one needs no full scan. */
export const WEBHOOK_KINDS = kindsOf(
  'setting',
  ADMISSION_GROUP,
  'ValidatingWebhookConfiguration',
  'MutatingWebhookConfiguration',
  'MutatingAdmissionPolicy',
).map(clusterWide);

export function isAmong(kinds: readonly GroupKind[], { group, kind }: GroupKind): boolean {
  return kinds.some((one) => one.kind === kind && one.group === group);
}

export function isOfPolicyEngine(type: GroupKind): boolean {
  return isAmong([VAP_KIND, VAP_BINDING_KIND], type) || [KYVERNO_GROUP, KYVERNO_CEL_GROUP].includes(type.group);
}

/** Only a text that holds one of these can name a kind. */
export const NAMING_WORDS = ['paramKind', GATEKEEPER_GROUP];

const PARAM_KIND =
  /\bparamKind["']?:(?:\s*\{[^}]*\}|.*(?:\n[ \t]*(?:#.*|["']?(?:apiVersion|kind)["']?:.*)?(?=\r?$))+)/gm;

const PRINTED_KIND = /\bparamKind:(?:.*\n){0,2}.*\{\{/;

function valuesOf(key: string, text: string): string[] {
  return Array.from(text.matchAll(new RegExp(`\\b${key}["']?:\\s*["']?([\\w./-]+)`, 'g')), ([, value = '']) => value);
}

/** The kinds of parameters and of Gatekeeper constraints in a text, which may be a template. */
export function kindsNamedIn(text: string): RegisteredKind[] {
  const parameters = [...text.replaceAll('\r', '').matchAll(PARAM_KIND)].flatMap(([block]) =>
    kindsOf('policy', groupOf(valuesOf('apiVersion', block)[0] ?? ''), ...valuesOf('kind', block).slice(0, 1)),
  );
  // A template may print the kind from a value. Nearly always that is a ConfigMap.
  const printed = PRINTED_KIND.test(text) ? kindsOf('policy', '', 'ConfigMap') : [];
  const constraints = text.includes(GATEKEEPER_GROUP)
    ? customKinds('setting', GATEKEEPER_GROUP, ...valuesOf('kind', text))
    : [];
  return uniqueBy([...parameters, ...printed, ...constraints], typeOf);
}
