// What the planner works on: some findings of one pod, and the plans that may clear them together.

import { type Change, type Edit, type Effect, type Plan, wayOf } from '../base/origin.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import { effectOfEdit, effectsOf } from '../kube/effects.ts';
import type { Fix } from './fix.ts';

export interface Option extends Plan {
  effects: Effect[];
  /** It only adds what restricted asks of every pod. */
  isHardening: boolean;
  /** Its title names the file, since it speaks of a chart's values or templates and not of the pod. */
  namesFile: boolean;
}

export interface Task {
  review: PodReview;
  findings: readonly PendingFinding[];
  /** Unverified, best first. */
  options: readonly Option[];
  /** The containers with needs that it changes on purpose. */
  touches: readonly string[];
  /** Smaller tasks, for when no option works. */
  fallback?(): Task[];
  /** What to say if nothing works. */
  advice?(): Fix | undefined;
  /** That advice names no step, so a grant says more. */
  isVague?: boolean;
  /** The pod is there to work on its node, and so will never meet a stricter level. */
  isAgent?: boolean;
}

export function editKey(edit: Edit): string {
  return JSON.stringify(edit);
}

/** How many template edits it has. A condition around lines that stay counts for none. */
export function literalsIn({ edits, effects }: Plan): number {
  return effects?.some(({ verb }) => verb === 'guard') ? 0 : edits.filter((edit) => 'insert' in edit).length;
}

function effectsInSource({ request }: PodReview, changes: readonly Change[], plan: Plan): Effect[] {
  const isOfPod =
    request.templatePath !== undefined && changes.every(({ path }) => path[0] === 'spec' || path[0] === 'metadata');
  const fields = plan.edits.filter((edit) => 'steps' in edit);
  return isOfPod || wayOf(plan) === 'patch' || fields.length === 0
    ? effectsOf(request.pod, changes)
    : fields.map(effectOfEdit);
}

/** The plans that the pod's source offers for some changes. */
export function optionsFor(review: PodReview, changes: Change[], isHardening = false): Option[] {
  return (changes.length > 0 ? review.request.origin.rewrite(changes) : []).map((plan) => ({
    ...plan,
    effects: plan.effects ?? effectsInSource(review, changes, plan),
    isHardening: isHardening && !plan.goesFurther,
    namesFile: plan.effects !== undefined,
  }));
}

export function withNote(option: Option, note: string | undefined): Option {
  return { ...option, note: [option.note, note].filter(Boolean).join(' ') || undefined };
}
