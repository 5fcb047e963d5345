// Decides how a template is edited where no value makes a change: by printing an existing value or a new one, else with literals.

import { isDeepStrictEqual } from 'node:util';
import { changed, changesBelow } from '../../../base/changes.ts';
import { groupBy, unique } from '../../../base/collections.ts';
import { at, formatPath, type Json, objectAt, type Path, stringAt } from '../../../base/json.ts';
import { type Change, joinPlans, type Plan } from '../../../base/origin.ts';
import { listed } from '../../../base/words.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import { effectsOf } from '../../../kube/effects.ts';
import { OPENSHIFT_API } from '../openshift-values.ts';
import { itemDepth, translate } from './align.ts';
import { type EvaluatedDocument, valueAt } from './evaluated.ts';
import { SWITCH_NAMES } from './feeds.ts';
import { newValuePlan } from './new-value.ts';
import { absentContext, describeReach, reusableValue } from './reuse.ts';
import { sideEffectsOf } from './side-effects.ts';
import { removesAssignedIds, switchesFor } from './switches.ts';
import { guardingEdits, printingEdit, templateEdits } from './template-edits.ts';
import { unitOf, type ValuesWriter } from './value-edits.ts';

function isContainer(path: Path): boolean {
  return path.at(-2) === 'containers' || path.at(-2) === 'initContainers';
}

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

function holderOf(document: Json, path: Path): string {
  return containerOf(document, path) ?? 'the pod';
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

/** Prints an existing value where a securityContext is absent, and adds to that value what it lacks. */
function printing(
  evaluated: EvaluatedDocument,
  writer: ValuesWriter,
  context: Path,
  changes: Change[],
): Plan | undefined {
  const { evaluator, printed, source } = evaluated;
  // A user id belongs to one image, and so in no value that other containers share.
  const key = changes.some(({ path }) => path.at(-1) === 'runAsUser') ? undefined : reusableValue(evaluated, context);
  if (!key) return newValuePlan(evaluated, context, changes, holderOf(printed.value, context));
  const block = objectAt(valueAt(evaluated, key));
  const flag = SWITCH_NAMES.find((name) => block[name] === true);
  const own = key.path.slice(evaluator.library.files.get(source)?.scope.prefix.length);
  const edit = printingEdit(evaluator.release.chart, printed, context, own, flag);
  const lacking = changesBelow(changes, context).filter(
    ({ path, value }) => !isDeepStrictEqual(at(block, ...path), value),
  );
  const inValues = writer.plan(lacking.map(({ path, value }) => ({ path: [...key.path, ...path], value })));
  if (!edit || !inValues || inValues.manual) return undefined;
  const name = formatPath(own);
  const holder = holderOf(printed.value, context);
  const { [flag ?? '']: _, ...shown } = block;
  const after = changed(printed.value, [{ path: context, value: shown }, ...changes]) ?? null;
  return joinPlans([
    {
      edits: [edit],
      way: 'print',
      effects: [{ verb: 'print', name: `.Values.${name} for ${holder}` }],
      note: `The value ${describeReach(key, context)}.`,
      goesFurther: sideEffectsOf(printed.value, after, changes).goesFurther,
      editsChart: true,
    },
    inValues,
  ]);
}

/** Writing over a field that the user's own values set, or switch on, would take the setting from every user. */
function isUsersChoice(evaluated: EvaluatedDocument, change: Change): boolean {
  const { printed, evaluator } = evaluated;
  if (at(printed.value, ...change.path) === undefined) return false;
  const { key } = printed.tagAt(change.path);
  const keys = [
    ...(key ? [key] : []),
    ...switchesFor(evaluated, change).guarding.filter((one) => typeof valueAt(evaluated, one) !== 'object'),
  ];
  return keys.some(({ path }) => evaluator.layers.holders(unitOf(path))[0]?.layer.isDefaults === false);
}

/** On OpenShift, a chart's ids are put under a condition, since every other cluster still needs them. */
export function literals(evaluated: EvaluatedDocument, printed: Printed, changes: Change[], note: string): Plan[] {
  const { chart } = evaluated.evaluator.release;
  const own = translated(changes, evaluated.printed.value, printed.value);
  if (!own || changes.some((change) => isContainer(change.path) || isUsersChoice(evaluated, change))) return [];
  const edits = templateEdits(chart, printed, own);
  if (!edits) return [];
  const effects = effectsOf(evaluated.printed.value, changes);
  const plan: Plan = { edits, note, way: 'literal', effects, editsChart: true };
  if (!changes.some((change) => removesAssignedIds(evaluated, [change]))) return [plan];
  const guards = guardingEdits(chart, edits, OPENSHIFT_API);
  return guards ? [{ ...plan, edits: guards, effects: effects.map((one) => ({ ...one, verb: 'guard' })) }] : [];
}

/** The ways to make in the templates what some values have left undone. */
export function inTemplates(
  evaluated: EvaluatedDocument,
  writer: ValuesWriter,
  printed: Printed,
  left: Change[],
): Plan[] {
  const { value } = evaluated.printed;
  const prints = [...groupBy(left, ({ path }) => absentContext(value, path)?.join('\0')).values()].map((own) => {
    const context = absentContext(value, own[0].path);
    return { own, plan: context && printing(evaluated, writer, context, own) };
  });
  const rest = prints.flatMap(({ own, plan }) => (plan ? [] : own));
  const written = (changes: Change[]): Plan[] => literals(evaluated, printed, changes, unreached(value, changes));
  const parts = [...prints.flatMap(({ plan }) => plan ?? []), ...(rest.length > 0 ? [written(rest)[0]] : [])];
  const printsSome = rest.length < left.length && parts.every((part) => part !== undefined);
  return [...(printsSome ? [joinPlans(parts)] : []), ...written(left)];
}
