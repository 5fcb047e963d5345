// Plans the edits for all refused pods together.

import { groupBy, lazy } from '../base/collections.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import { chooser } from './choose.ts';
import { needsOf } from './needs.ts';
import { podTasks } from './pod-tasks.ts';
import { type Proof, type Proven, type ProveOptions, prove } from './prove.ts';
import type { Task } from './task.ts';
import type { Sandbox } from './trial.ts';

export interface Refusal {
  review: PodReview;
  errors: readonly PendingFinding[];
  /** The same for the variants of a chart whose errors sit on the same lines. */
  likeness: string | undefined;
}

/** A variant starts from the plans of its like, and has its own made only if those fail. */
function borrowed(tasks: readonly Task[], from: Refusal, to: Refusal, sandbox: Sandbox): Task[] {
  const own = lazy(() => podTasks(to.review, to.errors, sandbox.users));
  return tasks.map((task) => {
    const findings = task.findings.flatMap((finding) => to.errors[from.errors.indexOf(finding)] ?? []);
    const fallback = (): Task[] => own().filter((one) => one.findings[0] && findings.includes(one.findings[0]));
    const isHopeless = task.options.length === 0 && !task.fallback;
    return { ...task, review: to.review, findings, fallback: isHopeless ? undefined : fallback };
  });
}

function tasksOf(refusals: readonly Refusal[], sandbox: Sandbox, { onError }: Pick<PlanOptions, 'onError'>): Task[] {
  const keyOf = ({ review, likeness }: Refusal): unknown =>
    likeness
      ? JSON.stringify([likeness, needsOf(review, sandbox.users).map(({ ref, ...need }) => [ref.name, need])])
      : review;
  return [...groupBy(refusals, keyOf).values()].flatMap(([first, ...rest]) => {
    try {
      const tasks = podTasks(first.review, first.errors, sandbox.users);
      return [...tasks, ...rest.flatMap((other) => borrowed(tasks, first, other, sandbox))];
    } catch (error) {
      onError(first.review, error);
      return [];
    }
  });
}

export type PlanOptions = Omit<ProveOptions, 'choose'>;

export function planEdits(sandbox: Sandbox, refusals: readonly Refusal[], options: PlanOptions): Promise<Proof> {
  const tasks = tasksOf(refusals, sandbox, options);
  const choose = chooser(tasks, sandbox);
  return prove(sandbox, tasks.map(choose), { ...options, choose });
}

/** Those of the proven edits that only add hardening and leave no error in their pod, verified without the others. */
export async function harmlessEdits(
  sandbox: Sandbox,
  refusals: readonly Refusal[],
  proven: readonly Proven[],
  options: PlanOptions,
): Promise<readonly Proven[]> {
  const hardening = proven.filter(({ option }) => option.isHardening);
  const cleared = new Set(hardening.flatMap(({ task }) => task.findings));
  const admitted = new Set(
    refusals.filter(({ errors }) => errors.every((one) => cleared.has(one))).map(({ review }) => review),
  );
  const kept = hardening.filter(({ task }) => admitted.has(task.review));
  if (kept.length === proven.length) return proven;
  const tasks = kept.map(({ task, option }) => ({ ...task, options: [option], fallback: undefined }));
  const again = await prove(sandbox, tasks, { onError: options.onError });
  return harmlessEdits(sandbox, refusals, again.proven, options);
}
