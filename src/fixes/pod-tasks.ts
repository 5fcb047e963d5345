// Splits a refused pod's errors into tasks: one for each container with needs, one for what else changes behaviour, and
// one for plain hardening.

import { NOBODY } from '../admission/violation.ts';
import { groupBy, lazy } from '../base/collections.ts';
import { startsWith } from '../base/json.ts';
import { byWay, type Change, locate } from '../base/origin.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import type { ImageUsers } from '../images/user.ts';
import { containersOf, effective } from '../kube/pod.ts';
import { AGENT_ADVICE, postRenderAdvice } from './advice.ts';
import { containerTasks, remedyOf } from './container-tasks.ts';
import { type Need, needsOf } from './needs.ts';
import { isPurpose } from './node-agents.ts';
import { proposals } from './proposals.ts';
import { type Option, optionsFor, type Task } from './task.ts';

/** A test's tool runs as any user, while its image may well be built for root, which runAsNonRoot alone would not start. */
function testUsers({ workload, verdict }: PodReview, findings: readonly PendingFinding[]): Change[] {
  const { pod } = verdict.template;
  const names = findings.flatMap(({ rule, container }) => (rule === 'psa/runAsNonRoot' ? [container] : []));
  return (workload.manifest.isTest ? containersOf(pod) : []).flatMap((ref) =>
    names.includes(ref.name) && effective(pod, ref, 'runAsUser').context.runAsUser === undefined
      ? { path: [...ref.contextPath, 'runAsUser'], value: NOBODY }
      : [],
  );
}

function plainTask(
  review: PodReview,
  findings: readonly PendingFinding[],
  needs: readonly Need[],
  more: Change[] = [],
): Task {
  // On the pod, runAsNonRoot would reach the containers with needs too.
  const isShareable = ({ path }: Change): boolean => needs.length === 0 || path.at(-1) !== 'runAsNonRoot';
  const remedies = findings
    .map(remedyOf)
    .map((one) => (one.podLevel?.every(isShareable) ? one : { ...one, podLevel: undefined }));
  const isHardening = remedies.every(({ hardening }) => hardening);
  const users = testUsers(review, findings);
  const onContainers = remedies.map((one) => ({ ...one, podLevel: undefined }));
  const all = [...(users.length > 0 ? proposals(onContainers, [...more, ...users]) : []), ...proposals(remedies, more)];
  const found = all.flatMap((changes) => optionsFor(review, changes, isHardening));
  // Where a patch took a field away, the edit that mends that patch comes first.
  const blamed = lazy(() => findings.map(({ at }) => locate(at).file));
  const isElsewhere = ({ namesFile, edits }: Option): number =>
    Number(!namesFile && review.unit.type !== 'manifest' && !edits.some(({ file }) => blamed().includes(file)));
  const options = found
    .filter((option) => !isPurpose(review, all[0] ?? [], option))
    .sort((a, b) => (users.length > 0 ? 0 : byWay(a, b) || isElsewhere(a) - isElsewhere(b)));
  const isAgent = options.length === 0 && found.length > 0;
  // Findings whose remedies share a change, as a host port and hostNetwork do, are only ever cleared together.
  const parts = [...groupBy(findings, (one) => remedyOf(one).changes.at(-1)?.path.join('\0')).values()];
  return {
    review,
    findings,
    options,
    touches: [],
    fallback: parts.length > 1 ? () => parts.map((part) => plainTask(review, part, needs)) : undefined,
    isVague: isAgent,
    isAgent,
    advice: () =>
      isAgent ? AGENT_ADVICE : found.length === 0 && all[0] ? postRenderAdvice(review, all[0]) : undefined,
  };
}

/** A setting that is in no file is the user's to change, and the task's other findings go on without it. */
function apartFromManual(task: Task): Task[] {
  const parts = task.options[0]?.manual ? task.fallback?.() : undefined;
  return parts && task.touches.length === 0 ? parts : [task];
}

/** @param revealed the changes for what the pod is refused for next, once its errors are cured. */
export function podTasks(
  review: PodReview,
  errors: readonly PendingFinding[],
  users: ImageUsers,
  revealed: readonly Change[],
): Task[] {
  const curable = errors.filter(({ violation }) => violation?.remedy);
  const needs = needsOf(review, users);
  const open = new Set(curable);
  const tasks = needs.flatMap((need) => {
    const own = containerTasks(review, need, curable, open);
    for (const { findings } of own) for (const finding of findings) open.delete(finding);
    return own;
  });
  const more = revealed.filter(({ path }) => !needs.some(({ ref }) => startsWith(path, ref.path)));
  const groups = groupBy(open, (finding) => remedyOf(finding).hardening);
  const plain = [false, true].flatMap((isHardening) => {
    const findings = groups.get(isHardening);
    return findings ? plainTask(review, findings, needs, isHardening ? [] : more) : [];
  });
  return [...tasks, ...plain.flatMap(apartFromManual)];
}
