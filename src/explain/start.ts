// Explains why the kubelet does not start a container, and leads from its workload to its Dockerfile.

import type { Violation } from '../admission/violation.ts';
import { unique } from '../base/collections.ts';
import { capitalised } from '../base/words.ts';
import { workloadHints } from '../findings/hints/hints.ts';
import {
  describeUser,
  type Exposed,
  exposedContainers,
  imageOf,
  NEVER_STARTS,
  startViolation,
  userRemedy,
} from '../findings/kubelet.ts';
import type { PodReview } from '../findings/review.ts';
import { ruleOf } from '../findings/rules.ts';
import { KnownImages } from '../images/known.ts';
import { containersOf } from '../kube/pod.ts';
import type { MessageAccount, Whereabouts } from '../report/explain/paste.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import { imagesOf } from '../scan/images/images.ts';
import type { ScanInput } from '../scan/settings/settings.ts';
import { matchWorkloads, narrowed } from './match.ts';
import type { StartFailure } from './paste/kubelet.ts';
import { complaint } from './paste/message.ts';
import { BY_CAUSE, notFound, type Suspect, showSuspects } from './whereabouts.ts';

const CONFLICT = 'hint/non-root-conflict';

function candidatesOf(review: PodReview, { container }: StartFailure): Exposed[] {
  const named = containersOf(review.verdict.template.pod).filter(({ name }) => name === container);
  return container ? named.map((ref) => ({ ref, image: imageOf(review, ref) })) : exposedContainers(review);
}

/** The message is the truth about the image; the repository tells where that user is set. */
function violationOf(
  review: PodReview,
  exposed: Exposed,
  user: string,
  known: KnownImages,
): { violation: Violation; note?: string } {
  const built = known.userOf(exposed.image);
  const [stage] = known.stagesOf(exposed.image);
  const agrees = built?.user === user;
  const place = agrees ? built.place : stage?.user === undefined ? stage?.place : undefined;
  const violation = startViolation(review, exposed, {
    user,
    source: 'registry',
    place,
    uid: agrees ? built.uid : undefined,
  });
  if (!stage)
    return {
      violation,
      note: `Nothing here says which Dockerfile builds ${exposed.image}; dockerfiles in .podgate.yaml can.`,
    };
  const at = `${stage.place.file}:${stage.place.line}`;
  if (!place) return { violation, note: `${at} gives the image another user, so the cluster may run an older build.` };
  return {
    violation,
    note: stage.base ? `The user comes from the base image ${stage.base}; add a numeric USER after ${at}.` : undefined,
  };
}

async function whereaboutsOf(
  failure: StartFailure,
  input: ScanInput,
  scans: readonly ClusterScan[],
): Promise<Whereabouts> {
  const { user, pod, container } = failure;
  const all = scans.flatMap(({ reviews }) => reviews);
  const known = (await imagesOf(input.head, scans, input))?.known ?? new KnownImages();
  const hasCause = (review: PodReview): boolean =>
    user === undefined
      ? workloadHints(review).some(({ rule }) => rule === CONFLICT)
      : exposedContainers(review).some(({ image }) => known.userOf(image)?.user === user);
  const clues = { ...failure, complaints: [complaint(NEVER_STARTS, '', { containers: container ? [container] : [] })] };
  const { found, basis } =
    pod || container ? matchWorkloads(clues, all) : { found: all.filter(hasCause), basis: BY_CAUSE };
  if (found.length === 0) return notFound(clues, scans);
  const suspects = narrowed(found, hasCause).map((review): Suspect => {
    const candidates = user === undefined ? [] : candidatesOf(review, failure);
    const own = narrowed(candidates, ({ image }) => known.userOf(image)?.user === user).map((one) =>
      violationOf(review, one, user ?? '', known),
    );
    return {
      review,
      violations: own.map(({ violation }) => violation),
      notes: unique(own.flatMap(({ note }) => note ?? [])),
    };
  });
  return { ...(await showSuspects(suspects, input, scans)), basis };
}

export async function explainStartFailure(
  failure: StartFailure,
  input: ScanInput,
  scans: readonly ClusterScan[],
): Promise<MessageAccount> {
  const { user, pod, namespace, container } = failure;
  const image = user === undefined ? undefined : ({ user, source: 'registry' } as const);
  const cause = {
    rule: image ? NEVER_STARTS : CONFLICT,
    text: `${image ? `the image ${describeUser(image)}` : 'runAsUser is 0'}, under runAsNonRoot: true${container ? ` (container ${container})` : ''}`,
    remedy: image ? `${capitalised(userRemedy(image))}.` : (ruleOf(CONFLICT)?.remedy ?? ''),
    values: user ? [user] : [],
    containers: container ? [container] : [],
    allowed: [],
    policies: [],
  };
  return {
    engine: 'kubelet',
    outcome: 'not-started',
    pod,
    namespace,
    label: 'Not started',
    isRefusal: true,
    headline: ['the kubelet', pod && `pod "${pod}"`, namespace && `namespace "${namespace}"`]
      .filter(Boolean)
      .join(', '),
    meaning: 'The pod was admitted. The kubelet cannot tell that this container is not root, and so does not start it.',
    causes: [cause],
    otherPolicies: [],
    notes: [],
    whereabouts: await whereaboutsOf(failure, input, scans),
  };
}
