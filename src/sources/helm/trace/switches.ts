// Finds the values that switch a field on or off.

import { unique } from '../../../base/collections.ts';
import { at, isObject, type Json, type Path } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import { namesIn } from '../../../gotemplate/printed.ts';
import { type Key, switchesOf } from '../../../gotemplate/tag.ts';
import { ownText, sidesIn } from '../../../gotemplate/walk.ts';
import { OPENSHIFT_API } from '../openshift-values.ts';
import { isPlatformSwitch } from '../platform-switch.ts';
import { existingPart, itemDepth } from './align.ts';
import { type EvaluatedDocument, valueAt } from './evaluated.ts';
import { isNamedAfter, SWITCH_NAMES } from './feeds.ts';

/** The value of the same type that a condition takes for false. */
export function emptied(value: Json | undefined): Json {
  if (Array.isArray(value)) return [];
  return typeof value === 'boolean' ? false : typeof value === 'string' ? '' : null;
}

export function isOpenShift({ evaluator }: EvaluatedDocument): boolean {
  return evaluator.release.capabilities.apiVersions.includes(OPENSHIFT_API);
}

/** Whether the changes only remove what OpenShift assigns by itself, and what any other cluster may well need. */
export function removesAssignedIds(evaluated: EvaluatedDocument, changes: readonly Change[]): boolean {
  const isAssigned = ({ path, value }: Change): boolean =>
    value === undefined &&
    /^(?:runAs(?:User|Group)|fsGroup|supplementalGroups|seLinuxOptions|seccompProfile)$/.test(
      `${path.findLast((name) => typeof name === 'string')}`,
    );
  return isOpenShift(evaluated) && changes.every(isAssigned);
}

function isSwitchName({ name }: Key): boolean {
  return SWITCH_NAMES.includes(String(name));
}

/** The values that decide a field that is printed, innermost first. */
function deciding({ printed }: EvaluatedDocument, path: Path): Key[] {
  if (at(printed.value, ...path) === undefined) return [];
  const tag = printed.tagAt(path);
  // A volume is as good as gone once it has another source.
  const sources = path.at(-2) === 'volumes' ? namesIn(at(printed.value, ...path)).map((name) => [...path, name]) : [];
  const labels = [...sources, path].map((one) => printed.labelAt(one));
  return [...(tag.computed && tag.key ? [tag.key] : []), ...[tag, ...labels].flatMap(switchesOf)];
}

/** Values that may bring the field out: they are named after it, or they guard text that holds it. */
function promising(evaluated: EvaluatedDocument, fields: Path): Key[] {
  const isNamed = (key: Key | undefined): boolean => fields.some((field) => key && isNamedAfter(key.name, field));
  const named = [...evaluated.reads].filter((key) => isNamed(key) || (isSwitchName(key) && isNamed(key.parent)));
  const guarding = [...evaluated.skipped].flatMap(([body, causes]) =>
    sidesIn(body).some((side) => ownText(side).includes(`${fields.at(-1)}:`)) ? causes : [],
  );
  return [...named, ...guarding];
}

/** The values that decide whether a field is printed. None is one that the whole container or object depends on. */
export function switchesFor(evaluated: EvaluatedDocument, { path, value }: Change): { guarding: Key[]; hiding: Key[] } {
  const { printed } = evaluated;
  const existing = existingPart(printed.value, path);
  const item = path.slice(0, itemDepth(path.slice(0, existing.length + 1)));
  const vital = switchesOf(printed.labelAt(item.length ? item : ['kind']));
  const isOwn = (key: Key): boolean => !vital.some((other) => key.holds(other)) && key.parent !== undefined;
  const hiding =
    value === undefined ? [] : promising(evaluated, path.slice(Math.max(item.length, existing.length - 1)));
  return { guarding: unique(deciding(evaluated, path)).filter(isOwn), hiding: unique(hiding).filter(isOwn) };
}

/** Edits of the chart's switches that may make the change. */
export function switchIdeas(evaluated: EvaluatedDocument, change: Change): Change[] {
  const { path, value } = change;
  const { guarding, hiding } = switchesFor(evaluated, change);
  const platform = value === undefined || guarding.length > 0 ? [...evaluated.reads].filter(isPlatformSwitch) : [];
  const ideasFor = (key: Key): Change[] => {
    const written = valueAt(evaluated, key);
    if (isPlatformSwitch(key)) return isOpenShift(evaluated) && !written ? [{ path: key.path, value: true }] : [];
    // A block goes only along with the list item that it stands for, such as one volume.
    if (isObject(written)) return value === undefined && typeof path.at(-1) === 'number' ? [{ path: key.path }] : [];
    if (written) return [{ path: key.path, value: emptied(written) }];
    const takesValue = value !== undefined && (guarding.includes(key) || isNamedAfter(key.name, path.at(-1) ?? ''));
    const wanted = [...(takesValue ? [value] : []), ...(written === false || isSwitchName(key) ? [true] : [])];
    return unique(wanted).map((one) => ({ path: key.path, value: one }));
  };
  return unique([...guarding, ...hiding.filter((key) => !valueAt(evaluated, key)), ...platform]).flatMap(ideasFor);
}
