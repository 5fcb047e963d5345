// Runs a release's templates in the engine.

import { isDeepStrictEqual } from 'node:util';
import { changed } from '../../../base/changes.ts';
import { lazy, remember } from '../../../base/collections.ts';
import { at, type Json, type JsonObject, objectAt } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import { metered, stepsTaken } from '../../../gotemplate/budget.ts';
import type { Interpreter } from '../../../gotemplate/interpreter.ts';
import { Printed } from '../../../gotemplate/printed.ts';
import { type Piece, Rope } from '../../../gotemplate/rope.ts';
import { SteadyInterpreter } from '../../../gotemplate/stand-ins.ts';
import { TemplateSyntaxError } from '../../../gotemplate/syntax.ts';
import { Key } from '../../../gotemplate/tag.ts';
import { entriesOf, fromJson, NIL, type Value } from '../../../gotemplate/value.ts';
import { YamlError } from '../../../yaml/parse.ts';
import type { Release } from '../release.ts';
import { mergeValues } from '../values.ts';
import { builtin, contextOf } from './builtins.ts';
import { ValuesLayers } from './layers.ts';
import { Library, programOf, type TemplateFile } from './library.ts';
import { coalesce, type Scope, scopeOf, switchedOn } from './scopes.ts';

/** What one template printed, and the values that it asked for. */
export interface TemplateOutput {
  documents: Printed[];
  reads: ReadonlySet<Key>;
  skipped: Interpreter['skipped'];
}

/** `alone` runs one template. `together` runs all in helm's order, for charts whose templates change `.Values`. */
export type EvaluationMode = 'alone' | 'together';

const MAX_FAILURES = 3;
const MAX_TRIAL_STEPS = 10_000_000;

/** Undefined for a template that goes past a limit, or that cannot be read. */
export function bounded<T>(work: () => T): T | undefined {
  try {
    return metered(work);
  } catch (error) {
    if (error instanceof TemplateSyntaxError) return undefined;
    throw error;
  }
}

/** Splits as helm does, which wants nothing after the dashes, and trims each document. */
export function splitOutput(pieces: Piece[]): (Printed | YamlError)[] {
  const rope = new Rope(pieces);
  const separators = [...rope.text.matchAll(/^\s*---|\n---/g)];
  const starts = [0, ...separators.map((match) => match.index + match[0].length)];
  return starts.flatMap((start, index): (Printed | YamlError)[] => {
    const text = rope.text.slice(start, separators[index]?.index);
    if (text.trim() === '') return [];
    const own = rope.slice(start + text.length - text.trimStart().length, start + text.trimEnd().length);
    try {
      return [new Printed(new Rope([...own, { text: '\n', tag: { line: 1, computed: true } }]))];
    } catch (error) {
      if (error instanceof YamlError) return [error];
      throw error;
    }
  });
}

/** The document of a run that stands for one of helm's. Among several of its kind, the name must tell. */
export function counterpartIn({ documents }: TemplateOutput, document: Json): Printed | undefined {
  const same =
    (...path: string[]) =>
    (other: Printed) =>
      isDeepStrictEqual(at(other.value, ...path), at(document, ...path));
  let candidates = documents.filter(same('kind'));
  for (const fits of [same('metadata', 'name'), same('metadata', 'namespace'), same()]) {
    if (candidates.length > 1) candidates = candidates.filter(fits);
  }
  return candidates[0];
}

/** Evaluates a release's templates without helm, as they are or with some values changed. */
export class Evaluator {
  readonly top: Scope;
  readonly values: JsonObject;
  readonly layers: ValuesLayers;
  readonly library: Library;
  readonly rootKey = new Key();
  private readonly runs = new Map<string, Map<string, () => TemplateOutput | undefined>>();
  private failures = 0;
  private steps = 0;

  constructor(readonly release: Release) {
    const given = objectAt(mergeValues(release.values));
    this.top = switchedOn(scopeOf(release.chart), given);
    this.values = coalesce(this.top, given);
    this.layers = new ValuesLayers(release.values, this.top);
    this.library = new Library(this.top);
  }

  /** @param edits changes to the coalesced values. */
  run(source: string, mode: EvaluationMode, edits: readonly Change[] = []): TemplateOutput | undefined {
    const wanted = this.library.files.get(source);
    // Trials only refine an answer, so they are the first thing that a costly release goes without.
    if (!wanted || (edits.length > 0 && this.steps > MAX_TRIAL_STEPS)) return undefined;
    const runs = remember(this.runs, JSON.stringify([mode === 'alone' ? source : '', edits]), () => {
      const files = mode === 'alone' ? [wanted] : [...this.library.files.values()].filter((file) => !file.isPartial);
      return this.withinLimits(() => this.runFiles(files, mode, edits)) ?? new Map();
    });
    return runs.get(source)?.();
  }

  /** A chart that keeps going past the limits is given up on, so that its cost does not grow with its findings. */
  private withinLimits<T>(work: () => T): T | undefined {
    const before = stepsTaken();
    const result = this.failures < MAX_FAILURES ? bounded(work) : undefined;
    this.steps += stepsTaken() - before;
    if (result === undefined) this.failures++;
    return result;
  }

  private runFiles(
    files: TemplateFile[],
    mode: EvaluationMode,
    edits: readonly Change[],
  ): Map<string, () => TemplateOutput | undefined> {
    const values = fromJson(changed(this.values, edits) ?? {}, { key: this.rootKey, line: 1 });
    const top = contextOf(this.release, this.top, values);
    const runs = files.map((file) => {
      const interpreter = new SteadyInterpreter((name) => this.library.lookUp(name), mode === 'alone');
      const pieces = interpreter.run(programOf(file).body, dotOf(file, top));
      const read = (): TemplateOutput => ({
        documents: splitOutput(pieces).filter((one) => one instanceof Printed),
        reads: interpreter.reads,
        skipped: interpreter.skipped,
      });
      return [file.name, lazy(() => this.withinLimits(read))] as const;
    });
    return new Map(runs);
  }
}

function subchartOf(context: Value, name: string | number): Value {
  return entriesOf(entriesOf(context).get('Subcharts') ?? NIL).get(String(name)) ?? NIL;
}

/** What a template starts with, given what the top chart's do. */
export function dotOf({ name, scope }: TemplateFile, top: Value): Value {
  const dot = scope.prefix.reduce(subchartOf, top);
  entriesOf(dot).set('Template', builtin({ Name: name, BasePath: `${scope.folder}/templates` }));
  return dot;
}
