import { unique } from '../../../base/collections.ts';
import { formatPath, type Json, type Path, stringAt } from '../../../base/json.ts';
import type { Change, Plan } from '../../../base/origin.ts';
import { listed } from '../../../base/words.ts';
import { itemDepth, translate } from './align.ts';
import type { EvaluatedDocument } from './evaluated.ts';
import { templateEdits } from './template-edits.ts';
import { ValuesWriter } from './value-edits.ts';
import { ValueSearch } from './value-search.ts';

/** The changes as another copy of the document spells them; undefined if it lacks one's list item. */
export function translated(changes: readonly Change[], from: Json, to: Json): Change[] | undefined {
  const own = changes.flatMap(({ path, value }) => {
    const other = translate(from, to, path);
    return other ? [{ path: other, value }] : [];
  });
  return own.length === changes.length ? own : undefined;
}

function containerOf(document: Json, path: Path): string | undefined {
  const index = path.findLastIndex((name) => name === 'containers' || name === 'initContainers');
  const name = index < 0 ? undefined : stringAt(document, ...path.slice(0, index + 2), 'name');
  return name && `${path[index] === 'containers' ? 'container' : 'init container'} "${name}"`;
}

function unreached(document: Json, changes: Change[]): string {
  const parts = changes.map(({ path }) => {
    const container = containerOf(document, path);
    const names = path.slice(container ? itemDepth(path) : path.lastIndexOf('spec') + 1);
    const field = formatPath(names.slice(0, 1));
    return container ? `${field} of ${container}` : `${path.includes('spec') ? "the pod's " : ''}${field}`;
  });
  return `No value of the chart reaches ${listed(unique(parts))}, so this edits the template.`;
}

/** Values edits with template edits for the rest, then template edits alone. */
export function plansFor(evaluated: EvaluatedDocument, changes: Change[]): Plan[] {
  const { evaluator, printed } = evaluated;
  const { chart } = evaluator.release;
  const writer = new ValuesWriter(evaluator);
  const search = new ValueSearch(evaluated, writer, changes);
  const outcome = search.best();
  const made = search.made(outcome);
  const left = changes.filter((change) => !made.includes(change));
  const note = left.length > 0 ? unreached(printed.value, left) : undefined;
  const plans: Plan[] = [];
  if (outcome.edits.length > 0) {
    const inValues = writer.edits(outcome.edits);
    const rest = translated(left, printed.value, outcome.printed.value);
    const inTemplates = rest && templateEdits(chart, outcome.printed, rest);
    if (inValues && inTemplates) plans.push({ edits: [...inValues, ...inTemplates], note });
  }
  const alone = templateEdits(chart, printed, changes);
  if (alone) plans.push({ edits: alone, note: note ?? 'This edits the template, whatever the values say.' });
  return plans;
}
