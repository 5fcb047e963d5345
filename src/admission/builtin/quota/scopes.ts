// Decides which pods a quota counts.

import { at, type Json, listAt, stringAt, stringsAt } from '../../../base/json.ts';
import { isUnknown } from '../../../base/unknown.ts';
import type { Definition } from '../../../cluster/definitions.ts';
import type { Pod } from '../../../kube/pod.ts';
import { BOUNDS } from '../../../kube/resources.ts';
import { selects } from '../../../kube/selector.ts';
import { fieldOf } from '../../../kube/written.ts';
import { isKnown, type PodSize } from '../sizes.ts';

const QOS_RESOURCES = ['cpu', 'memory'];

export function scopesOf({ manifest: { value } }: Definition): Json[] {
  return [
    ...stringsAt(value, 'spec', 'scopes').map((scopeName) => ({ scopeName, operator: 'Exists' })),
    ...listAt(value, 'spec', 'scopeSelector', 'matchExpressions'),
  ];
}

function isBestEffort({ containers, own }: PodSize): boolean | undefined {
  const entries = BOUNDS.flatMap((bound) => QOS_RESOURCES.map((resource) => [bound, resource] as const));
  const holders = own ? [own] : containers;
  if (holders.some((one) => entries.some(([bound, resource]) => one[bound].get(resource)?.nanos))) return false;
  return containers.every((one) => entries.every((entry) => isKnown(one, ...entry))) || undefined;
}

function looksAcrossNamespaces(pod: Pod): boolean {
  const terms = ['podAffinity', 'podAntiAffinity'].flatMap((type) => {
    const affinity = fieldOf(pod, ['spec', 'affinity', type]);
    const preferred = listAt(affinity, 'preferredDuringSchedulingIgnoredDuringExecution');
    return [
      ...listAt(affinity, 'requiredDuringSchedulingIgnoredDuringExecution'),
      ...preferred.map((one) => at(one, 'podAffinityTerm')),
    ];
  });
  return terms.some((term) => listAt(term, 'namespaces').length > 0 || at(term, 'namespaceSelector'));
}

/** False too where the answer is not known. */
export function isInScope(scope: Json, pod: Pod, size: PodSize): boolean {
  const hasDeadline = (fieldOf(pod, ['spec', 'activeDeadlineSeconds']) ?? undefined) !== undefined;
  switch (stringAt(scope, 'scopeName')) {
    case 'Terminating':
      return hasDeadline;
    case 'NotTerminating':
      return !hasDeadline;
    case 'BestEffort':
      return isBestEffort(size) === true;
    case 'NotBestEffort':
      return isBestEffort(size) === false;
    case 'CrossNamespacePodAffinity':
      return looksAcrossNamespaces(pod);
    case 'PriorityClass': {
      const name = stringAt(fieldOf(pod, ['spec', 'priorityClassName']));
      const term = { key: 'name', operator: at(scope, 'operator') ?? null, values: listAt(scope, 'values') };
      return !isUnknown(name ?? '') && selects({ matchExpressions: [term] }, name ? { name } : {});
    }
    default:
      return false;
  }
}

export function counts(quota: Definition, pod: Pod, size: PodSize): boolean {
  return scopesOf(quota).every((scope) => isInScope(scope, pod, size));
}
