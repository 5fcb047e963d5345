// Searches a chart for the switches that get a pod refused. It runs no helm: what it finds is a prediction.

import { bisect, halves, leastThat } from '../../../base/bisect.ts';
import { flatMapAsync, groupBy, lazy, remember } from '../../../base/collections.ts';
import { startsWith } from '../../../base/json.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import type { Scope } from '../trace/scopes.ts';
import { type Assignment, combined, idOfValues, switchesIn } from './assignments.ts';
import type { Decision } from './explorer.ts';
import {
  type Fault,
  idOfFault,
  isAskedFor,
  isOfPlaceholder,
  isOfWrongType,
  type Judge,
  KnownFaults,
  keysBehind,
  type PrintedFault,
  sourceOfFault,
} from './faults.ts';
import { completed, withRequired } from './fillers.ts';
import { type Goal, Goals } from './goals.ts';
import { switchingOn } from './open.ts';
import type { TemplateRun, Trial, Trials } from './trial.ts';

/** The least values that bring some faults. */
export interface Feature {
  assignments: readonly Assignment[];
  faults: Set<string>;
  /** A switch is the refused field itself, so whoever sets it expects the refusal. */
  isAskedFor: boolean;
}

interface Found {
  trial: Trial;
  faults: Set<string>;
}

export class FeatureSearch {
  readonly goals: Goals;
  private readonly found = new Map<string, Found>();
  private readonly faultsOfRuns = new WeakMap<TemplateRun, Promise<PrintedFault[]>>();
  private readonly known: () => Promise<KnownFaults>;

  /** @param reported the faults that helm has shown for the chart's defaults and variants. */
  constructor(
    readonly trials: Trials,
    private readonly judge: Judge,
    reported: readonly Fault[],
  ) {
    this.goals = new Goals(trials);
    this.known = lazy(async () => new KnownFaults(await this.faultsOf(trials.defaults), reported));
  }

  async run(): Promise<Feature[]> {
    const { goals, trials } = this;
    goals.record(trials.defaults);
    const dependencies = this.dependencyGoals();
    goals.addingContainers.push(...dependencies);
    let pending = [...goals.beyond(trials.defaults), ...dependencies];
    while (pending.length > 0) {
      // Of several ways to one side, the later wait to see whether the first gets there.
      const ways = [...groupBy(pending, (goal) => goal.target?.side ?? goal).values()];
      const first = ways.map(([goal]) => goal);
      const later = ways.flatMap((same) => same.slice(1));
      const next = await this.attemptEach(goals.grouped(first));
      pending = [...later, ...next].filter((goal) => goals.isOpen(goal));
    }
    return Promise.all(
      [...this.found.values()].map(async (found) => ({
        assignments: withRequired(found.trial),
        faults: found.faults,
        isAskedFor: await this.isAskedFor(found),
      })),
    );
  }

  /** After `run`: the least values for each workload and container that the defaults lack. */
  additions(): Promise<Assignment[][]> {
    return flatMapAsync(this.goals.addingContainers, async ({ assignments, target, isExpected }) => {
      const isTaken = ({ branch, entered }: Decision): boolean =>
        (entered ? branch.body : branch.otherwise) === target?.side;
      const reaches = (switches: readonly Assignment[]): boolean =>
        this.trialOf(switches).runs.some(({ explorer }) => explorer.decisions.some(isTaken));
      return isExpected ? [] : [withRequired(this.trialOf(await leastThat(reaches, assignments)))];
    });
  }

  /** The faults that these values bring, beyond those of the defaults. */
  async newFaults(trial: Trial): Promise<PrintedFault[]> {
    return (await this.known()).newAmong(await this.faultsOf(trial)).filter((fault) => !isOfPlaceholder(fault, trial));
  }

  /** For a fault of helm's render: it is new, and the engine did not predict it for these values. */
  async isUnforeseen(fault: Fault, assignments: readonly Assignment[]): Promise<boolean> {
    const predicted = (await this.faultsOf(this.trials.with(assignments))).map(idOfFault);
    return (
      (await this.known()).newAmong([fault]).length > 0 &&
      !isOfWrongType(fault, assignments) &&
      !predicted.includes(idOfFault(fault))
    );
  }

  private faultsOf({ runs }: Trial): Promise<PrintedFault[]> {
    return flatMapAsync(runs, (run) =>
      remember(this.faultsOfRuns, run, () =>
        flatMapAsync(run.documents ?? [], async (document) =>
          (await this.judge(document.value)).map((fault) => ({ ...fault, document })),
        ),
      ),
    );
  }

  private dependencyGoals(): Goal[] {
    const on = new Set(this.trials.defaults.runs.map(({ file }) => file.scope.folder));
    const makesPods = ({ folder }: Scope): boolean =>
      this.trials.podTemplates.some(({ name }) => name.startsWith(`${folder}/`));
    const switchesOf = (scope: Scope, parent: Scope): Assignment[][] => {
      const own =
        scope.dependency && !on.has(scope.folder) && makesPods(scope)
          ? switchingOn(scope.dependency, parent.prefix)
          : [];
      const inner = scope.children.flatMap((child) => switchesOf(child, scope));
      return [own, ...(scope.chart.fileSource.isLocal ? inner.map((way) => [...own, ...way]) : [])];
    };
    const { top } = this.trials;
    return switchesOf(top, top).flatMap((assignments) =>
      assignments.length > 0 ? { assignments, needs: new Set<Key>(), goesAlone: true } : [],
    );
  }

  /** Tries each group's goals together, and gives the goals beyond them. One group may reach the goals of the next. */
  private async attemptEach(groups: readonly Goal[][]): Promise<Goal[]> {
    const { goals, trials } = this;
    const beyond: Goal[] = [];
    await bisect(groups, async (group) => {
      const members = group.filter((goal) => goals.isOpen(goal));
      if (members.length === 0 || trials.isExhausted) return [];
      const trial = completed(trials, combined(...members.map(({ assignments }) => assignments)));
      if (members.length > 1 && trial.runs.some(({ documents }) => !documents)) return halves(members);
      goals.record(trial);
      if (!members[0]?.isExpected) await this.attribute(trial);
      beyond.push(...goals.beyond(trial));
      // Another member may have stood in the way.
      const missed = members.length > 1 ? members.filter((goal) => goal.target && goals.isOpen(goal)) : [];
      return missed.length === members.length ? halves(missed) : [missed];
    });
    return beyond;
  }

  private trialOf(switches: readonly Assignment[]): Trial {
    return completed(this.trials, switches);
  }

  /** Finds the switches behind each new fault of a trial. */
  private async attribute(trial: Trial): Promise<void> {
    const switches = switchesIn(trial.assignments);
    const given = new Set(switches.map((one) => idOfValues([one])));
    const isAmongThem = ({ trial: { assignments } }: Found): boolean =>
      switchesIn(assignments).every((one) => given.has(idOfValues([one])));
    const causes = new Set<Found>();
    for (const fault of await this.newFaults(trial)) {
      const id = idOfFault(fault);
      let found = [...this.found.values()].find((one) => one.faults.has(id) && isAmongThem(one));
      if (!found) {
        const least = await this.leastFor(fault, trial);
        const same = await this.sameAs(fault, least);
        if (same.length === 0) continue;
        found = remember(this.found, idOfValues(switchesIn(least.assignments)), () => ({
          trial: least,
          faults: new Set(),
        }));
        for (const one of same) found.faults.add(idOfFault(one));
      }
      causes.add(found);
    }
    // A switch that is asked for may hide another with the same fault, so the rest are tried without it.
    const hiding = await flatMapAsync(causes, async (one) =>
      (await this.isAskedFor(one)) ? switchesIn(one.trial.assignments).slice(-1) : [],
    );
    const rest = switches.filter(({ path }) => !hiding.some((one) => startsWith(path, one.path)));
    if (rest.length > 0 && rest.length < switches.length) await this.attribute(this.trialOf(rest));
  }

  private async isAskedFor({ trial, faults }: Found): Promise<boolean> {
    return isAskedFor(
      (await this.newFaults(trial)).filter((fault) => faults.has(idOfFault(fault))),
      trial,
    );
  }

  private async sameAs(fault: PrintedFault, trial: Trial): Promise<PrintedFault[]> {
    const source = sourceOfFault(fault);
    return (await this.newFaults(trial)).filter((other) => sourceOfFault(other) === source);
  }

  /** Starts from the switches around the fault's own text, and drops each that it does not need. */
  private async leastFor(fault: PrintedFault, trial: Trial): Promise<Trial> {
    const source = sourceOfFault(fault);
    const present = new Set((await this.faultsOf(trial)).map(({ workload }) => workload));
    // A fault that is known under a name which these switches replace is no news.
    const isRenamed = (other: PrintedFault): boolean => !present.has(other.workload) && sourceOfFault(other) === source;
    const shows = async (switches: readonly Assignment[]): Promise<boolean> => {
      const fewer = this.trialOf(switches);
      return (await this.sameAs(fault, fewer)).length > 0 || (await this.faultsOf(fewer)).some(isRenamed);
    };
    const around = keysBehind(fault);
    const suspects = switchesIn(trial.assignments).filter(({ path }) =>
      around.some((key) => startsWith(key.path, path)),
    );
    const least = await leastThat(
      shows,
      suspects.length > 0 && (await shows(suspects)) ? suspects : switchesIn(trial.assignments),
    );
    return (await shows(least)) ? this.trialOf(least) : trial;
  }
}
