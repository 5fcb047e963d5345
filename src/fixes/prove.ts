// Decides which option of each task works. All are tried in one batch, which is split only where it fails.

import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { bisect, halves } from '../base/bisect.ts';
import { groupBy, unique, uniqueBy } from '../base/collections.ts';
import type { PodReview } from '../findings/review.ts';
import { planChanges, unplannedFiles } from './apply.ts';
import { connected } from './connected.ts';
import { rootKeysOf } from './special-variants.ts';
import { editKey, type Option, type Task } from './task.ts';
import { type Harm, type Intent, type Outcome, outcomeOf, type Sandbox } from './trial.ts';

/** A task with the option that is being tried. */
export interface Attempt {
  task: Task;
  option: Option;
}

export interface Proven extends Attempt {
  outcome: Outcome;
}

export interface Proof {
  /** They work together: each clears its task's findings, and no pod is harmed. */
  proven: Proven[];
  failed: Task[];
}

const MAX_TRIALS = 24;
const ID_FIELD = /runAs(?:User|Group)|fsGroup/;

export function editsOf(attempts: readonly Attempt[]): Option['edits'] {
  return uniqueBy(
    attempts.flatMap(({ option }) => option.edits),
    editKey,
  );
}

function filesOf({ edits }: Option): string[] {
  return unique(edits.flatMap((edit) => ('steps' in edit && edit.registers ? [edit.file, edit.registers] : edit.file)));
}

/** Tasks whose files reach the same units, and which are therefore tried together. */
class Batch {
  private readonly failed: Task[] = [];

  constructor(
    private readonly sandbox: Sandbox,
    private readonly choose: (task: Task) => Task,
    private readonly onTrial?: () => void,
  ) {}

  /** A task's next try: its best option that is left, else the smaller tasks that it falls back on. */
  private attemptsAt(task: Task): Attempt[] {
    const [option] = task.options;
    if (option && !option.manual) return [{ task, option }];
    const parts = option ? undefined : task.fallback?.();
    if (!parts) this.failed.push(task);
    return parts?.flatMap((part) => this.attemptsAt(this.choose(part))) ?? [];
  }

  private rootsOf(attempts: readonly Attempt[]): string[] {
    return unique(
      unique(attempts.flatMap(({ option }) => filesOf(option))).flatMap((file) => this.sandbox.readersOf(file)),
    );
  }

  /** An edit of ids may reach every pod that shares the value. Any other may change them only in its own workload. */
  private intentOf(attempts: readonly Attempt[]): Intent {
    const bold = attempts.filter(({ option }) => !option.isHardening);
    // The user that goes with one container's image is for that container alone.
    const wide = bold.filter(
      ({ task }) => task.touches.length === 0 || task.findings.some(({ rule }) => ID_FIELD.test(rule)),
    );
    const names = new Set(wide.map(({ task }) => task.review.workload.manifest.name));
    const isOnIds = ({ task, option }: Attempt): boolean =>
      ID_FIELD.test([...task.findings.map(({ rule }) => rule), ...option.effects.map(({ name }) => name)].join());
    const roots = new Set(this.rootsOf(wide.filter(isOnIds)));
    const boldRoots = new Set(this.rootsOf(bold));
    const isForOpenShift = bold.length > 0 && bold.every(({ option }) => option.isForOpenShift);
    return {
      onlyHardens: ({ unit, request }) => !boldRoots.has(unit.root) && (bold.length === 0 || !request.model),
      staysRefused: ({ unit, verdict }) =>
        rootKeysOf(unit, this.sandbox.tree).length > 0 || (isForOpenShift && unit.variant && !verdict.admitted),
      touches: new Set(attempts.flatMap(({ task }) => task.touches)),
      changesIds: ({ unit, workload }) =>
        workload.manifest.isTest === true || roots.has(unit.root) || names.has(workload.manifest.name),
    };
  }

  /** For each harm, the attempts that may have done it: those meant for that workload, else all that its unit reads. */
  private suspects(harms: readonly Harm[], batch: readonly Attempt[]): Attempt[][] {
    const reached = batch.flatMap((attempt) => this.rootsOf([attempt]).map((root) => ({ root, attempt })));
    const byRoot = groupBy(reached, ({ root }) => root);
    const nameOf = (review?: PodReview): string | undefined => review?.workload.manifest.name;
    return uniqueBy(harms, ({ root, review }) => `${root}\0${nameOf(review)}`).map(({ root, review }) => {
      const all = byRoot.get(root)?.map(({ attempt }) => attempt) ?? [...batch];
      const own = all.filter(({ task }) => nameOf(task.review) === nameOf(review));
      return own.length > 0 ? own : all;
    });
  }

  /** Either the outcome, or lists of attempts of which each holds a culprit. */
  private async trial(accepted: readonly Attempt[], batch: readonly Attempt[]): Promise<Outcome | Attempt[][]> {
    const { sandbox } = this;
    const all = [...accepted, ...batch];
    const changes = planChanges(sandbox.tree, editsOf(all));
    if (!changes) {
      const files = unplannedFiles(sandbox.tree, editsOf(all));
      const editing = files.map((file) => batch.filter(({ option }) => filesOf(option).includes(file)));
      return editing.length > 0 ? editing : [[...batch]];
    }
    const outcome = outcomeOf(await sandbox.rescan(changes), sandbox.users, this.intentOf(all));
    const isIdle = ({ task }: Attempt): boolean => !task.findings.every(outcome.isCleared);
    const undone = accepted.filter(isIdle).map(({ task: { review } }) => ({ root: review.unit.root, review }));
    if (outcome.harms.length + undone.length > 0) return this.suspects([...outcome.harms, ...undone], batch);
    const idle = batch.filter(isIdle);
    return idle.length > 0 ? idle.map((attempt) => [attempt]) : outcome;
  }

  /** What to try next: all but the later half of each list of suspects, and then that half. A lone suspect gives up its option. */
  private split(batch: readonly Attempt[], suspects: readonly Attempt[][]): Attempt[][] {
    const rejected = new Set<Attempt>();
    const deferred = new Set<Attempt>();
    for (const list of suspects) {
      const alike = groupBy(list.length > 0 ? list : batch, ({ option }) => JSON.stringify(option.edits));
      const [earlier, later] = halves([...alike.values()]);
      for (const attempt of (later.length > 0 ? later : earlier).flat())
        (later.length > 0 ? deferred : rejected).add(attempt);
    }
    const retried = [...rejected].flatMap(({ task }) => this.attemptsAt({ ...task, options: task.options.slice(1) }));
    const kept = batch.filter((attempt) => !rejected.has(attempt) && !deferred.has(attempt));
    return [[...kept, ...retried], [...deferred].filter((attempt) => !rejected.has(attempt))];
  }

  async prove(tasks: readonly Task[]): Promise<Proof> {
    let proven: Proven[] = [];
    let trials = 0;
    await bisect([tasks.flatMap((task) => this.attemptsAt(task))], async (batch) => {
      if (++trials > MAX_TRIALS) {
        this.failed.push(...batch.map(({ task }) => task));
        return [];
      }
      this.onTrial?.();
      const result = await this.trial(proven, batch);
      if (Array.isArray(result)) return this.split(batch, result);
      proven = [...proven, ...batch].map((attempt) => ({ ...attempt, outcome: result }));
      return [];
    });
    return { proven, failed: this.failed };
  }
}

export interface ProveOptions {
  choose?(task: Task): Task;
  /** For edits of policies, each trial of which judges every pod again. */
  isOneBatch?: boolean;
  /** Called with no tasks before each trial, as a sign of life. */
  onDone?(tasks: readonly Task[]): void;
  /** The other batches go on without the one that podgate failed on. */
  onError(review: PodReview, error: unknown): void;
}

export async function prove(sandbox: Sandbox, tasks: readonly Task[], options: ProveOptions): Promise<Proof> {
  const { choose = (task) => task, isOneBatch, onDone, onError } = options;
  const seen = new Set<string>();
  // A file stands for its readers once, so that a base with many overlays costs no more than they do.
  const linksOf = (file: string): string[] => [
    `/${file}`,
    ...(seen.has(file) ? [] : seen.add(file) && sandbox.readersOf(file)),
  ];
  const batches = isOneBatch
    ? [tasks]
    : connected(tasks, (task) => [task.review.unit.root, ...task.options.flatMap(filesOf).flatMap(linksOf)]);
  const proofs = await pLimit(2 * availableParallelism()).map(batches, async (batch): Promise<Proof> => {
    try {
      return await new Batch(sandbox, choose, () => onDone?.([])).prove(batch);
    } catch (error) {
      for (const { review } of batch.slice(0, 1)) onError(review, error);
      return { proven: [], failed: [] };
    } finally {
      onDone?.(batch);
    }
  });
  return { proven: proofs.flatMap(({ proven }) => proven), failed: proofs.flatMap(({ failed }) => failed) };
}
