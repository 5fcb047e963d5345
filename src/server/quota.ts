// Decides whether a quota is full only of the pods that the tried one would replace.

import { entryOf, isPodCount } from '../admission/builtin/quota/usage.ts';
import type { Json } from '../base/json.ts';
import { at, listAt, objectAt } from '../base/json.ts';
import type { PodReview } from '../findings/review.ts';
import type { ApiServer } from '../host/api-server.ts';
import { ONE, parseQuantity } from '../kube/quantity.ts';
import { peakOf, type Resources, readResourceList } from '../kube/resources.ts';
import type { Answer } from './answer.ts';
import { answerOf } from './answer.ts';

const EXCEEDED = /^exceeded quota: \S+, requested: (\S+), used: (\S+), limited: (\S+)$/;

function amountsIn(list: string): Map<string, bigint> {
  return new Map(list.split(',').map((pair) => [pair.split('=')[0] ?? '', parseQuantity(pair.split('=')[1]) ?? 0n]));
}

/** What a running pod takes of one resource of a quota. */
function usageOf(pod: Json, key: string): bigint {
  const entry = entryOf(key);
  if (!entry) return isPodCount(key) ? ONE : 0n;
  const containers = ['containers', 'initContainers'].flatMap((list) =>
    listAt(pod, 'spec', list).map(
      (one): Resources => ({
        role: list === 'containers' ? 'container' : at(one, 'restartPolicy') === 'Always' ? 'sidecar' : 'init',
        requests: readResourceList(at(one, 'resources', 'requests')),
        limits: readResourceList(at(one, 'resources', 'limits')),
      }),
    ),
  );
  const own = readResourceList(at(pod, 'spec', 'resources', entry.bound)).get(entry.resource);
  const amount = own ?? peakOf(containers, entry.bound).get(entry.resource);
  return (amount?.nanos ?? 0n) + (parseQuantity(at(pod, 'spec', 'overhead', entry.resource)) ?? 0n);
}

function selectorOf({ request, workload: { manifest } }: PodReview): Record<string, string> | undefined {
  if (request.bare) return { fieldSelector: `metadata.name=${manifest.name}` };
  const labels = at(manifest.value, 'spec', 'selector', 'matchLabels') ?? at(request.pod, 'metadata', 'labels');
  const terms = Object.entries(objectAt(labels)).map(([key, value]) => `${key}=${value}`);
  return terms.length > 0 ? { labelSelector: terms.join() } : undefined;
}

/** The server checks quotas last, so a pod that fits in place of its own has passed everything else. */
export async function withoutOwnUsage(answer: Answer, review: PodReview, server: ApiServer): Promise<Answer> {
  const [requested, used, limited] =
    (answer.outcome === 'refused' && EXCEEDED.exec(answer.message)?.slice(1).map(amountsIn)) || [];
  const selector = selectorOf(review);
  if (!requested || !used || !limited || !selector) return answer;
  const reply = await server.listPods(review.workload.namespace, selector);
  if (!('body' in reply)) {
    const failed = answerOf(reply);
    return failed.outcome === 'unchecked'
      ? failed
      : { outcome: 'unchecked', cause: 'its running pods could not be listed' };
  }
  const own = listAt(reply.body, 'items').filter(
    (pod) => !/^(?:Succeeded|Failed)$/.test(`${at(pod, 'status', 'phase')}`),
  );
  const fits = ([resource, amount]: [string, bigint]): boolean => {
    const freed = own.reduce<bigint>((sum, pod) => sum + usageOf(pod, resource), 0n);
    return (used.get(resource) ?? 0n) - freed + amount <= (limited.get(resource) ?? 0n);
  };
  return [...requested].every(fits) ? { outcome: 'admitted' } : answer;
}
