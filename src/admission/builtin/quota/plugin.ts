// The ResourceQuota plugin, for one pod alone: it must state what a quota sums, and fit into an empty one.

import { compareText } from '../../../base/collections.ts';
import { at, stringAt } from '../../../base/json.ts';
import type { Definition } from '../../../cluster/definitions.ts';
import { fieldOf } from '../../../kube/written.ts';
import { type AdmissionPlugin, type AdmissionRequest, type AdmissionResponse, oneByOne } from '../../plugin.ts';
import { answer, BUILTIN, RESOURCE_QUOTA, type Refusal, refusal } from '../engine.ts';
import { ifApplied, inForce } from '../in-force.ts';
import { CRITICAL_CLASSES } from '../priority.ts';
import { QUOTA_RULE } from '../rules.ts';
import { isKnown, largestPath, type PodSize, sizeOf, unpredictedNotices, unreadableWarnings } from '../sizes.ts';
import { counts, isInScope, scopesOf } from './scopes.ts';
import { describeAmounts, entryOf, exceeded, hardCauses, hardOf, usageOf } from './usage.ts';

const FIRST_TO_NAME_CONTAINERS = 24;
/** GKE keeps a quota for the critical classes in these. */
const GKE_NAMESPACE = /^(?:kube-system|gke-.*|gmp-system)$/;

function unstated({ context }: AdmissionRequest, size: PodSize, quota: Definition): Refusal[] {
  const { profile, server } = context.cluster.platform;
  // Autopilot fills in requests and limits of its own before the quota looks.
  if (size.own?.requests.size || profile === 'gke-autopilot') return [];
  const gaps = [...hardOf(quota).keys()].sort(compareText).flatMap((key) => {
    const { bound, resource } = entryOf(key) ?? {};
    if (!bound || (resource !== 'cpu' && resource !== 'memory')) return [];
    const lacking = size.containers.filter((one) => !one[bound].has(resource) && isKnown(one, bound, resource));
    return lacking.length > 0 ? { key, bound, resource, lacking } : [];
  });
  const demands =
    server.minor >= FIRST_TO_NAME_CONTAINERS
      ? gaps.map(({ key, lacking }) => `${key} for: ${lacking.map(({ ref }) => ref.name).sort(compareText)}`).join('; ')
      : gaps.map(({ key }) => key).join();
  return size.containers.flatMap((one) => {
    const own = gaps.filter(({ lacking }) => lacking.includes(one));
    const [first] = own;
    if (!first) return [];
    const entries = [...new Set(own.map(({ bound, resource }) => `${bound}.${resource}`))];
    return refusal(`failed quota: ${quota.manifest.name}: must specify ${demands}`, {
      rule: QUOTA_RULE.id,
      path: [...one.ref.path, 'resources', first.bound, first.resource],
      container: one.ref.name,
      value: `${quota.manifest.name} ${entries}`,
      found: `container "${one.ref.name}" does not set ${entries.join(', ')}, which the namespace's quota demands`,
      causes: hardCauses(
        quota,
        own.map(({ key }) => key),
      ),
    });
  });
}

function tooLarge({ pod, template }: AdmissionRequest, size: PodSize, quota: Definition): Refusal[] {
  const [hard, usage] = [hardOf(quota), usageOf(quota, pod, size)];
  const keys = [...usage].flatMap(([key, { nanos }]) => (nanos > (hard.get(key)?.nanos ?? 0n) ? key : []));
  if (keys.length === 0) return [];
  const entry = keys.map(entryOf).find(Boolean);
  return [
    refusal(exceeded(quota, keys, usage, new Map()), {
      rule: QUOTA_RULE.id,
      path: entry ? largestPath(template.pod, size, entry.bound, entry.resource) : ['spec'],
      value: `${quota.manifest.name} ${describeAmounts(usage, keys)}`,
      found: "a single pod takes more than the namespace's whole quota",
      causes: hardCauses(quota, keys),
    }),
  ];
}

/** On GKE, a pod of a critical class needs a quota that is scoped to that class. */
function uncovered({ pod, context }: AdmissionRequest, size: () => PodSize, quotas: Definition[]): Refusal[] {
  const path = ['spec', 'priorityClassName'];
  const name = stringAt(fieldOf(pod, path)) ?? '';
  const { namespace } = context.request;
  if (
    !context.cluster.platform.profile.startsWith('gke') ||
    !CRITICAL_CLASSES.has(name) ||
    GKE_NAMESPACE.test(namespace)
  )
    return [];
  const scopes = quotas.flatMap(scopesOf).filter((scope) => at(scope, 'scopeName') === 'PriorityClass');
  if (scopes.some((scope) => isInScope(scope, pod, size()))) return [];
  const said = `insufficient quota to match these scopes: [{PriorityClass In [${[...CRITICAL_CLASSES.keys()].join(' ')}]}]`;
  const found = `GKE allows ${name} only where a ResourceQuota is scoped to that class, and namespace "${namespace}" has none`;
  return [refusal(said, { rule: QUOTA_RULE.id, path, value: name, found })];
}

function judge(request: AdmissionRequest): AdmissionResponse {
  const { pod, template } = request;
  const all = inForce(RESOURCE_QUOTA, request);
  const critical = uncovered(request, () => sizeOf(request), all);
  if (all.length === 0) return answer(pod, critical);
  const size = sizeOf(request);
  const quotas = all.filter((quota) => counts(quota, pod, size));
  const unread = unreadableWarnings(size, template.pod, QUOTA_RULE.id, (bound, resource) =>
    all.flatMap((quota) => {
      const sums = (key: string): boolean => entryOf(key)?.bound === bound && entryOf(key)?.resource === resource;
      return hardCauses(quota, [...hardOf(quota).keys()].filter(sums));
    }),
  );
  const by = (check: typeof unstated): Refusal[] =>
    quotas.flatMap((quota) => ifApplied(quota, request, check(request, size, quota)));
  const summing = quotas.find((quota) => [...hardOf(quota).keys()].some(entryOf));
  const notices = unpredictedNotices(request, QUOTA_RULE.id, summing);
  return answer(pod, [...by(unstated), ...critical, ...by(tooLarge), ...unread, ...notices]);
}

export const quotaPlugin: AdmissionPlugin = {
  id: 'ResourceQuota',
  phase: 'validate',
  engine: BUILTIN,
  kinds: [RESOURCE_QUOTA],
  // Only a quota's own fields. An unknown value in a pod's resources is a warning, and only where it is bounded.
  decisiveKeys: /^(?:hard|scopeSelector)$/,
  rules: [QUOTA_RULE],
  run: oneByOne(judge),
};
