// Searches a chart for the switches that get a pod refused. It runs no helm: what it finds is a prediction.

import { groupBy, remember } from '../../../base/collections.ts';
import { startsWith } from '../../../base/json.ts';
import { stepsTaken } from '../../../gotemplate/budget.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import type { Scope } from '../trace/scopes.ts';
import { type Assignment, combined, idOfValues, switchesIn } from './assignments.ts';
import type { Side } from './branches.ts';
import {
  type Fault,
  idOfFault,
  isAskedFor,
  isOfPlaceholder,
  type Judge,
  KnownFaults,
  type PrintedFault,
} from './faults.ts';
import { completed } from './fillers.ts';
import { type Goal, Goals } from './goals.ts';
import { switchingOn } from './open.ts';
import type { TemplateRun, Trial, Trials } from './trial.ts';

/** The least values that bring some faults. */
export interface Feature {
  assignments: readonly Assignment[];
  faults: Set<string>;
  /** A switch is the refused field itself, which surprises no one. */
  isAskedFor: boolean;
}

/** Bounds the cost of a chart whose branches never settle. What it leaves is reported as not reached. */
const MOST_STEPS = 40_000_000;
const NONE: ReadonlySet<string> = new Set();

export function halves<T>(items: readonly T[]): T[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

export class FeatureSearch {
  readonly goals: Goals;
  /** The values that first reached each side. */
  readonly reachedBy = new Map<Side, readonly Assignment[]>();
  private readonly found = new Map<string, Feature>();
  private readonly faultsOfRuns = new WeakMap<TemplateRun, PrintedFault[]>();
  private readonly known: KnownFaults;

  /** @param reported the faults that helm has shown for the chart's defaults and variants. */
  constructor(
    readonly trials: Trials,
    private readonly judge: Judge,
    reported: readonly Fault[],
  ) {
    this.goals = new Goals(trials);
    this.known = new KnownFaults(this.faultsOf(trials.defaults), reported);
  }

  run(): Feature[] {
    const { goals, trials } = this;
    const limit = stepsTaken() + MOST_STEPS;
    goals.record(trials.defaults);
    let pending = [...goals.beyond(trials.defaults, [], NONE), ...this.dependencyGoals()];
    while (pending.length > 0) {
      // Of several ways to one side, the later wait to see whether the first gets there.
      const ways = [...groupBy(pending, (goal) => goal.target?.side ?? goal).values()];
      const first = ways.map(([goal]) => goal);
      const later = ways.flatMap((same) => same.slice(1));
      const next = goals.grouped(first).flatMap((group) => (stepsTaken() < limit ? this.attempt(group) : []));
      pending = [...later, ...next].filter((goal) => goals.isOpen(goal));
    }
    return [...this.found.values()];
  }

  /** The faults that these values bring, beyond those of the defaults. */
  newFaults(trial: Trial): PrintedFault[] {
    return this.known.newAmong(this.faultsOf(trial)).filter((fault) => !isOfPlaceholder(fault, trial));
  }

  /** For a fault of helm's render: it is new, and the engine did not predict it for these values. */
  isUnforeseen(fault: Fault, assignments: readonly Assignment[]): boolean {
    const predicted = this.faultsOf(this.trials.with(assignments)).map(idOfFault);
    return (
      this.known.newAmong([fault]).length > 0 &&
      !isOfPlaceholder(fault, { assignments }) &&
      !predicted.includes(idOfFault(fault))
    );
  }

  private faultsOf({ runs }: Trial): PrintedFault[] {
    return runs.flatMap((run) =>
      remember(this.faultsOfRuns, run, () =>
        (run.documents ?? []).flatMap((document) =>
          this.judge(document.value).map((fault) => ({ ...fault, document })),
        ),
      ),
    );
  }

  private dependencyGoals(): Goal[] {
    const on = new Set(this.trials.defaults.runs.map(({ file }) => file.scope));
    const switchesOf = (scope: Scope, parent: Scope): Assignment[][] => {
      const own = scope.dependency && !on.has(scope) ? switchingOn(scope.dependency, parent.prefix) : [];
      const inner = scope.children.flatMap((child) => switchesOf(child, scope));
      return [own, ...(scope.chart.fileSource.isLocal ? inner.map((way) => [...own, ...way]) : [])];
    };
    const { top } = this.trials;
    return switchesOf(top, top).flatMap((assignments) =>
      assignments.length > 0 ? { assignments, needs: new Set<Key>(), inherited: NONE, goesAlone: true } : [],
    );
  }

  /** Tries goals together, and halves the group only if something in it goes wrong. Gives the goals beyond them. */
  private attempt(group: readonly Goal[]): Goal[] {
    const { goals } = this;
    const members = group.filter((goal) => goals.isOpen(goal));
    if (members.length === 0) return [];
    const trial = completed(this.trials, combined(...members.map(({ assignments }) => assignments)));
    const inherited = new Set(members.flatMap((goal) => [...goal.inherited]));
    const fresh = this.newFaults(trial).filter((fault) => !inherited.has(idOfFault(fault)));
    if (members.length > 1 && (fresh.length > 0 || trial.runs.some(({ documents }) => !documents)))
      return halves(members).flatMap((half) => this.attempt(half));
    goals.record(trial);
    for (const { target, assignments } of members)
      if (target && goals.isReached(target.side)) remember(this.reachedBy, target.side, () => assignments);
    for (const fault of fresh) this.attribute(fault, trial);
    return goals.beyond(trial, members, new Set([...inherited, ...fresh.map(idOfFault)]));
  }

  /** Drops each switch that the fault does not need. */
  private attribute(fault: PrintedFault, trial: Trial): void {
    const id = idOfFault(fault);
    let least = trial;
    for (const one of switchesIn(trial.assignments)) {
      const without = completed(
        this.trials,
        switchesIn(least.assignments).filter(({ path }) => !startsWith(path, one.path)),
      );
      if (this.newFaults(without).some((other) => idOfFault(other) === id)) least = without;
    }
    const { assignments } = least;
    const feature = remember(this.found, idOfValues(switchesIn(assignments)), () => ({
      assignments,
      faults: new Set<string>(),
      isAskedFor: false,
    }));
    feature.faults.add(id);
    // What follows from such a switch is asked for too, as host ports follow from hostNetwork.
    feature.isAskedFor ||= this.newFaults(least).some((other) => idOfFault(other) === id && isAskedFor(other, least));
  }
}
