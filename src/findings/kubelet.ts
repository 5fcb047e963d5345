// Decides which admitted pods the kubelet will not start, since runAsNonRoot meets an image that it cannot vouch for.

import type { Verdict } from '../admission/verdict.ts';
import { causeAt, type Violation } from '../admission/violation.ts';
import { remember } from '../base/collections.ts';
import { at, type Json, listAt, stringAt } from '../base/json.ts';
import { pinned } from '../base/origin.ts';
import { type ImageUser, type ImageUsers, isRootImage, kindOfUser, restsOnImage } from '../images/user.ts';
import { type ContainerRef, containersOf, effective, type Pod } from '../kube/pod.ts';
import type { PendingFinding } from './pending.ts';
import type { PodReview } from './review.ts';
import { violationFinding } from './verdicts.ts';

export const NEVER_STARTS = 'kubelet/runAsNonRoot';

/** A container that starts only if its image has a numeric user. */
export interface Exposed {
  ref: ContainerRef;
  image: string;
}

const exposedNames = new WeakMap<Verdict, string[]>();

/** With the user that a PSP or SCC fills in. */
function storedPod({ template, pods, context }: Verdict): Pod {
  return context.engine ? pods[0] : template.pod;
}

/** The container as it is written, with the fields that admission does not read. */
export function writtenContainer({ request }: PodReview, { list, name }: ContainerRef): Json | undefined {
  return listAt(request.pod, 'spec', list).find((one) => (at(one, 'name') ?? '') === name);
}

export function imageOf(review: PodReview, ref: ContainerRef): string {
  return stringAt(writtenContainer(review, ref), 'image') ?? '';
}

export function exposedContainers(review: PodReview): Exposed[] {
  const { verdict } = review;
  const names = remember(exposedNames, verdict, () => {
    const pod = storedPod(verdict);
    return containersOf(pod).flatMap((ref) => (restsOnImage(pod, ref) ? ref.name : []));
  });
  return (names.length > 0 ? containersOf(verdict.template.pod) : [])
    .map((ref) => ({ ref, image: imageOf(review, ref) }))
    .filter(({ ref, image }) => image !== '' && names.includes(ref.name));
}

/** Those of a pod's containers that the kubelet would refuse, with their image's user. */
export function failingContainers(review: PodReview, users: ImageUsers): (Exposed & { user: ImageUser })[] {
  if (containersOf(review.verdict.template.pod).every((ref) => !users(imageOf(review, ref)))) return [];
  return exposedContainers(review).flatMap((exposed) => {
    const user = users(exposed.image);
    return user && kindOfUser(user) !== 'numeric' ? { ...exposed, user } : [];
  });
}

export function describeUser(image: ImageUser): string {
  const kind = kindOfUser(image);
  return kind === 'root'
    ? 'runs as root'
    : kind === 'named'
      ? `names its user "${image.user}"`
      : `has the invalid user ${image.user}`;
}

export function userRemedy(image: ImageUser): string {
  if (isRootImage(image) && image.unprivilegedUid)
    return `set runAsUser: ${image.unprivilegedUid}, the image's own unprivileged user`;
  if (isRootImage(image) || kindOfUser(image) === 'invalid')
    return 'give it a numeric USER other than 0, or set runAsUser';
  return image.uid
    ? `write USER ${image.uid}, or set runAsUser: ${image.uid}`
    : "use that user's number, in USER or as runAsUser";
}

export function startViolation(review: PodReview, { ref, image }: Exposed, user: ImageUser): Violation {
  const { pod } = review.verdict.template;
  const holder = effective(pod, ref, 'runAsNonRoot');
  const { place, source } = user;
  const filled = holder.context.runAsNonRoot ? '' : ' from its policy';
  const inDockerfile = place && { origin: pinned(() => ({ ...place, related: [] })), path: [] };
  return {
    rule: NEVER_STARTS,
    // The image that is deployed may have been built in another way.
    severity: source === 'registry' ? 'error' : 'warning',
    path: [...holder.contextPath, 'runAsNonRoot'],
    container: ref.name,
    value: user.user,
    found: `container "${ref.name}" has runAsNonRoot: true${filled}, and its image ${describeUser(user)}`,
    allowed: `the kubelet will not start it, so ${userRemedy(user)}`,
    causes: [
      ...causeAt(inDockerfile, `the image ${describeUser(user)}`),
      {
        path: [...ref.path, 'image'],
        note: `the image is ${image}`,
      },
    ],
  };
}

export function startFindings(reviews: readonly PodReview[], users: ImageUsers): PendingFinding[] {
  return reviews.flatMap((review) =>
    (review.verdict.admitted ? failingContainers(review, users) : []).map((failing) =>
      violationFinding(review, startViolation(review, failing, failing.user)),
    ),
  );
}
