// Adds a value to a chart for a securityContext that none reaches, and makes the template print it.

import { changed, changesBelow } from '../../../base/changes.ts';
import type { Path } from '../../../base/json.ts';
import { at, formatPath, isObject, startsWith, stringAt } from '../../../base/json.ts';
import type { Change, Plan } from '../../../base/origin.ts';
import { capitalised } from '../../../base/words.ts';
import { effectsOf } from '../../../kube/effects.ts';
import type { Chart } from '../chart.ts';
import { isTest } from '../hooks.ts';
import { declaration } from './declaration.ts';
import type { EvaluatedDocument } from './evaluated.ts';
import { printingEdit } from './template-edits.ts';
import { isAskedFor } from './unused.ts';

/** The block of values that holds a container's other settings, such as `metrics` for `metrics.image.tag`. */
function componentOf({ printed }: EvaluatedDocument, container: Path, prefix: Path): Path {
  const image = [...container, 'image'];
  const { value: start } = printed.markAt(image);
  const pieces = printed.rope.slice(start, start + `${at(printed.value, ...image)}`.length);
  const paths = pieces.flatMap(({ tag }) =>
    tag.key && startsWith(tag.key.path, prefix) ? [tag.key.path.slice(prefix.length)] : [],
  );
  const own = paths.findLast(([first]) => first !== 'global') ?? [];
  const end = own.findIndex((name) => /image/i.test(`${name}`) || typeof name === 'number');
  return own.slice(0, end < 0 ? -1 : end);
}

/** The first of the usual names that the chart neither has nor reads. */
function freeKey(evaluated: EvaluatedDocument, chart: Chart, context: Path, prefix: Path): Path | undefined {
  const isPod = typeof context.at(-2) !== 'number';
  const container = isPod ? [...context.slice(0, -1), 'containers', 0] : context.slice(0, -1);
  const ofTests = ['tests', 'test'].find((name) => isObject(at(evaluated.evaluator.values, ...prefix, name)));
  const isOfTest = isTest(evaluated.printed.value);
  const component = isOfTest ? [ofTests ?? []].flat() : componentOf(evaluated, container, prefix);
  const [first = '', ...rest] =
    (stringAt(evaluated.printed.value, ...container, 'name') ?? '').match(/[A-Za-z][A-Za-z0-9]*/g) ?? [];
  // One value serves all the chart's tests.
  const named = isOfTest ? 'test' : first + rest.map(capitalised).join('');
  const isMain = !isOfTest && container.at(-2) === 'containers' && container.at(-1) === 0;
  const isLongForm = [...chart.files].some(
    ([path, { text }]) => path.startsWith('templates/') && text.includes('.containerSecurityContext'),
  );
  const usual = isLongForm ? 'containerSecurityContext' : 'securityContext';
  const names = isPod
    ? [...(isOfTest && !ofTests ? [] : ['podSecurityContext']), `${named}PodSecurityContext`]
    : [...(isMain || component.length > 0 ? [usual] : []), `${named}SecurityContext`];
  const isFree = (key: Path): boolean =>
    at(evaluated.evaluator.values, ...prefix, ...key) === undefined &&
    !isAskedFor(evaluated.evaluator.release, [...prefix, ...key]);
  return names.map((name) => [...component, name]).find(isFree);
}

export function newValuePlan(
  evaluated: EvaluatedDocument,
  context: Path,
  changes: Change[],
  holder: string,
): Plan | undefined {
  const { evaluator, printed, source } = evaluated;
  const scope = evaluator.library.files.get(source)?.scope;
  const key = scope?.chart.fileSource.isLocal ? freeKey(evaluated, scope.chart, context, scope.prefix) : undefined;
  if (!scope || !key) return undefined;
  const printing = printingEdit(evaluator.release.chart, printed, context, key);
  const value = changed(undefined, changesBelow(changes, context)) ?? {};
  const subject = isTest(printed.value) ? `the ${holder === 'the pod' ? 'pods' : 'containers'} of helm test` : holder;
  const declared = declaration(scope.chart, key, value, `Security context of ${subject.replaceAll('"', '')}`);
  if (!printing || !declared) return undefined;
  const name = formatPath(key);
  return {
    edits: [printing, ...declared.edits],
    way: 'print',
    effects: [
      { verb: 'print', name: `a new value ${name} for ${subject}` },
      ...effectsOf(printed.value, changes).map((effect) => ({ ...effect, block: name })),
    ],
    note: [`No value reached the securityContext of ${subject}, so this adds one.`, declared.note]
      .filter(Boolean)
      .join(' '),
    editsChart: true,
  };
}
