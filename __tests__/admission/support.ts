import { ClusterAdmission } from '../../src/admission/cluster-admission.ts';
import { defaultEngines } from '../../src/admission/engines.ts';
import { describeViolation } from '../../src/admission/violation.ts';
import { pinned } from '../../src/base/origin.ts';
import { ORDINARY_USER } from '../../src/cluster/cluster.ts';
import { define, defineUnwritten } from '../../src/cluster/definitions.ts';
import { parsePlatform } from '../../src/cluster/platform.ts';
import { ClusterState } from '../../src/cluster/state.ts';
import { toManifest } from '../../src/kube/manifest.ts';
import { PodSources } from '../../src/workloads/pod-sources.ts';

const OWNER = { id: 'app.yaml', root: 'app.yaml', clusterId: undefined, family: undefined, variant: false };
const ORIGIN = pinned(() => ({ file: 'app.yaml', line: 1, related: [] }));

export const manifest = (object) => toManifest(JSON.parse(JSON.stringify(object)), ORIGIN);
export const definition = (object, layer = 'repository', owner = OWNER) =>
  define(manifest(object), 'team', layer, owner);

/** A function that gives the verdict on a workload, in a cluster that holds these objects. */
export function judging(profile, objects = [], { psa, ...settings } = {}) {
  const platform = parsePlatform(profile);
  const definitions = objects.flatMap((object) => definition(object) ?? []);
  const engines = defaultEngines(platform, definitions);
  const cluster = {
    name: profile,
    platform,
    engines,
    psa: { ...platform.psa, ...psa },
    creator: ORDINARY_USER,
    ...settings,
  };
  const admission = new ClusterAdmission(
    cluster,
    new ClusterState([...defineUnwritten(platform.objects), ...definitions]),
  );
  return async (object) => {
    const one = manifest(object);
    const namespace = one.namespace ?? 'team';
    const [request] = new PodSources().podsOf(one, { namespace });
    const {
      admitted,
      results,
      violations: found,
    } = await admission.verdictOn(request, { manifest: one, namespace }, OWNER);
    const violations = found.map((violation) => ({ ...violation, message: describeViolation(violation) }));
    const errors = violations.filter(({ severity }) => severity === 'error');
    return { admitted, ...results, violations, rules: errors.map(({ rule }) => rule) };
  };
}

/** Fields of the only container go under `container`, those of its security context under `own`. */
export function template({ annotations, container, own, ...spec } = {}) {
  return {
    metadata: { annotations },
    spec: { containers: [{ name: 'app', image: 'app', securityContext: own, ...container }], ...spec },
  };
}

export function pod(fields, namespace = 'team') {
  const { metadata, spec } = template(fields);
  return { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: 'app', namespace }, spec };
}

export function controller(kind, fields, spec = {}) {
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: 'app', namespace: 'team' },
    spec: { ...spec, template: template(fields) },
  };
}

/** Keys of `psa` get their prefix. */
export function namespace(psa = {}, { labels, ...metadata } = {}) {
  const prefixed = Object.entries(psa).map(([key, value]) => [`pod-security.kubernetes.io/${key}`, value]);
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'team', ...metadata, labels: { ...Object.fromEntries(prefixed), ...labels } },
  };
}

const RBAC = 'rbac.authorization.k8s.io/v1';
const ANY = { rule: 'RunAsAny' };

/** A PSP that fills in nothing and allows every volume, but no privilege. */
export function psp(name, spec = {}, annotations = {}) {
  const rules = { runAsUser: ANY, seLinux: ANY, fsGroup: ANY, supplementalGroups: ANY, volumes: ['*'] };
  return {
    apiVersion: 'policy/v1beta1',
    kind: 'PodSecurityPolicy',
    metadata: { name, annotations },
    spec: { ...rules, ...spec },
  };
}

/** The same as an SCC, which everyone may use. */
export function scc(name, fields = {}) {
  const rules = {
    runAsUser: { type: 'RunAsAny' },
    seLinuxContext: { type: 'RunAsAny' },
    groups: ['system:authenticated'],
  };
  return {
    apiVersion: 'security.openshift.io/v1',
    kind: 'SecurityContextConstraints',
    metadata: { name },
    ...rules,
    ...fields,
  };
}

/** A ClusterRole that may use every PSP, unless `rule` says otherwise. */
export function role(name, rule = {}, { labels, ...fields } = {}) {
  const rules = [{ apiGroups: ['policy'], resources: ['podsecuritypolicies'], verbs: ['use'], ...rule }];
  return { apiVersion: RBAC, kind: 'ClusterRole', metadata: { name, labels }, rules, ...fields };
}

/** Binds a ClusterRole in a namespace, or everywhere when that is null. */
export function binding(name, subject = { kind: 'ServiceAccount', name: 'default' }, namespace = 'team') {
  const kind = namespace ? 'RoleBinding' : 'ClusterRoleBinding';
  return {
    apiVersion: RBAC,
    kind,
    metadata: { name, namespace },
    roleRef: { kind: 'ClusterRole', name },
    subjects: [subject],
  };
}
