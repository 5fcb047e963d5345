// Decides what some edits did, from the pods before and after: which errors are gone, and what was harmed.

import { INVALID } from '../admission/chain.ts';
import { faultKey, isError } from '../admission/uncertainty.ts';
import type { Violation } from '../admission/violation.ts';
import { groupBy } from '../base/collections.ts';
import { workloadHints } from '../findings/hints/hints.ts';
import { failingContainers } from '../findings/kubelet.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import type { ImageUsers } from '../images/user.ts';
import { type ContainerRef, containersOf, effective, type Pod } from '../kube/pod.ts';
import type { Tree } from '../tree/tree.ts';
import { idOf } from '../workloads/pod-source.ts';
import type { FileChange } from './apply.ts';
import { needsOf } from './needs.ts';
import { differsBeyondContexts } from './side-effects.ts';

/** The pods that some changed files can affect, on every cluster, before and after. */
export interface Rescan {
  before: PodReview[];
  after: PodReview[];
  /** The root units that no longer render as they did. */
  broken: string[];
}

/** Where edits are tried: on a copy of the tree, with the real renderers. */
export interface Sandbox {
  tree: Tree;
  users: ImageUsers;
  /** The root units that read a file. */
  readersOf(file: string): string[];
  /** Whether a unit of some cluster that is no OpenShift reads a file. */
  isReadOffOpenShift(file: string): boolean;
  /** Whether a root unit is deployed, and has pods of which none is refused. */
  isAdmitted(root: string): boolean;
  rescan(changes: FileChange[]): Promise<Rescan>;
}

/** What the edits of a trial are meant to do. */
export interface Intent {
  /** The containers with needs that they change on purpose. */
  touches: ReadonlySet<string>;
  /** Whether they are meant to give a pod other user or group ids. */
  changesIds(review: PodReview): boolean;
  /** Whether all of them that can reach a pod only add to its security contexts. */
  onlyHardens(review: PodReview): boolean;
  /** Whether it is a variant's pod that runs as root on purpose, or that OpenShift refuses anyway. It must only still start. */
  staysRefused(review: PodReview): boolean;
}

export interface Harm {
  root: string;
  /** Absent where the whole unit is. */
  review?: PodReview;
}

export interface Outcome {
  harms: Harm[];
  isCleared(finding: PendingFinding): boolean;
  /** The pod as the edits leave it. */
  after(review: PodReview): PodReview | undefined;
}

type Fault = Pick<Violation, 'rule' | 'container' | 'value' | 'severity'>;

export function podKey({ workload, unit, request, verdict }: PodReview): string {
  return [verdict.context.cluster.name, unit.id, idOf(workload), request.role].join('\0');
}

function faultsOf(review: PodReview): Fault[] {
  return [...review.verdict.violations, ...workloadHints(review)];
}

function addsFinding(before: PodReview, after: PodReview): boolean {
  const known = new Set(faultsOf(before).map(faultKey));
  // A pod that PSP or SCC refused never reached PSA, whose warnings were there all along.
  const isRevealed = ({ rule }: Fault): boolean => rule.startsWith('psa/') && !before.verdict.results.psa;
  return faultsOf(after).some(
    (fault) =>
      !known.has(faultKey(fault)) &&
      (isError(fault) || !(isRevealed(fault) || known.has(faultKey({ ...fault, severity: 'error' })))),
  );
}

function identityOf(pod: Pod, ref: ContainerRef): string {
  const ids = (['runAsUser', 'runAsGroup'] as const).map((field) => effective(pod, ref, field).context[field]);
  return `${ids} ${pod.spec.securityContext?.fsGroup}`;
}

function rightsOf(pod: Pod, ref: ContainerRef): string {
  const { privileged = false, capabilities, allowPrivilegeEscalation } = ref.context;
  const own = (['runAsUser', 'runAsNonRoot'] as const).map((field) => effective(pod, ref, field).context[field]);
  return JSON.stringify([own, privileged, capabilities, allowPrivilegeEscalation]);
}

/** Whether a container that is still there has changed in some respect. */
function differs(before: PodReview, after: PodReview, ref: ContainerRef, respect: typeof rightsOf): boolean {
  const { pod } = after.verdict.template;
  const counterpart = containersOf(pod).find(({ name }) => name === ref.name);
  return counterpart !== undefined && respect(before.verdict.template.pod, ref) !== respect(pod, counterpart);
}

/** A value that many containers share can reach one that the edit was not meant for. */
function stopsContainer(
  before: PodReview,
  after: PodReview,
  users: ImageUsers,
  { touches, changesIds }: Intent,
): boolean {
  const failing = new Set(failingContainers(before, users).map(({ ref }) => ref.name));
  const all = changesIds(before) ? [] : containersOf(before.verdict.template.pod);
  return (
    failingContainers(after, users).some(({ ref }) => !failing.has(ref.name)) ||
    needsOf(before, users).some(({ ref }) => !touches.has(ref.name) && differs(before, after, ref, rightsOf)) ||
    all.some((ref) => !touches.has(ref.name) && differs(before, after, ref, identityOf))
  );
}

function protectionsOf(pod: Pod, ref: ContainerRef): boolean[] {
  const { allowPrivilegeEscalation, capabilities } = ref.context;
  const profile = effective(pod, ref, 'seccompProfile').context.seccompProfile?.type ?? 'Unconfined';
  return [allowPrivilegeEscalation === false, capabilities?.drop?.includes('ALL') === true, profile !== 'Unconfined'];
}

/** PSP, SCC and API validation can each refuse a protection. PSA never does, so there no fix needs to take one away. */
function weakens({ verdict: before }: PodReview, { verdict: after }: PodReview): boolean {
  if (before.results.psp || before.results.scc || before.violations.some(({ rule }) => rule === INVALID)) return false;
  const counterparts = containersOf(after.template.pod);
  return containersOf(before.template.pod).some((ref) => {
    const counterpart = counterparts.find(({ name }) => name === ref.name);
    const kept = counterpart && protectionsOf(after.template.pod, counterpart);
    return kept !== undefined && protectionsOf(before.template.pod, ref).some((had, index) => had && !kept[index]);
  });
}

function conflictsIn(review: PodReview): number {
  return workloadHints(review).filter(({ rule }) => rule === 'hint/non-root-conflict').length;
}

export function outcomeOf({ before, after, broken }: Rescan, users: ImageUsers, intent: Intent): Outcome {
  const olds = groupBy(before, podKey);
  const news = groupBy(after, podKey);
  const isHarmed = (old: PodReview, next: PodReview | undefined): boolean =>
    !next || (intent.staysRefused(old) ? conflictsIn(next) > conflictsIn(old) : isWorse(old, next));
  const isWorse = (old: PodReview, next: PodReview): boolean =>
    (old.verdict !== next.verdict && (stopsContainer(old, next, users, intent) || weakens(old, next))) ||
    (intent.onlyHardens(old) && differsBeyondContexts(old.request.pod, next.request.pod)) ||
    addsFinding(old, next);
  // A chart's upgrade render lists a workload again only while it differs, so a copy may come or go.
  const counterpartOf = (pods: PodReview[] | undefined, index: number): PodReview | undefined =>
    pods?.[index] ?? pods?.[0];
  const harmed = [...olds].flatMap(([key, same]) =>
    same.filter((old, index) => isHarmed(old, counterpartOf(news.get(key), index))),
  );
  const added = [...news].flatMap(([key, same]) => {
    const [first, ...rest] = olds.get(key) ?? [];
    return first ? same.slice(1 + rest.length).filter((next) => isHarmed(first, next)) : same;
  });
  const failed = new Set(broken);
  return {
    harms: [
      ...broken.map((root) => ({ root })),
      ...added.map(({ unit }) => ({ root: unit.root })),
      ...harmed.map((review) => ({ root: review.unit.root, review })).filter(({ root }) => !failed.has(root)),
    ],
    isCleared({ review, violation }) {
      const pods = review && news.get(podKey(review));
      const isLeft = (fault: Fault): boolean =>
        violation !== undefined && faultKey(fault) === faultKey({ ...violation, severity: 'error' });
      return pods !== undefined && !pods.some(({ verdict }) => verdict.violations.some(isLeft));
    },
    after: (review) => news.get(podKey(review))?.[0],
  };
}
