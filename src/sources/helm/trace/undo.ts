// Decides which of the user's own settings may have caused a field, and what taking each back comes to.

import { isDeepStrictEqual } from 'node:util';
import { uniqueBy } from '../../../base/collections.ts';
import { at, isObject, type Json, mergeDeep, type Path } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import { isPlatformSwitch } from '../platform-switch.ts';
import type { EvaluatedDocument } from './evaluated.ts';
import type { ValueHolder } from './layers.ts';
import { switchesFor } from './switches.ts';
import { unitOf, type ValueChange } from './value-edits.ts';

export interface UndoIdea {
  edit: ValueChange;
  /** The setting is the field's own value, and not a switch around it. */
  isDirect: boolean;
  isTrial: boolean;
}

function valueIn({ layer, path }: ValueHolder): Json {
  return at(layer.value, ...path) ?? null;
}

function undoing({ evaluator }: EvaluatedDocument, edit: Change, isDirect: boolean): UndoIdea[] {
  const { path } = edit;
  const [winner, ...beneath] = evaluator.layers.holders(unitOf(path));
  if (!winner || winner.layer.isDefaults) return [];
  const isTrial = winner.layer.isTrial === true;
  const value = beneath.toReversed().map(valueIn).reduce<Json | undefined>(mergeDeep, undefined);
  const written = valueIn(winner);
  if (unitOf(path).length < path.length) {
    const isOwnItem = isDirect && !isDeepStrictEqual(value, written);
    return isOwnItem ? [{ edit: { ...edit, isUndo: true }, isDirect, isTrial }] : [];
  }
  // A source that repeats the value under it is not the cause, and a whole block holds more than the cause.
  if (isDeepStrictEqual(value, written) || isObject(written) || (isTrial && isPlatformSwitch(edit))) return [];
  return [{ edit: { path, value, isUndo: true }, isDirect, isTrial }];
}

function withAncestors(path: Path): Path[] {
  return path.map((_, depth) => path.slice(0, path.length - depth));
}

/** @param direct the edits of the values that feed the field. */
export function undoIdeas(evaluated: EvaluatedDocument, change: Change, direct: readonly Change[]): UndoIdea[] {
  if (evaluated.evaluator.release.values.length === 0) return [];
  const { guarding, hiding } = switchesFor(evaluated, change);
  const ideas = [
    ...direct.flatMap((edit) => undoing(evaluated, edit, true)),
    // A null takes away a whole block of defaults.
    ...direct.flatMap(({ path }) =>
      withAncestors(unitOf(path)).flatMap((above) => undoing(evaluated, { path: above }, true)),
    ),
    ...[...guarding, ...hiding].flatMap(({ path }) => undoing(evaluated, { path }, false)),
  ];
  return uniqueBy(ideas, ({ edit }) => unitOf(edit.path).join('\0'));
}
