// The rules of the built-in plugins, each with an example.

import type { JsonObject } from '../../base/json.ts';
import { podSpec } from '../examples.ts';
import type { Example, Rule } from '../rule.ts';

const NAMESPACE = 'shop';
const EVIDENCE = 'An error only if a snapshot lists the kind, or if the change removes the object.';

function inNamespace(kind: string, name: string, fields: JsonObject = {}): JsonObject {
  return { apiVersion: 'v1', kind, metadata: { name, namespace: NAMESPACE }, ...fields };
}

/** The change removes an object that the pod names. */
function removal(spec: JsonObject, object: JsonObject): Example {
  const held = { objects: [object] };
  return { failing: podSpec(spec), passing: podSpec(spec), base: held, scenes: { passing: held } };
}

function bounded(failing: JsonObject, object: JsonObject): Example {
  const scene = { objects: [object] };
  return {
    failing: podSpec({}, failing),
    passing: podSpec({}, { resources: { limits: { memory: '512Mi' } } }),
    scenes: { failing: scene, passing: scene },
  };
}

export const ACCOUNT_RULE: Rule = {
  id: 'kube/serviceAccount',
  summary: "The pod's service account must exist in its namespace.",
  remedy: 'Correct serviceAccountName, or declare the ServiceAccount.',
  versions: `${EVIDENCE} Otherwise a warning, in a namespace that the repository declares.`,
  example: removal({ serviceAccountName: 'app' }, inNamespace('ServiceAccount', 'app')),
};

export const PRIORITY_RULE: Rule = {
  id: 'kube/priorityClass',
  summary: "The pod's PriorityClass must exist, and the pod may not set another priority.",
  remedy: 'Correct priorityClassName or declare the class, and leave priority and preemptionPolicy to it.',
  versions: EVIDENCE,
  example: removal(
    { priorityClassName: 'urgent' },
    { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'urgent' }, value: 1000 },
  ),
};

export const RUNTIME_RULE: Rule = {
  id: 'kube/runtimeClass',
  summary: "The pod's RuntimeClass must exist, and agree with its overhead and node selector.",
  remedy: 'Correct runtimeClassName or declare the class, and leave to it what it sets.',
  versions: EVIDENCE,
  example: removal(
    { runtimeClassName: 'gvisor' },
    { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'gvisor' }, handler: 'runsc' },
  ),
};

export const LIMIT_RANGE_RULE: Rule = {
  id: 'kube/limitRange',
  summary: "With their defaults filled in, requests and limits must lie within the namespace's LimitRanges.",
  remedy: "Set the container's own request and limit within the range, or widen the range.",
  versions: "Sidecars count toward a pod's total from 1.29, and the pod's own resources from 1.34.",
  example: bounded(
    { resources: { limits: { memory: '2Gi' } } },
    inNamespace('LimitRange', 'sizes', { spec: { limits: [{ type: 'Container', max: { memory: '1Gi' } }] } }),
  ),
};

export const QUOTA_RULE: Rule = {
  id: 'kube/resourceQuota',
  summary:
    'Every container must set the CPU and memory that a quota sums, and the workloads together must fit into it.',
  remedy: 'Set the request or limit, or add a LimitRange with defaults. For a total, ask for less or raise the quota.',
  versions: 'A total is an error only if the scanned workloads alone exceed it. No room for a rollout is a warning.',
  example: bounded({}, inNamespace('ResourceQuota', 'budget', { spec: { hard: { 'limits.memory': '4Gi' } } })),
};
