// Finds the workloads that a pasted name may stand for.

import type { PodReview } from '../findings/review.ts';
import { containersOf } from '../kube/pod.ts';
import { type Message, type NamedWorkload, namedContainers } from './paste/message.ts';

/** The server cuts a generated name's prefix to this length. */
const LONGEST_PREFIX = 58;
/** Generated parts have no vowels, which tells them from words. */
const LETTER = '[b-df-hj-np-tv-xz0-9]';
const RANDOM = `(?:${LETTER}{5})?`;
const HASH = `${LETTER}{5,10}`;

/** What each kind's controllers append to its name, on a pod or on the object in between. */
const SUFFIXES = new Map(
  Object.entries({
    Pod: '',
    Deployment: `-${HASH}(?:-${RANDOM})?`,
    Rollout: `-${HASH}(?:-${RANDOM})?`,
    DeploymentConfig: `-\\d+(?:-${RANDOM})?`,
    StatefulSet: '-\\d+',
    Job: `-(?:\\d+-)?${RANDOM}`,
    CronJob: `-\\d{8,10}(?:-${RANDOM})?`,
  }).map(([kind, suffix]) => [kind, new RegExp(`^(?:${suffix})$`)]),
);
const PLAIN_SUFFIX = new RegExp(`^-${RANDOM}$`);

/** Whether a pod, ReplicaSet or Job of this name comes from that workload. */
export function isMadeBy(made: string, kind: string, name: string): boolean {
  const suffix = SUFFIXES.get(kind) ?? PLAIN_SUFFIX;
  if (name === '') return false;
  // A name that ends in a dash is a generateName.
  if (name.endsWith('-')) return made.startsWith(name);
  if (made.startsWith(name) && suffix.test(made.slice(name.length))) return true;
  const prefix = made.slice(0, LONGEST_PREFIX);
  const isCut = made.length === LONGEST_PREFIX + 5 && kind !== 'Pod' && kind !== 'StatefulSet';
  return (
    isCut &&
    (name.startsWith(prefix) || (prefix.startsWith(`${name}-`) && !prefix.slice(name.length + 1).includes('-')))
  );
}

export interface Match {
  found: PodReview[];
  /** What the match rests on, when it is not the name. */
  basis?: string;
}

/** What a message tells of its workload. */
export type Clues = NamedWorkload & Pick<Message, 'complaints'>;

type Test = (review: PodReview) => boolean;

/** The workloads that a message may be about, by the best evidence that any of them has. */
export function matchWorkloads(message: Clues, all: PodReview[]): Match {
  const { pod, owner, namespace } = message;
  const containers = namedContainers(message);
  const made = pod ?? owner?.name ?? '';
  const isOwner: Test = ({ workload: { manifest } }) =>
    manifest.kind.toLowerCase() === owner?.kind && manifest.name === owner.name;
  const isNamed = (name: string): Test => {
    return ({ workload: { manifest }, request }) =>
      request.podName?.test(name) || isMadeBy(name, manifest.kind, manifest.name) || (!pod && manifest.name === name);
  };
  // A release under another name puts that name in front of the chart's.
  const tails = [...made.matchAll(/-/g)].map(({ index }) => made.slice(index + 1));
  const isRenamed: Test = (one) => one.unit.type !== 'manifest' && tails.some((tail) => isNamed(tail)(one));
  const having = (wanted: (names: string[]) => boolean): Test => {
    return ({ verdict }) => containers.length > 0 && wanted(containersOf(verdict.pods[0]).map(({ name }) => name));
  };
  const hasAll = having((names) => containers.every((name) => names.includes(name)));
  const hasSome = having((names) => containers.some((name) => names.includes(name)));
  const stranger = made && `Nothing here is called like "${made}", so this may be another workload. `;
  const tiers: [Test, string?][] = [
    [isOwner],
    [isNamed(made)],
    [
      (one) => isRenamed(one) && (containers.length === 0 || hasSome(one)),
      'Matched by the end of its name: the release seems to be called something else.',
    ],
    [hasAll, `${stranger}Matched by container names alone.`],
  ];
  for (const [test, basis] of tiers) {
    const found = [hasAll, (one: PodReview) => one.workload.namespace === namespace].reduce(narrowed, all.filter(test));
    if (found.length > 0) return { found, basis };
  }
  return { found: [] };
}

/** Those that pass, unless none does. */
export function narrowed<T>(items: T[], test: (item: T) => boolean): T[] {
  const passing = items.filter(test);
  return passing.length > 0 ? passing : items;
}
