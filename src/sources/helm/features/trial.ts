// Evaluates a chart with some values changed, without helm. Only the templates that read one of them are run again.

import { groupBy, lazy, remember } from '../../../base/collections.ts';
import { type JsonObject, objectAt } from '../../../base/json.ts';
import { stepsTaken } from '../../../gotemplate/budget.ts';
import { Printed } from '../../../gotemplate/printed.ts';
import type { Piece } from '../../../gotemplate/rope.ts';
import { Key } from '../../../gotemplate/tag.ts';
import { fromJson } from '../../../gotemplate/value.ts';
import type { Release } from '../release.ts';
import { contextOf } from '../trace/builtins.ts';
import { bounded, dotOf, splitOutput } from '../trace/evaluator.ts';
import { Library, programOf, type TemplateFile } from '../trace/library.ts';
import { allScopes, coalesce, type Scope, scopeOf, switchedOn } from '../trace/scopes.ts';
import { mergeValues } from '../values.ts';
import { type Assignment, asValues, idOfValues } from './assignments.ts';
import { BranchIndex } from './branches.ts';
import { ConditionSolver } from './conditions.ts';
import { Explorer } from './explorer.ts';
import { allowedWords } from './schema.ts';

export interface TemplateRun {
  file: TemplateFile;
  explorer: Explorer;
  /** Undefined when the template could not be evaluated, or printed something that is not YAML. */
  documents: Printed[] | undefined;
}

export interface Trial {
  assignments: readonly Assignment[];
  /** What the templates saw. */
  values: JsonObject;
  /** One for each template that makes pods. */
  runs: readonly TemplateRun[];
  /** Runs the other templates too, which may refuse the values. */
  allRuns(): TemplateRun[];
}

/** Bounds the cost of a chart whose branches never settle. */
const MAX_STEPS = 40_000_000;

function wholeDocumentsOf(pieces: Piece[]): Printed[] | undefined {
  const parts = splitOutput(pieces);
  return parts.every((one) => one instanceof Printed) ? parts : undefined;
}

function readsAny({ explorer }: TemplateRun, keys: readonly Key[]): boolean {
  const isInWhole = (key: Key | undefined): boolean => !!key && (explorer.usedWhole.has(key) || isInWhole(key.parent));
  return keys.some((key) => explorer.reads.has(key) || isInWhole(key));
}

export class Trials {
  readonly rootKey = new Key();
  /** With every dependency, switched on or not. */
  readonly top: Scope;
  readonly branches: BranchIndex;
  readonly podTemplates: readonly TemplateFile[];
  readonly defaults: Trial;
  private steps = 0;
  private readonly libraries = new Map<string, Library>();
  private readonly earlierRuns = new Map<TemplateFile, [readonly Assignment[], TemplateRun][]>();
  private readonly tried = new Map<string, Trial>();

  constructor(
    readonly release: Release,
    workloadKinds: string,
  ) {
    this.top = scopeOf(release.chart);
    const library = this.libraryOf(this.top);
    this.branches = new BranchIndex(library, workloadKinds);
    this.podTemplates = [...library.files.values()].filter(
      (file) => !file.isPartial && (bounded(() => this.branches.mayMakePods(file)) ?? true),
    );
    this.defaults = this.evaluate([]);
  }

  get isExhausted(): boolean {
    return this.steps > MAX_STEPS;
  }

  solverFor({ values }: Trial): ConditionSolver {
    return new ConditionSolver(
      values,
      (key) => this.branches.wordsComparedWith(key),
      (key) => allowedWords(this.release.chart, key.path),
    );
  }

  with(assignments: readonly Assignment[]): Trial {
    if (assignments.length === 0) return this.defaults;
    return remember(this.tried, idOfValues(assignments), () => this.evaluate(assignments));
  }

  private libraryOf(top: Scope): Library {
    const folders = allScopes(top).map(({ folder }) => folder);
    return remember(this.libraries, folders.join('\0'), () => new Library(top));
  }

  private keysBetween(some: readonly Assignment[], others: readonly Assignment[]): Key[] {
    const counts = groupBy([...some, ...others], (one) => idOfValues([one]));
    const paths = [...counts.values()].flatMap(([{ path }, counterpart]) => (counterpart ? [] : [path]));
    // A global is copied to each subchart, under another key.
    return paths.flatMap((path) =>
      (path[0] === 'global' ? allScopes(this.top) : [this.top]).map(({ prefix }) =>
        this.rootKey.below([...prefix, ...path]),
      ),
    );
  }

  private evaluate(assignments: readonly Assignment[]): Trial {
    const { release, rootKey } = this;
    const given = objectAt(mergeValues([...release.values, ...asValues(assignments, release.chart.defaults)]));
    const top = switchedOn(this.top, given);
    const library = this.libraryOf(top);
    const values = coalesce(top, given);
    const run = (file: TemplateFile): TemplateRun => {
      const explorer = new Explorer((name) => library.lookUp(name), true);
      const context = contextOf(release, top, fromJson(values, { key: rootKey, line: 1 }));
      const before = stepsTaken();
      const pieces = bounded(() => explorer.run(programOf(file).body, dotOf(file, context)));
      this.steps += stepsTaken() - before;
      const documents = lazy(() => pieces && bounded(() => wholeDocumentsOf(pieces)));
      return {
        file,
        explorer,
        get documents() {
          return documents();
        },
      };
    };
    const differences = new Map<readonly Assignment[], Key[]>();
    const runs = this.podTemplates.flatMap((file) => {
      if (!library.files.has(file.name)) return [];
      const earlier = remember(this.earlierRuns, file, () => []);
      const same = earlier.find(
        ([then, one]) =>
          !readsAny(
            one,
            remember(differences, then, () => this.keysBetween(then, assignments)),
          ),
      );
      if (!same) earlier.push([assignments, run(file)]);
      return (same ?? earlier.at(-1))?.[1] ?? [];
    });
    const others = (): TemplateFile[] =>
      [...library.files.values()].filter(
        ({ name, isPartial }) => !isPartial && !runs.some(({ file }) => file.name === name),
      );
    return { assignments, values, runs, allRuns: lazy(() => [...runs, ...others().map(run)]) };
  }
}
