// Says why the repository's verdict differs from a pasted one.

import { unique } from '../base/collections.ts';
import { listed, plural } from '../base/words.ts';
import type { PodReview } from '../findings/review.ts';
import { containersOf } from '../kube/pod.ts';
import { type Message, namedContainers } from './paste/message.ts';
import type { Replay } from './replay.ts';

const MAX_RULES = 6;
const SNAPSHOT = 'podgate snapshot records what the cluster has.';

function psaVerdict({ verdict: { results, admitted } }: PodReview, { outcome, standard }: Message): string | undefined {
  const { psa } = results;
  if (!psa || !standard) return undefined;
  if (psa.exempt) return `podgate scan admits this workload, since ${psa.reason}; on the cluster it is not.`;
  const enforced = `${psa.level} (${psa.reason})`;
  if (outcome !== 'refused')
    return `By this repository, the pod is ${psa.allowed ? 'admitted' : 'refused'} at ${enforced}.`;
  if (!admitted || psa.level === `${standard.level}:${standard.version}`) return undefined;
  return `podgate scan admits this workload at ${enforced}. Give the Namespace the labels that it has on the cluster, or pass --level ${standard.level} if it has none.`;
}

function policyVerdict(
  { verdict: { results, violations } }: PodReview,
  { engine, complaints }: Message,
): string | undefined {
  const result = engine === 'psa' ? undefined : results[engine];
  const name = engine.toUpperCase();
  if (!result) return undefined;
  if (result.policy)
    return `podgate admits this workload under ${name} "${result.policy}". On the cluster, that policy or its grant may be missing or different, or the namespace another one; ${SNAPSHOT}`;
  if (result.allowed) return `podgate admits this workload, since ${result.reason}; check its namespace.`;
  const [here, there] = [violations, complaints].map((list) =>
    list.some(({ rule }) => rule === `${engine}/unauthorized`),
  );
  if (here === there || complaints.length === 0) return undefined;
  return here
    ? `The repository grants this pod no ${name}, so only the fields that the text names are shown; ${SNAPSHOT}`
    : `The repository grants this pod a policy, and the cluster does not; ${SNAPSHOT}`;
}

/** Where podgate and a message part ways, and why that can be. */
export function differences(review: PodReview, { unmatched, extra }: Replay, message: Message): string[] {
  const { workload, verdict } = review;
  const { cluster } = verdict.context;
  const own = containersOf(verdict.pods[0]).map(({ name }) => name);
  const strangers = namedContainers(message).filter((name) => !own.includes(name));
  const absent = unique(unmatched.map(({ rule }) => rule)).filter((rule) => !rule.endsWith('/unauthorized'));
  const isElsewhere = message.namespace !== undefined && message.namespace !== workload.namespace;
  return [
    isElsewhere &&
      `The text is about namespace "${message.namespace}", and this workload is in "${workload.namespace}".`,
    strangers.length > 0 &&
      `The workload has no ${plural(strangers.length, 'container')} ${listed(strangers)} here. If a webhook injects that, the injector's settings are the place to look.`,
    absent.length > 0 &&
      `The source does not show ${listed(absent, MAX_RULES)}. The cluster may run another revision or other values, or a webhook or policy may have changed the pod.`,
    extra.length > 0 && `podgate also finds ${listed(extra, MAX_RULES)}, which the text does not show.`,
    !cluster.engines.includes(message.engine) &&
      `podgate scan would not foresee this, since it runs no ${message.engine.toUpperCase()} on ${cluster.name}.`,
    psaVerdict(review, message),
    policyVerdict(review, message),
  ].filter((note) => typeof note === 'string');
}
