// The examples of the rules that are no PSA check.

import { EXAMPLE_CLUSTERS, inContainer, inPod, podSpec } from '../admission/examples.ts';
import type { Example, Scene } from '../admission/rule.ts';
import type { JsonObject } from '../base/json.ts';
import { OPEN_PSP_SPEC } from '../cluster/default-psps.ts';
import { PSA_PREFIX } from '../cluster/levels.ts';
import { ALLOCATION_PREFIX } from '../cluster/namespace.ts';
import { roleBinding, useRole } from '../cluster/objects.ts';
import { OPEN_SCC, sccRoleName } from '../cluster/openshift.ts';
import { CONFIG_FILE } from '../config/config.ts';
import { REQUIRED_SCC_KEY } from '../kube/profiles.ts';
import type { PolicyEngine } from '../kube/rbac.ts';

export const EXAMPLE_NAMESPACE = 'shop';

const POLICY = 'example';

function psp({ annotations, ...fields }: JsonObject = {}): JsonObject {
  const metadata = { name: POLICY, ...(annotations ? { annotations } : {}) };
  return { apiVersion: 'policy/v1beta1', kind: 'PodSecurityPolicy', metadata, spec: { ...OPEN_PSP_SPEC, ...fields } };
}

function binding(role: string): JsonObject {
  const account = { kind: 'ServiceAccount', name: 'default', namespace: EXAMPLE_NAMESPACE };
  return roleBinding(POLICY, { kind: 'ClusterRole', name: role }, [account], EXAMPLE_NAMESPACE);
}

/** A policy that is open but for `fields`, and that alone judges the pod. */
export function policyScene(engine: PolicyEngine, fields: JsonObject): Scene {
  const grant = [useRole(engine, POLICY, `use-${POLICY}`), binding(`use-${POLICY}`)];
  if (engine === 'psp') return { objects: [psp(fields), ...grant] };
  const type = { apiVersion: 'security.openshift.io/v1', kind: 'SecurityContextConstraints' };
  const scc = { ...type, metadata: { name: POLICY }, ...OPEN_SCC, ...fields };
  // Everyone may use restricted-v2 too, and it could be the one reported.
  return { objects: [scc, ...grant], annotations: { [REQUIRED_SCC_KEY]: POLICY } };
}

function namespace(metadata: JsonObject): JsonObject {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name: EXAMPLE_NAMESPACE, ...metadata } };
}

function enforcing(level: string, key = 'enforce'): JsonObject {
  return namespace({ labels: { [PSA_PREFIX + key]: level } });
}

/** The pod is the same on both sides, and the fault lies around it. */
function around(failing: Scene, passing: Scene, pod = podSpec()): Example {
  return { failing: pod, passing: pod, scenes: { failing, passing } };
}

function waiving(expires: string): Scene {
  const waiver = { rule: 'psa/hostNamespaces', reason: 'Serves node DNS.', expires };
  return { files: { [CONFIG_FILE]: { waivers: [waiver] } } };
}

const CHART_TEMPLATE = `apiVersion: v1
kind: Pod
metadata:
  name: agent
spec:
  securityContext: {{ toJson .Values.podSecurityContext }}
  containers:
    - name: agent
      image: example.com/agent:1
`;

function chartWithValue(key: string): Scene {
  const files = {
    'agent/Chart.yaml': { apiVersion: 'v2', name: 'agent', version: '1.0.0' },
    'agent/values.yaml': { podSecurityContext: {} },
    'agent/templates/pod.yaml': CHART_TEMPLATE,
    'prod.yaml': { [key]: { runAsNonRoot: true } },
    [CONFIG_FILE]: { charts: [{ path: 'agent', values: ['prod.yaml'] }] },
  };
  return { files };
}

function listing(...resources: string[]): Scene {
  return { files: { 'kustomization.yaml': { resources }, 'grant.yaml': binding(sccRoleName('anyuid')) } };
}

function builtWith(user: string): Scene {
  const dockerfiles = [{ image: 'example.com/*', path: 'Dockerfile' }];
  return { files: { Dockerfile: `FROM example.com/base:1\nUSER ${user}\n`, [CONFIG_FILE]: { dockerfiles } } };
}

const twoTeams = (level: string): Scene => ({
  files: { 'team-a.yaml': enforcing('baseline'), 'team-b.yaml': enforcing(level) },
});
const REQUIRES_ANYUID = { annotations: { [REQUIRED_SCC_KEY]: 'anyuid' } };
const OWN_RANGE = { [`${ALLOCATION_PREFIX}uid-range`]: '1000650000/10000' };
const ON_HOST_NETWORK = podSpec({ hostNetwork: true });

/** For the rules that are no single check of an engine. */
export const OTHER_EXAMPLES = {
  'psp/unauthorized': { ...EXAMPLE_CLUSTERS.psp, ...around({ objects: [psp()] }, policyScene('psp', {})) },
  'psp/removed': around({ objects: [psp()] }, { objects: [enforcing('baseline')] }),
  'scc/unauthorized': {
    ...EXAMPLE_CLUSTERS.scc,
    ...around(REQUIRES_ANYUID, { ...REQUIRES_ANYUID, objects: [binding(sccRoleName('anyuid'))] }),
  },
  'scc/namespace': {
    ...EXAMPLE_CLUSTERS.scc,
    ...around(
      { objects: [namespace({ annotations: OWN_RANGE })] },
      { objects: [namespace({ annotations: { ...OWN_RANGE, [`${ALLOCATION_PREFIX}mcs`]: 's0:c26,c5' } })] },
    ),
  },
  'kube/invalid': { failing: inContainer({ runAsUser: '1000' }), passing: inContainer({ runAsUser: 1000 }) },
  'kubelet/runAsNonRoot': around(builtWith('app'), builtWith('1000'), inContainer({ runAsNonRoot: true })),
  'policy/loosened': {
    base: { objects: [enforcing('baseline')] },
    ...around({ objects: [enforcing('privileged')] }, { objects: [enforcing('baseline')] }),
  },
  'policy/conflict': around(twoTeams('privileged'), twoTeams('baseline')),
  'policy/unusable': {
    ...EXAMPLE_CLUSTERS.psp,
    ...around(
      policyScene('psp', { runAsUser: { rule: 'MustRunAs' } }),
      policyScene('psp', { runAsUser: { rule: 'MustRunAs', ranges: [{ min: 1000, max: 1999 }] } }),
    ),
  },
  'hint/unused-value': around(chartWithValue('podSecurityContxt'), chartWithValue('podSecurityContext')),
  'hint/misplaced-field': {
    failing: inPod({ allowPrivilegeEscalation: false }),
    passing: inContainer({ allowPrivilegeEscalation: false }),
  },
  'hint/namespace-label': around(
    { objects: [enforcing('baseline', 'enforced')] },
    { objects: [enforcing('baseline')] },
  ),
  'hint/non-root-conflict': {
    failing: inContainer({ runAsNonRoot: true, runAsUser: 0 }),
    passing: inContainer({ runAsNonRoot: true, runAsUser: 1000 }),
  },
  'hint/unjudged-change': {
    base: {},
    ...around({ files: { 'clusterId.yaml': { hostNetwork: true } } }, { files: { 'clusterId.yaml': { replicas: 2 } } }),
  },
  'hint/unlisted-grant': {
    ...EXAMPLE_CLUSTERS.scc,
    ...around(listing('app.yaml'), listing('app.yaml', 'grant.yaml'), inContainer({ runAsUser: 0 })),
  },
  'waiver/expired': around(waiving('2020-06-30'), waiving('2099-06-30'), ON_HOST_NETWORK),
  'waiver/unused': { ...around(waiving('2099-06-30'), waiving('2099-06-30')), passing: ON_HOST_NETWORK },
} satisfies Record<string, Example>;
