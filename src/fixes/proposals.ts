// Decides which changes to a pod carry out some remedies.

import { admit } from '../admission/chain.ts';
import type { Remedy } from '../admission/violation.ts';
import { changed } from '../base/changes.ts';
import { uniqueBy } from '../base/collections.ts';
import { objectAt, startsWith } from '../base/json.ts';
import type { Change } from '../base/origin.ts';
import type { PodReview } from '../findings/review.ts';
import { readTemplate } from '../kube/template.ts';
import type { PodRequest } from '../workloads/pod-source.ts';

const MAX_ROUNDS = 3;

/** Without repeats, and without changes inside something that another one removes. */
function distinct(changes: Change[]): Change[] {
  const once = uniqueBy(changes, ({ path }) => path.join('\0'));
  return once.filter(
    (change) =>
      !once.some((other) => other !== change && other.value === undefined && startsWith(change.path, other.path)),
  );
}

/** The same request, for the pod with some changes made. */
export function requestWith(request: PodRequest, changes: readonly Change[]): PodRequest {
  return { ...request, pod: objectAt(changed(request.pod, changes)) };
}

/**
 * Curing one refusal by PSP or SCC can reveal the next: the pod's own user, where a container's hid it, and then all
 * that PSA objects to.
 */
export async function followUps({ request, verdict }: PodReview, remedies: readonly Remedy[]): Promise<Change[]> {
  if (verdict.results.psa || !verdict.context.engine) return [];
  const first = distinct(remedies.flatMap((remedy) => remedy.changes));
  const shifted = first
    .filter(({ path, value }) => value === undefined && typeof path.at(-1) === 'number')
    .map(({ path }) => path.slice(0, -1));
  const known = new Set(verdict.violations.map(({ path }) => path.join('\0')));
  let more: Change[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { pod, claims = [], bare } = requestWith(request, [...first, ...more]);
    const { owner, isPartial, unit } = verdict.template;
    const template = { ...readTemplate(pod, claims, bare), owner, isPartial, unit };
    const revealed = (await admit(template, verdict.context)).violations
      .flatMap(({ severity, remedy, path }) =>
        severity === 'error' && !known.has(path.join('\0')) ? (remedy?.changes ?? []) : [],
      )
      .filter(({ path }) => !shifted.some((list) => startsWith(path, list)));
    if (revealed.length === 0) break;
    more = distinct([...more, ...revealed]);
  }
  return more;
}

/** The ways to carry out some remedies: on the pod where that can be done, or on each container. The shorter is first. */
export function proposals(remedies: readonly Remedy[], more: readonly Change[] = []): Change[][] {
  const onContainers = distinct([...remedies.flatMap(({ changes }) => changes), ...more]);
  const onPod = distinct([...remedies.flatMap(({ changes, podLevel }) => podLevel ?? changes), ...more]);
  const ordered = onPod.length < onContainers.length ? [onPod, onContainers] : [onContainers, onPod];
  return uniqueBy(ordered, (changes) => JSON.stringify(changes));
}
