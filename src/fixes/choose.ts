// Orders each task's options with all the others in view: the preferred way first, then the edit that most pods share.

import { remember, unique } from '../base/collections.ts';
import { WAYS, wayOf } from '../base/origin.ts';
import { editKey, type Option, type Task } from './task.ts';
import type { Sandbox } from './trial.ts';

/** Each may cost a render. */
const MOST_OPTIONS = 4;

/** No edit overrules a setting that the user can change by hand, unless that edit is as good a way. */
function withoutOverruling(options: readonly Option[]): readonly Option[] {
  const [first] = options;
  const edits = options.filter(({ manual }) => !manual);
  return first?.manual && !edits.some((one) => wayOf(one) === wayOf(first)) ? [first] : edits;
}

export function chooser(tasks: readonly Task[], sandbox: Sandbox): (task: Task) => Task {
  const sharers = new Map<string, Set<string>>();
  for (const { review, options } of tasks) {
    for (const key of options.flatMap(({ edits }) => edits.map(editKey)))
      remember(sharers, key, () => new Set()).add(review.unit.root);
  }
  const bystanders = new Map<string, boolean>();
  /** It would take something from a unit that is admitted as it is. */
  const disturbs = ({ isHardening, edits }: Option): boolean =>
    !isHardening &&
    unique(edits.map(({ file }) => file)).some((file) =>
      remember(bystanders, file, () => sandbox.readersOf(file).some(sandbox.isAdmitted)),
    );
  return (task) => {
    const ranked = withoutOverruling(task.options).map((option) => ({
      option,
      rank: WAYS.indexOf(wayOf(option)) + (disturbs(option) ? WAYS.length : 0),
      shared: Math.max(0, ...option.edits.map((edit) => sharers.get(editKey(edit))?.size ?? 0)),
    }));
    // Sharing tells files apart. Between two edits of one file, the order given is the better guide.
    const fileOf = ({ edits }: Option): string | undefined => edits[0]?.file;
    const sharedIn = (option: Option): number =>
      Math.max(...ranked.filter((one) => fileOf(one.option) === fileOf(option)).map(({ shared }) => shared));
    const sorted = ranked.toSorted((a, b) => a.rank - b.rank || sharedIn(b.option) - sharedIn(a.option));
    return { ...task, options: sorted.slice(0, MOST_OPTIONS).map(({ option }) => option) };
  };
}
