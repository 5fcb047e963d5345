// Orders each task's options with all the others in view: the preferred way first, then the edit that most pods share.

import { remember } from '../base/collections.ts';
import { WAYS, wayOf } from '../base/origin.ts';
import { editKey, literalsIn, type Option, type Task } from './task.ts';
import type { Sandbox } from './trial.ts';

/** Each may cost a render. */
const MAX_OPTIONS = 4;

/** No edit overrules a setting that the user can change by hand, unless that edit is as good a way. */
function withoutOverruling(options: readonly Option[]): readonly Option[] {
  const [first] = options;
  const edits = options.filter(({ manual }) => !manual);
  return first?.manual && !edits.some((one) => wayOf(one) === wayOf(first)) ? [first] : edits;
}

export function chooser(tasks: readonly Task[], sandbox: Sandbox): (task: Task) => Task {
  const sharers = new Map<string, Set<Task>>();
  for (const task of tasks) {
    for (const key of task.options.flatMap(({ edits }) => edits.map(editKey)))
      remember(sharers, key, () => new Set()).add(task);
  }
  /** Its part of the work, where each edit is divided among the pods that could use it. */
  const shareOf = ({ edits, effects }: Option): number =>
    (effects.length * edits.reduce((sum, edit) => sum + 1 / (sharers.get(editKey(edit))?.size ?? 1), 0)) /
    Math.max(1, edits.length);
  const bystanders = new Map<string, boolean>();
  /** It would take something from a unit that is admitted as it is. */
  const disturbs = ({ isHardening, edits }: Option): boolean =>
    !isHardening &&
    edits.some(({ file }) => remember(bystanders, file, () => sandbox.readersOf(file).some(sandbox.isAdmitted)));
  const reachesOtherClusters = ({ isForOpenShift, edits }: Option): boolean =>
    isForOpenShift === true &&
    edits.some((edit) => 'steps' in edit && !edit.header && sandbox.isReadOffOpenShift(edit.file));
  return (task) => {
    const ranked = withoutOverruling(task.options.filter((option) => !reachesOtherClusters(option))).map((option) => ({
      option,
      rank: WAYS.indexOf(wayOf(option)) + (disturbs(option) ? WAYS.length : 0),
      // Rounded, so that equal shares keep the order that they were given in.
      share: Math.round(1e6 * shareOf(option)),
    }));
    // A test pod's options come with a user first, and that order counts for more than sharing a value.
    if (!task.review.workload.manifest.isTest)
      ranked.sort((a, b) => a.rank - b.rank || literalsIn(a.option) - literalsIn(b.option) || a.share - b.share);
    return { ...task, options: ranked.slice(0, MAX_OPTIONS).map(({ option }) => option) };
  };
}
