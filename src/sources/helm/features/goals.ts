// Decides what to try next after a trial, and which of those tries cannot disturb one another.

import { isDeepStrictEqual } from 'node:util';
import { remember } from '../../../base/collections.ts';
import { at, startsWith } from '../../../base/json.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import type { TemplateFile } from '../trace/library.ts';
import { type Assignment, combined, contradicts, idOfValues, switchesIn } from './assignments.ts';
import type { Side } from './branches.ts';
import { ConditionSolver, keysAround, type Way } from './conditions.ts';
import type { Decision } from './explorer.ts';
import type { TemplateRun, Trial, Trials } from './trial.ts';

/** A side of a branch to reach, or a boolean to flip. */
export interface Goal {
  assignments: Assignment[];
  /** The keys that decide whether its place is run. */
  needs: ReadonlySet<Key>;
  /** The faults that are there before its last step. */
  inherited: ReadonlySet<string>;
  target?: { file: TemplateFile; side: Side };
  /** It may harden a pod, and so hide what another switch breaks. */
  goesAlone?: boolean;
}

const MOST_SWITCHES = 8;
/** A range over a long list decides once for each item, and a few of them stand for all. */
const MOST_TRIES_OF_A_SIDE = 6;

export class Goals {
  private readonly reached = new Map<Side, Set<TemplateFile>>();
  private readonly tries = new Map<TemplateFile, Map<Side, Set<string>>>();
  private readonly flipped = new Set<Key>();
  private readonly seen = new WeakSet<TemplateRun>();

  constructor(private readonly trials: Trials) {}

  isReached(side: Side, file?: TemplateFile): boolean {
    return file ? this.reached.get(side)?.has(file) === true : this.reached.has(side);
  }

  wasTried(side: Side): boolean {
    return [...this.tries.values()].some((sides) => sides.get(side)?.size);
  }

  isOpen({ target }: Goal): boolean {
    return !target || !this.isReached(target.side, target.file);
  }

  /** Marks what a trial has reached. A template whose output cannot be read has shown nothing. */
  record({ runs }: Trial): void {
    for (const { file, explorer, documents } of runs) {
      for (const { branch, entered } of documents ? explorer.decisions : [])
        remember(this.reached, entered ? branch.body : branch.otherwise, () => new Set()).add(file);
    }
  }

  /** What lies one step beyond a trial of these goals. */
  beyond(trial: Trial, members: readonly Goal[], inherited: ReadonlySet<string>): Goal[] {
    const solver = new ConditionSolver(trial.values);
    const step = (way: Way, around: Key[], more?: Partial<Goal>): Goal[] => {
      const needs = new Set(around);
      const isNeeded = ({ path }: Assignment): boolean =>
        around.some((key) => this.trials.rootKey.below(path).holds(key));
      const leading = members.filter(({ assignments }) => assignments.some(isNeeded));
      const before = (leading.length > 0 || members.length > 1 ? leading : members).flatMap(
        ({ assignments }) => assignments,
      );
      const assignments = combined(before, way);
      const isSound = !way.some((one) => before.some((other) => contradicts(one, other)));
      return isSound && way.length > 0 && switchesIn(assignments).length <= MOST_SWITCHES
        ? [{ assignments, needs, inherited, ...more }]
        : [];
    };
    return trial.runs.flatMap((run) => {
      if (this.seen.has(run)) return [];
      this.seen.add(run);
      const turns = run.explorer.decisions.flatMap((decision) =>
        this.turns(run.file, decision, solver).flatMap(([way, more]) => step(way, keysAround(decision), more)),
      );
      const flips = [...run.explorer.readWithin].flatMap(([key, places]) => {
        const way = this.flip(run.file, key, trial);
        return way ? step(way, [...places].flatMap(keysAround)) : [];
      });
      return [...turns, ...flips];
    });
  }

  /** Another maintainer's chart is searched only through the keys that this one's values.yaml offers. */
  private isOffered(file: TemplateFile, { path }: Pick<Assignment, 'path'>): boolean {
    return file.scope.chart.fileSource.isLocal || at(this.trials.top.chart.defaults.value, ...path) !== undefined;
  }

  private turns(file: TemplateFile, decision: Decision, solver: ConditionSolver): [Way, Partial<Goal>][] {
    const { branches } = this.trials;
    const { body, otherwise } = decision.branch;
    const [taken, side] = decision.entered ? [body, otherwise] : [otherwise, body];
    if (this.isReached(side, file)) return [];
    const onlyHardens = (one: Side): boolean =>
      branches.holdingsOf(one).securityField && !branches.holdingsOf(one).container;
    const matters = branches.matters(side);
    if (!matters && !onlyHardens(taken)) return [];
    const tries = remember(
      remember(this.tries, file, () => new Map<Side, Set<string>>()),
      side,
      () => new Set(),
    );
    // Nobody empties a value in order to go without it, but a flag or a mode is there to be turned.
    const isMeant = ({ value, role }: Assignment): boolean =>
      matters || typeof value === 'boolean' || (role === 'exact' && !!value && !Array.isArray(value)) || role === 'any';
    return solver.waysToTurn(decision).flatMap((way): [Way, Partial<Goal>][] => {
      const id = idOfValues(way);
      if (tries.has(id) || tries.size >= MOST_TRIES_OF_A_SIDE) return [];
      if (!way.every((one) => isMeant(one) && this.isOffered(file, one))) return [];
      tries.add(id);
      return [[way, { target: { file, side }, goesAlone: onlyHardens(side) }]];
    });
  }

  /** A boolean may change a pod with no branch of its own, as in `privileged: {{ or .a .b }}`. */
  private flip(file: TemplateFile, key: Key, { values, assignments }: Trial): Way | undefined {
    if (this.flipped.has(key)) return undefined;
    const { path } = key;
    const value = at(values, ...path);
    if (
      typeof value !== 'boolean' ||
      !this.isOffered(file, key) ||
      assignments.some((one) => startsWith(path, one.path))
    )
      return undefined;
    this.flipped.add(key);
    return [{ path, value: !value, role: 'exact' }];
  }

  /** As few groups as first fit gives, none holding a goal that sets what another needs. */
  grouped(goals: readonly Goal[]): Goal[][] {
    const disturbs = (a: Goal, b: Goal): boolean =>
      a.assignments.some(
        (one) =>
          b.assignments.some((other) => contradicts(one, other)) ||
          (b.needs.has(this.trials.rootKey.below(one.path)) &&
            !b.assignments.some(({ path }) => isDeepStrictEqual(path, one.path))),
      );
    const fits = (a: Goal, b: Goal): boolean => !a.goesAlone && !b.goesAlone && !disturbs(a, b) && !disturbs(b, a);
    const groups: Goal[][] = [];
    for (const goal of goals) {
      const group = groups.find((members) => members.every((member) => fits(goal, member)));
      if (group) group.push(goal);
      else groups.push([goal]);
    }
    return groups;
  }
}
