// Plans the search of a chart's switches. A goal is a set of values that should take a template down a branch that no
// trial has taken yet. Goals that touch different keys are tried in one trial.

import { isDeepStrictEqual } from 'node:util';
import { remember } from '../../../base/collections.ts';
import { at, type Path, startsWith } from '../../../base/json.ts';
import type { Branch, Pipeline, Side } from '../../../gotemplate/syntax.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import { commandsIn } from '../../../gotemplate/walk.ts';
import { OPENSHIFT_API } from '../openshift-values.ts';
import { isPlatformSwitch } from '../platform-switch.ts';
import type { TemplateFile } from '../trace/library.ts';
import { allScopes } from '../trace/scopes.ts';
import { type Assignment, combined, contradicts, idOfValues, switchesIn } from './assignments.ts';
import { type ConditionSolver, keysAround, keysOf, type Way } from './conditions.ts';
import type { Decision } from './explorer.ts';
import { switchingOn } from './open.ts';
import type { TemplateRun, Trial, Trials } from './trial.ts';

/** Values to try: they reach the body or the `else` of a branch, or flip a boolean. */
export interface Goal {
  assignments: Assignment[];
  /** The keys in the conditions around the branch. Another goal that sets one could keep it from being reached. */
  needs: ReadonlySet<Key>;
  target?: { file: TemplateFile; side: Side };
  /** It may harden a pod, and so hide what another switch breaks. */
  goesAlone?: boolean;
  /** It sets a security field by name, so its refusals are not reported. It is tried only for the branches behind it. */
  isExpected?: boolean;
}

const MAX_SWITCHES = 8;
/** A range over a long list decides once for each item, and a few of them stand for all. */
const MAX_TRIES_OF_A_SIDE = 6;

const SECURITY_NAME =
  /securityContext|^(?:host(?:Network|PID|IPC|Port)|privileged|allowPrivilegeEscalation|runAsNonRoot)$/i;

function setsSecurityField({ path }: { path: Path }): boolean {
  return path.some((name) => SECURITY_NAME.test(String(name)));
}

function asksCluster(pipeline: Pipeline): boolean {
  return commandsIn(pipeline)
    .flat()
    .some((operand) => {
      if (operand.type === 'function') return ['lookup', 'semverCompare'].includes(operand.name);
      return operand.type === 'variable' && operand.fields.some((name) => ['Capabilities', 'Release'].includes(name));
    });
}

function isFixed({ branch, condition }: Decision): boolean {
  return keysOf(condition).size === 0 || asksCluster(branch.pipeline);
}

export class Goals {
  private readonly reached = new Map<Side, Set<TemplateFile>>();
  /** The sides that were run when their template's output could not be read. */
  readonly broken = new Map<Side, Set<TemplateFile>>();
  /** Those that were seen to add a workload or a container. */
  readonly addingContainers: Goal[] = [];
  /** The branches that the cluster or the release decides, which no user's values can turn. */
  readonly fixed = new Set<Branch>();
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
  record(trial: Trial): void {
    for (const { file, explorer, documents } of trial.runs) {
      for (const decision of explorer.decisions) {
        const side = decision.entered ? decision.branch.body : decision.branch.otherwise;
        if (isFixed(decision)) this.fixed.add(decision.branch);
        if (documents && !this.isReached(side) && this.trials.branches.holdingsOf(side).container)
          this.addingContainers.push(...this.step(trial, file, [], [decision], { target: { file, side } }));
        remember(documents ? this.reached : this.broken, side, () => new Set()).add(file);
      }
    }
  }

  /** The goals that turn one more condition, or flip one more boolean, than this trial did. */
  beyond(trial: Trial): Goal[] {
    const solver = this.trials.solverFor(trial);
    return trial.runs.flatMap((run) => {
      if (this.seen.has(run)) return [];
      this.seen.add(run);
      const { file, explorer } = run;
      const turns = explorer.decisions.flatMap((decision) =>
        this.turns(file, decision, solver).flatMap(([way, more]) => this.step(trial, file, way, [decision], more)),
      );
      const flips = [...explorer.readWithin].flatMap(([key, places]) => {
        const way = this.flip(file, key, trial);
        const testing = (): Decision[] => explorer.decisions.filter(({ condition }) => keysOf(condition).has(key));
        return way ? this.step(trial, file, way, [...places, ...testing()]) : [];
      });
      return [...turns, ...flips];
    });
  }

  /** Takes from the trial only the switches that lead to those places. */
  private step(
    trial: Trial,
    file: TemplateFile,
    way: Way,
    places: (Decision | undefined)[],
    more?: Partial<Goal>,
  ): Goal[] {
    const { rootKey, top, defaults } = this.trials;
    const enabling = allScopes(top).flatMap(({ dependency, folder, prefix }) =>
      dependency && file.name.startsWith(`${folder}/`) ? switchingOn(dependency, prefix.slice(0, -1)) : [],
    );
    const needs = new Set([
      ...places.flatMap(keysAround),
      ...[...enabling, ...way].map(({ path }) => rootKey.below(path)),
    ]);
    const leads = ({ path }: Assignment): boolean => [...needs].some((key) => rootKey.below(path).holds(key));
    const kept = switchesIn(trial.assignments).filter(
      (one) => leads(one) && !way.some((other) => contradicts(one, other)),
    );
    // A value that equals the default needs no assignment.
    const assignments = combined(
      kept,
      way.filter(({ path, value }) => at(defaults.values, ...path) !== value),
    );
    const isExpected = assignments.some((one) => setsSecurityField(one) || this.isOffPlatform(one));
    return assignments.length > 0 && assignments.length <= MAX_SWITCHES
      ? [{ assignments, needs, isExpected, ...more }]
      : [];
  }

  private isOffPlatform(one: Assignment): boolean {
    return (
      isPlatformSwitch(one) &&
      Boolean(one.value) !== this.trials.release.capabilities.apiVersions.includes(OPENSHIFT_API)
    );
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
    // Any plugin may read any field, so whatever a side prints is worth a try.
    const matters = side.length > 0;
    if (!matters && !onlyHardens(taken)) return [];
    const tries = remember(
      remember(this.tries, file, () => new Map<Side, Set<string>>()),
      side,
      () => new Set(),
    );
    // To skip a block, only flags and modes are changed: users do not empty other values for that.
    const isMeant = ({ value, role }: Assignment): boolean =>
      matters || typeof value === 'boolean' || (role === 'exact' && !!value && !Array.isArray(value)) || role === 'any';
    return solver.waysToTurn(decision).flatMap((way): [Way, Partial<Goal>][] => {
      const id = idOfValues(way);
      const isExpected = way.some(setsSecurityField);
      if ((isExpected && !matters) || tries.has(id) || tries.size >= MAX_TRIES_OF_A_SIDE) return [];
      if (!way.every((one) => isMeant(one) && this.isOffered(file, one))) return [];
      tries.add(id);
      return [[way, { target: { file, side }, goesAlone: onlyHardens(side) && !isExpected }]];
    });
  }

  /** A boolean may change a pod with no branch of its own, as in `privileged: {{ or .a .b }}`. */
  private flip(file: TemplateFile, key: Key, { values, assignments }: Trial): Way | undefined {
    if (this.flipped.has(key) || setsSecurityField(key)) return undefined;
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
    const fits = (a: Goal, b: Goal): boolean =>
      a.isExpected === b.isExpected && !a.goesAlone && !b.goesAlone && !disturbs(a, b) && !disturbs(b, a);
    const groups: Goal[][] = [];
    for (const goal of goals) {
      const group = groups.find((members) => members.every((member) => fits(goal, member)));
      if (group) group.push(goal);
      else groups.push([goal]);
    }
    return groups;
  }
}
