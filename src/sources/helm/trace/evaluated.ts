// One of helm's documents as the engine prints it.

import { at, type Json, type Path } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import { counterpartIn, type EvaluationMode, type Evaluator, type TemplateOutput } from './evaluator.ts';

/** The evaluator's own copy of a document that helm printed. */
export interface EvaluatedDocument extends Omit<TemplateOutput, 'documents'> {
  evaluator: Evaluator;
  source: string;
  printed: Printed;
  /** The same document with some values changed, if it is still printed. */
  withValues(edits: readonly Change[]): Printed | undefined;
}

export function evaluateDocument(
  evaluator: Evaluator,
  source: string,
  document: Json,
  mode: EvaluationMode,
): EvaluatedDocument | undefined {
  const run = evaluator.run(source, mode);
  const printed = run && counterpartIn(run, document);
  if (!run || !printed) return undefined;
  const withValues = (edits: readonly Change[]): Printed | undefined => {
    const other = evaluator.run(source, mode, edits);
    const found = other && counterpartIn(other, printed.value);
    return found && nameOf(found) === nameOf(printed) ? found : undefined;
  };
  return { evaluator, source, printed, reads: run.reads, skipped: run.skipped, withValues };
}

function nameOf({ value }: Printed): Json | undefined {
  return at(value, 'metadata', 'name');
}

export function valueAt({ evaluator }: EvaluatedDocument, key: Key, ...rest: Path): Json | undefined {
  return at(evaluator.values, ...key.path, ...rest);
}
