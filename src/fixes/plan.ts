// Plans the edits for all refused pods together.

import { flatMapAsync, groupBy, unique } from '../base/collections.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import { joinPath } from '../tree/paths.ts';
import { advice } from './advice.ts';
import { chooser } from './choose.ts';
import { remedyOf } from './container-tasks.ts';
import type { Fix } from './fix.ts';
import { isNodeAgent } from './node-agents.ts';
import { podTasks } from './pod-tasks.ts';
import { followUps } from './proposals.ts';
import { type Attempt, type Proof, type Proven, type ProveOptions, prove } from './prove.ts';
import { isOpenShiftVariant, rootKeysOf, sparingRootVariants } from './special-variants.ts';
import type { Task } from './task.ts';
import type { Sandbox } from './trial.ts';

export interface Refusal {
  review: PodReview;
  errors: readonly PendingFinding[];
  /** The same for the variants of a chart whose errors sit on the same lines. */
  variantKey: string | undefined;
}

async function tasksOf({ review, errors }: Refusal, { users }: Sandbox, { onError }: PlanOptions): Promise<Task[]> {
  try {
    return podTasks(review, errors, users, await followUps(review, errors.map(remedyOf)));
  } catch (error) {
    onError(review, error);
    return [];
  }
}

export type PlanOptions = Omit<ProveOptions, 'choose'>;

const ROOT_VARIANT_ADVICE = advice('Waive this values file, or take it out of the scan with exclude', {
  note: 'Its values ask for root on purpose, so no edit changes them.',
});

const OPENSHIFT_VARIANT_ADVICE = advice('List this file under openshiftValues in .podgate.yaml', {
  note: 'It seems to be for OpenShift, which fills these settings in. Once listed, it is judged only there.',
});

export async function planEdits(sandbox: Sandbox, refusals: readonly Refusal[], options: PlanOptions): Promise<Proof> {
  const units = unique(refusals.map(({ review }) => review.unit));
  const roots = new Map(units.map((unit) => [unit, rootKeysOf(unit, sandbox.tree)]));
  const adviceFor = ({ review: { unit, verdict } }: Refusal): Fix | undefined => {
    if (roots.get(unit)?.length) return ROOT_VARIANT_ADVICE;
    const isMisplaced = verdict.context.engine !== 'scc' && isOpenShiftVariant(unit);
    return isMisplaced ? OPENSHIFT_VARIANT_ADVICE : undefined;
  };
  const ofFamily = groupBy(units, ({ family }) => family);
  const spared = (task: Task): Task => {
    const { family } = task.review.unit;
    const keys = family === undefined ? [] : (ofFamily.get(family) ?? []).flatMap((unit) => roots.get(unit) ?? []);
    const defaults = joinPath(family ?? '.', 'values.yaml');
    return { ...task, options: task.options.map((option) => sparingRootVariants(option, keys, defaults)) };
  };
  const tasks = [
    ...(await flatMapAsync(
      refusals.filter((one) => !adviceFor(one)),
      (one) => tasksOf(one, sandbox, options),
    )),
    ...refusals.filter(adviceFor).map((one) => ({
      review: one.review,
      findings: one.errors,
      options: [],
      touches: [],
      advice: () => adviceFor(one),
    })),
  ];
  const ranked = chooser(tasks, sandbox);
  const choose = (task: Task): Task => spared(ranked(task));
  return prove(sandbox, tasks.map(choose), { ...options, choose });
}

/** An edit that takes something from a pod is worth its price only if the pod is then admitted, or the user's to finish. */
export function isFutile({ failed }: Proof): (attempt: Attempt) => boolean {
  const stuck = new Set(failed.filter(({ options }) => !options[0]?.manual).map(({ review }) => review));
  // Hardening may stop a node agent or an optional pod, which would stay refused all the same.
  const isBestLeft = ({ isAgent, review }: Task): boolean =>
    isAgent === true || (stuck.has(review) && (review.unit.variant || isNodeAgent(review)));
  const agents = new Set(failed.filter(isBestLeft).map(({ review }) => review));
  return ({ task, option }) => (option.isHardening ? agents : stuck).has(task.review);
}

function hardeningThatAdmits(refusals: readonly Refusal[], proven: readonly Proven[]): Proven[] {
  const hardening = proven.filter(({ option }) => option.isHardening);
  const cleared = new Set(hardening.flatMap(({ task }) => task.findings));
  const admitted = new Set(
    refusals.filter(({ errors }) => errors.every((one) => cleared.has(one))).map(({ review }) => review),
  );
  return hardening.filter(({ task }) => admitted.has(task.review));
}

/** The edits that `fix` makes, verified without the others: with `all`, each that is not futile; else hardening that admits. */
export async function editsToApply(
  sandbox: Sandbox,
  refusals: readonly Refusal[],
  proof: Proof,
  { all, onError }: Pick<PlanOptions, 'onError'> & { all: boolean },
): Promise<readonly Proven[]> {
  const { proven, failed } = proof;
  const futile = isFutile(proof);
  const wanted = all ? proven.filter((one) => !futile(one)) : hardeningThatAdmits(refusals, proven);
  // What every cluster gets goes first, as it may leave nothing to do for OpenShift alone.
  const common = wanted.filter(({ option }) => !option.isForOpenShift);
  const kept = common.length > 0 ? common : wanted;
  if (kept.length === proven.length) return proven;
  const tasks = kept.map(({ task, option }) => ({ ...task, options: [option], fallback: undefined }));
  const again = await prove(sandbox, tasks, { onError });
  return editsToApply(sandbox, refusals, { ...again, failed: [...failed, ...again.failed] }, { all, onError });
}
