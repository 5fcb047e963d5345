// Decides the plans for changing a document that a chart printed, and their order.

import { unique, uniqueBy } from '../../../base/collections.ts';
import { at } from '../../../base/json.ts';
import type { Effect } from '../../../base/origin.ts';
import { byWay, type Change, joinPlans, type Plan, worstWay } from '../../../base/origin.ts';
import { isPlatformSwitch } from '../platform-switch.ts';
import { existingPart } from './align.ts';
import { withDeclarations } from './declaration.ts';
import type { EvaluatedDocument } from './evaluated.ts';
import type { ValuesLayer } from './layers.ts';
import { sideEffectsOf } from './side-effects.ts';
import { isOpenShift, removesAssignedIds } from './switches.ts';
import { inTemplates, literals } from './template-plans.ts';
import { targetsOf, unitOf, ValuesWriter } from './value-edits.ts';
import { ValueSearch, type ValuesTrial } from './value-search.ts';

const ON_OPENSHIFT = "Only installs on OpenShift get this; the chart's defaults stay as they are.";
const DIVERTED = 'valuesObject cannot unset a default, though helm.values can, so this edits the default itself.';

/** What OpenShift alone needs taken away or changed must not reach the chart's other users. Hardening may. */
function isForOpenShift(evaluated: EvaluatedDocument, changes: Change[], { edits }: ValuesTrial): boolean {
  const takesAway = ({ path, value }: Change): boolean =>
    value === undefined || at(evaluated.printed.value, ...path) !== undefined;
  return isOpenShift(evaluated) && (edits.some(isPlatformSwitch) || changes.some(takesAway));
}

/** A missing setting goes where its block is written, else into the chart; a changed one into the user's last file. */
function orderedTargets(evaluated: EvaluatedDocument, changes: Change[], trial: ValuesTrial): ValuesLayer[] {
  const { evaluator, printed } = evaluated;
  const { edits } = trial;
  const editable = targetsOf(evaluator, edits);
  // The user's own files go before one that would be new.
  if (isForOpenShift(evaluated, changes, trial))
    return editable
      .filter(({ isDefaults }) => !isDefaults)
      .sort((a, b) => Number(a.openshift === 'absent') - Number(b.openshift === 'absent'));
  const all = editable.filter(({ openshift }) => !openshift || openshift === 'registered');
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
  const forOpenShift = isForOpenShift(evaluated, changes, trial);
  const isDiverted = options.some(({ target, written }) => target?.dropsNulls && written?.manual);
  return options.flatMap(({ writer, written, target }) => {
    if (!written || (forOpenShift && written.editsChart)) return [];
    const way = worstWay([...trial.ways.values()]) ?? 'value';
    const note =
      isDiverted && !written.manual ? DIVERTED : target?.openshift && trial.edits.length > 0 ? ON_OPENSHIFT : undefined;
    // In the user's own file, only ids and the platform's switch are something that other clusters need.
    const isConfined =
      target?.openshift !== undefined ||
      trial.edits.some(isPlatformSwitch) ||
      changes.some((change) => removesAssignedIds(evaluated, [change]));
    const inValues = { ...written, way, goesFurther, note, isForOpenShift: forOpenShift && isConfined };
    if (left.length === 0 || written.manual) return [inValues];
    return inTemplates(evaluated, writer, trial.printed, left).map((plan) => joinPlans([inValues, plan]));
  });
}

/** A chart that has values for OpenShift already may only need them registered. */
function registering({ evaluator }: EvaluatedDocument): Plan[] {
  const origin = evaluator.layers.all.find(({ openshift }) => openshift === 'unregistered')?.origin;
  const effects: Effect[] = [{ verb: 'set', name: 'openshiftValues', value: [origin?.locate([]).file ?? ''] }];
  return (origin?.rewrite([]) ?? []).map((plan) => ({
    ...plan,
    way: 'undo',
    effects,
    note: ON_OPENSHIFT,
    isForOpenShift: true,
  }));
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
  const isFrozen = freezes(search, bold);
  const reason = isFrozen
    ? "A value would take the place of the template's defaults, so this edits those."
    : "The chart's switch would change more than this, so this edits the template.";
  const alone = isFrozen || !isPlain ? literals(evaluated, printed, changes, reason) : [];
  const all = uniqueBy([...registering(evaluated), ...plans, ...alone], ({ edits, manual }) =>
    JSON.stringify([edits, manual]),
  );
  const { chart } = evaluator.release;
  return all.map((plan) => withDeclarations(chart, plan)).sort(byWay);
}
