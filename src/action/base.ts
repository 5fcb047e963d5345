// Decides which commit an event is compared with.

import { UsageError } from '../base/errors.ts';
import type { Checkout } from './checkout.ts';
import type { Inputs } from './inputs.ts';
import type { PullRequest, Workflow } from './workflow.ts';

/** The last depth is git's own for "all of it". */
const DEPTHS = [32, 512, 2147483647];

/** The commit to compare with, or why there is none. */
export interface Base {
  commit?: string;
  note?: string;
}

/** How the checkout relates to the pull request. */
export interface Position {
  /** The pull request's commit that the checkout holds, alone or merged. */
  head: string;
  /** For a test merge: its first parent. */
  mergedInto?: string;
}

/** Undefined if the checkout is not the pull request's. */
export async function findPosition(
  checkout: Checkout,
  { pullRequest, event, sha }: Workflow,
): Promise<Position | undefined> {
  if (!pullRequest) return undefined;
  if (checkout.commit === pullRequest.head) return { head: pullRequest.head };
  const [mergedInto, head] = await checkout.parents();
  const isTestMerge = head === pullRequest.head || (event === 'pull_request' && checkout.commit === sha);
  if (head && isTestMerge) return { head, mergedInto };
  if (event !== 'pull_request_target') return undefined;
  throw new UsageError(
    `this checkout is not pull request ${pullRequest.number}, so a pass would say nothing about it. ` +
      'On pull_request_target, actions/checkout takes the default branch, and from v7 on it refuses the code of a fork. ' +
      'Run on pull_request, where a fork gets its verdict, annotations and job summary too.',
  );
}

/** Where the branch left its base. The base's tip would blame the branch for what it has not merged yet. */
async function forkPoint(
  checkout: Checkout,
  { base, head }: Pick<PullRequest, 'base' | 'head'>,
): Promise<string | undefined> {
  for (const depth of DEPTHS) {
    const found = await checkout.ask('merge-base', base, head);
    if (found || !(await checkout.fetch([base, head], depth))) return found;
  }
  return checkout.ask('merge-base', base, head);
}

function none(reason: string): Base {
  return { note: `No base to compare with, since ${reason}. Everything was scanned, and every finding counts as new.` };
}

async function eventBase(checkout: Checkout, workflow: Workflow, position: Position | undefined): Promise<Base> {
  const { pullRequest, before, event, foreign, trunk } = workflow;
  const fetched = (commit: string | undefined): Base =>
    commit ? { commit } : none(`it could not be fetched (${checkout.failure || 'no common history'})`);
  if (!checkout.commit) return none('the folder is not a git checkout');
  if (foreign) return none('the checkout is of another repository');
  if (pullRequest) {
    if (!position) return none("the checkout is neither the pull request's head nor its merge");
    return fetched(
      await (position.mergedInto ? checkout.obtain(position.mergedInto) : forkPoint(checkout, pullRequest)),
    );
  }
  if (trunk) {
    // The last push would excuse whatever an earlier push to this branch broke.
    const tip = await checkout.obtain(`origin/${trunk}`);
    return fetched(tip && (await forkPoint(checkout, { base: tip, head: checkout.commit })));
  }
  if (!before) return none(`a ${event} event names none`);
  return /^0+$/.test(before) ? none('this push creates the branch or tag') : fetched(await checkout.obtain(before));
}

export async function findBase(
  checkout: Checkout,
  workflow: Workflow,
  position: Position | undefined,
  { base, audit }: Inputs,
): Promise<Base> {
  if (audit || base === 'none') return {};
  if (!base) return eventBase(checkout, workflow, position);
  const commit = await checkout.obtain(base);
  if (commit) return { commit };
  throw new UsageError(`input "base": "${base}" is not in the checkout and could not be fetched. ${checkout.failure}`);
}
