import { AGENT_LABEL } from '../server/webhook.ts';
import { OPEN_PSP, psp } from './policies.ts';
import { seeded } from './random.ts';
import { templateIn } from './workloads.ts';

export const namespacesIn = (state) => state.filter(({ kind }) => kind === 'Namespace');

/** The same round, with Istio in most namespaces, and Vault's agent in some pods. */
export function withInjection({ state, workloads }, seed) {
  const random = seeded(seed);
  for (const { metadata } of namespacesIn(state))
    if (random.chance(0.6)) metadata.labels['istio-injection'] = 'enabled';
  for (const workload of workloads) {
    const { metadata } = workload.kind === 'Pod' ? workload : templateIn(workload);
    if (random.chance(0.2)) metadata.labels['sidecar.istio.io/inject'] = 'false';
    if (!random.chance(0.4)) continue;
    metadata.annotations['vault.hashicorp.com/agent-inject'] = 'true';
    if (random.chance(0.5)) metadata.annotations['vault.hashicorp.com/agent-set-security-context'] = 'false';
  }
  return { state, workloads };
}

/** What the stand-in webhook does, as podgate's configuration says it. */
export function addonsOf(hasCni) {
  return `addons:\n  istio: { cni: ${hasCni}, nativeSidecars: false, seccompProfile: {} }\n  vault: { setSecurityContext: true }\n`;
}

const RBAC = 'rbac.authorization.k8s.io/v1';

/** A PSP that every account of a namespace, or of the cluster, may use. */
export function grantedPsp(name, spec, namespace) {
  const rules = [{ apiGroups: ['policy'], resources: ['podsecuritypolicies'], resourceNames: [name], verbs: ['use'] }];
  const subjects = [{ kind: 'Group', name: 'system:authenticated' }];
  const binding = { metadata: { name, namespace }, roleRef: { kind: 'ClusterRole', name }, subjects };
  return [
    psp(name, { ...OPEN_PSP, ...spec }, { 'seccomp.security.alpha.kubernetes.io/allowedProfileNames': '*' }),
    { apiVersion: RBAC, kind: 'ClusterRole', metadata: { name }, rules },
    { apiVersion: RBAC, kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding', ...binding },
  ];
}

/** Namespaces that enforce nothing yet, every other with an injector that podgate does not know. */
export function openNamespaces(names) {
  return names.map((name, index) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: {
      name,
      labels: { 'pod-security.kubernetes.io/enforce': 'privileged', ...(index % 2 && { [AGENT_LABEL]: 'on' }) },
    },
  }));
}
