// Decides the plans for changing a document that a chart printed, and their order.

import { unique, uniqueBy } from '../../../base/collections.ts';
import { at } from '../../../base/json.ts';
import { type Change, joinPlans, type Plan, WAYS, wayOf, worstWay } from '../../../base/origin.ts';
import { isPlatformSwitch } from '../platform-switch.ts';
import { existingPart } from './align.ts';
import type { EvaluatedDocument } from './evaluated.ts';
import type { ValuesLayer } from './layers.ts';
import { sideEffectsOf } from './side-effects.ts';
import { removesAssignedIds } from './switches.ts';
import { inTemplates, literals } from './template-plans.ts';
import { targetsOf, unitOf, ValuesWriter } from './value-edits.ts';
import { ValueSearch, type ValuesTrial } from './value-search.ts';

const FOR_ALL =
  "That changes the chart's default. If it is installed elsewhere too, do this in the values for this cluster.";
const DIVERTED = 'valuesObject cannot unset a default, though helm.values can, so this edits the default itself.';

/** A missing setting goes where its block is written, else into the chart; a changed one into the user's last file. */
function orderedTargets(evaluated: EvaluatedDocument, changes: Change[], { edits }: ValuesTrial): ValuesLayer[] {
  const { evaluator, printed } = evaluated;
  const all = targetsOf(evaluator, edits);
  const own = all.filter(({ isDefaults }) => !isDefaults);
  if (edits.some(isPlatformSwitch) && own.length > 0) return own;
  if (changes.some(({ path }) => at(printed.value, ...path) !== undefined)) return all;
  const block = edits[0] ? existingPart(evaluator.values, unitOf(edits[0].path)) : [];
  const holder = block.length > 0 ? evaluator.layers.holders(block)[0]?.layer : undefined;
  const first = all.find((layer) => layer === holder) ?? all.find(({ isDefaults }) => isDefaults);
  return unique([...(first ? [first] : []), ...all]);
}

function freezes(search: ValueSearch, { ways }: ValuesTrial): boolean {
  return [...ways].some(([change, way]) => way === 'value' && search.direct(change).freezes);
}

/** The plans that start from some edits of the values: one for each source that could take them. */
function plansFrom(evaluated: EvaluatedDocument, changes: Change[], search: ValueSearch, trial: ValuesTrial): Plan[] {
  const { evaluator, printed } = evaluated;
  const left = changes.filter((change) => !trial.ways.has(change));
  const { goesFurther } = sideEffectsOf(printed.value, trial.printed.value, changes);
  const ordered = orderedTargets(evaluated, changes, trial);
  const own = evaluator.library.files.get(evaluated.source)?.scope.prefix.length;
  // In the chart's own values, a copy of the template's defaults would switch off whatever decides those.
  const targets = ordered.filter((one) => !(one.isDefaults && one.prefix.length === own && freezes(search, trial)));
  const options = (ordered.length > 0 ? targets : [undefined]).map((target) => {
    const writer = new ValuesWriter(evaluator, target);
    return { target, writer, written: writer.plan(trial.edits) };
  });
  const isForOpenShift = trial.edits.some(isPlatformSwitch) || removesAssignedIds(evaluated, changes);
  const isDiverted = options.some(({ target, written }) => target?.dropsNulls && written?.manual);
  return options.flatMap(({ writer, written }) => {
    if (!written) return [];
    const way = worstWay([...trial.ways.values()]) ?? 'value';
    const note = isDiverted && !written.manual ? DIVERTED : written.editsChart && isForOpenShift ? FOR_ALL : undefined;
    const inValues = { ...written, way, goesFurther, note };
    if (left.length === 0 || written.manual) return [inValues];
    return inTemplates(evaluated, writer, trial.printed, left).map((plan) => joinPlans([inValues, plan]));
  });
}

/** The ways to make the changes, best first: see `WAYS`. */
export function plansFor(evaluated: EvaluatedDocument, changes: Change[]): Plan[] {
  const { evaluator, printed } = evaluated;
  const search = new ValueSearch(
    evaluated,
    new ValuesWriter(evaluator, targetsOf(evaluator, [{ path: [] }])[0]),
    changes,
  );
  const bold = search.best(false);
  const isPlain = [...bold.ways.values()].every((way) => way === 'value');
  const plans = [bold, ...(isPlain ? [] : [search.best(true)])].flatMap((trial) =>
    plansFrom(evaluated, changes, search, trial),
  );
  const reason = freezes(search, bold)
    ? "A value would take the place of the template's defaults, so this edits those."
    : 'This edits the template, whatever the values say.';
  const alone = bold.ways.size > 0 ? literals(evaluated, printed, changes, reason) : [];
  const all = uniqueBy([...plans, ...alone], ({ edits, manual }) => JSON.stringify([edits, manual]));
  return all.sort((a, b) => WAYS.indexOf(wayOf(a)) - WAYS.indexOf(wayOf(b)));
}
