// Finds what looks like part of a pod in a custom resource that no model knows. Only what is written there can be judged.

import { at, isObject, type Json, objectAt, type Path } from '../base/json.ts';
import type { GroupKind } from '../kube/kinds.ts';
import type { Manifest } from '../kube/manifest.ts';
import { HOST_NAMESPACES } from '../kube/pod.ts';
import { CONTAINER_CONTEXT_SHAPE, POD_CONTEXT_SHAPE } from '../kube/template.ts';
import { built, type Draft, type Field, fieldIn, matching } from './fields/field.ts';
import { originOf } from './fields/origin.ts';
import type { PodRequest } from './pod-source.ts';

const SECURITY_FIELD = /[sS]ecurityContext\b|\bhost(?:Network|PID|IPC|Path|Port)\b/;
const POD_WORD =
  /\b(?:image(?:Name)?|containers|podTemplate|replicas|instances|runAs\w+|privileged|allowPrivilegeEscalation)["']?[ \t]*:/;
const SIZE_FIELDS = ['replicas', 'instances', 'size'];
const SCHEDULING_FIELDS = ['tolerations', 'affinity', 'nodeSelector', 'imagePullPolicy', 'imagePullSecrets', 'env'];
const CUSTOM_GROUP = /\bapiVersion["']?[ \t]*:[ \t]*["']?([a-z0-9-]+(?:\.[a-z0-9-]+)+)\/v/g;
const API_VERSION_LINE = /^apiVersion:[ \t]*["']?([\w.-]+)?/m;
/** Schemas, policy engines, test suites, and tools whose documents never reach a cluster as they are. */
const DESCRIBES_PODS =
  /(?:^|\.)(?:(?:apiextensions|admissionregistration|authorization|config|networking|storage)\.k8s\.io|config\.kubernetes\.io|security\.openshift\.io|kyverno\.io|gatekeeper\.sh|kuttl\.dev|kudo\.dev|kubewarden\.io|jspolicy\.com|kubearmor\.com|wgpolicyk8s\.io|policy\.open-cluster-management\.io|apiextensions\.crossplane\.io|kro\.run|aquasecurity\.github\.io|kubescape\.io|toolkit\.fluxcd\.io)$/;
const DESCRIBING_KIND =
  /(?:Policy|Policies|Constraint|ConstraintTemplate|Exception|Rule|Definition|Schema|Assert|Assertion|TestStep|Report)$/;
/** Parts of an object that describe or select, and ask for nothing. */
const DESCRIBING_KEY =
  /^(?:status|metadata|openAPIV3Schema|schema|properties|validat(?:e|ions?)|patterns?|match|exclude|asserts?|expect(?:ed)?)$/;
const POD_SPEC_KEY = /(?:[tT]emplate|^pod|PodSpec|^podSpec)$/;
/** Beside one of these, a host namespace or a volume is a pod's. */
const POD_SPEC_FIELDS = ['image', 'tolerations', 'affinity', 'serviceAccountName', 'dnsPolicy', 'volumeMounts'];
const POD_ONLY = Object.keys(POD_CONTEXT_SHAPE).filter((key) => !(key in CONTAINER_CONTEXT_SHAPE));
const MAX_DEPTH = 32;

/** Without parsing: whether a document could hold such a resource. `kind` is its own, where that is plain to see. */
export function mayHoldCustomResource(text: string, kind: string | undefined): boolean {
  if (kind === undefined || kind.endsWith('List'))
    return [...text.matchAll(CUSTOM_GROUP)].some(([, group = '']) => !DESCRIBES_PODS.test(group));
  const line = kind === '' ? null : API_VERSION_LINE.exec(text);
  return line !== null && (line[1] === undefined || isCustomResource({ group: line[1], kind }));
}

function maySetSecurityField(text: string): boolean {
  return SECURITY_FIELD.test(text);
}

/** Whether a custom resource that is written so may make pods, or hold a part of one. */
export function mayConcernPods(text: string): boolean {
  return maySetSecurityField(text) || POD_WORD.test(text);
}

/** One sign alone is not enough: an image may be one to scan, and replicas those of a topic or a volume. */
function describesPods(value: Json | undefined, depth: number): boolean {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH || at(value, 'enabled') === false) return false;
  const has = (...keys: string[]): boolean => keys.some((key) => at(value, key) !== undefined);
  const asksResources = ['requests', 'limits'].some((key) =>
    ['cpu', 'memory'].some((one) => at(value, 'resources', key, one)),
  );
  const signs = [has('image', 'imageName'), has(...SIZE_FIELDS), asksResources, has(...SCHEDULING_FIELDS)];
  if (signs.filter(Boolean).length > 1 || has('podTemplate') || at(value, 'containers', 0, 'image')) return true;
  return Object.entries(value).some(([key, inner]) => !DESCRIBING_KEY.test(key) && describesPods(inner, depth + 1));
}

export function plainlyMakesPods(manifest: Manifest): boolean {
  return isCustomResource(manifest) && describesPods(manifest.value.spec, 0);
}

export function isCustomResource({ group, kind }: GroupKind): boolean {
  return group.includes('.') && !DESCRIBES_PODS.test(group) && !DESCRIBING_KIND.test(kind);
}

/** The part of a pod that one map stands for, if it holds any. */
function fragmentOf(node: Field, path: Path): Draft {
  const keys = path.filter((key) => typeof key === 'string');
  const contexts = node.keys.filter((key) => /[sS]ecurityContext$/.test(key) && isObject(node.at(key).value));
  const lists = ['initContainers', 'containers'].map((list) =>
    node.at(list).items.filter(({ value }) => isObject(value)),
  );
  const [initContainers = [], containers = []] = lists;
  const hasContainers = initContainers.length + containers.length > 0;
  const isPodSpec =
    hasContainers ||
    POD_SPEC_FIELDS.some((key) => node.at(key).isSet) ||
    POD_SPEC_KEY.test(keys.at(keys.at(-1) === 'spec' ? -2 : -1) ?? '');
  const isContainer = node.at('image').isSet && matching(node, 'ports.*.hostPort').length > 0;
  if (!isPodSpec && !isContainer && contexts.length === 0) return undefined;
  const podKey =
    contexts.find((key) => /^pod/i.test(key)) ??
    (hasContainers ? contexts.find((key) => key === 'securityContext') : undefined);
  const own = contexts.filter((key) => key !== podKey);
  // Beside no containers, a securityContext may be the pod's or a container's.
  const podContext = podKey ? node.at(podKey) : node.at('securityContext').pick(...POD_ONLY);
  const name = node.at('name').text ?? keys.findLast((key) => key !== 'spec') ?? 'spec';
  const implied = (own.length > 0 || !isContainer ? own : ['securityContext']).map((key) =>
    node.with({ name: /^(?:container)?securityContext$/i.test(key) ? name : key, securityContext: node.at(key) }),
  );
  return {
    spec: {
      ...node.pick(...HOST_NAMESPACES, 'hostUsers', 'volumes'),
      serviceAccountName: node.at('serviceAccountName'),
      securityContext: podContext,
      initContainers,
      containers: [...containers, ...implied],
    },
  };
}

function* fragmentsIn(node: Field, path: Path): Iterable<{ pod: Field; path: Path }> {
  if (typeof node.value !== 'object' || node.at('enabled').value === false || path.length > MAX_DEPTH) return;
  const fragment = isObject(node.value) ? fragmentOf(node, path) : undefined;
  if (fragment) yield { pod: built(fragment), path };
  const keys: Path = Array.isArray(node.value) ? [...node.value.keys()] : node.keys;
  for (const key of keys) {
    const isTaken = fragment && (key === 'containers' || key === 'initContainers') && Array.isArray(node.at(key).value);
    if (!isTaken && !DESCRIBING_KEY.test(`${key}`) && !/[sS]ecurityContext$/.test(`${key}`))
      yield* fragmentsIn(node.at(key), [...path, key]);
  }
}

/** One request for each part of a pod that sets a security field. */
export function podsByShape(manifest: Manifest): PodRequest[] {
  const { group, kind, origin } = manifest;
  if (!isCustomResource(manifest)) return [];
  const about = `what the operator of ${kind}.${group} does with it; workloads in .podgate.yaml can declare its template`;
  return [...fragmentsIn(fieldIn(manifest), [])]
    .filter(({ pod }) => maySetSecurityField(JSON.stringify(pod.value).replaceAll('"securityContext":{}', '')))
    .map(({ pod, path }) => ({
      pod: objectAt(pod.value),
      origin: originOf(pod, { origin, path }),
      creator: undefined,
      bare: false,
      unseen: 'unwritten',
      isGuess: true,
      uncertainties: [{ about, scope: 'all' }],
    }));
}
