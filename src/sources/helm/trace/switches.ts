import { unique } from '../../../base/collections.ts';
import { at, isObject, type Json, type Path } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import type { Node } from '../../../gotemplate/syntax.ts';
import { type Key, switchesOf } from '../../../gotemplate/tag.ts';
import { existingPart, itemDepth } from './align.ts';
import { type EvaluatedDocument, valueAt } from './evaluated.ts';
import { isNamedAfter, SWITCH_NAMES } from './feeds.ts';

/** The value of the same type that a condition takes for false. */
export function emptied(value: Json | undefined): Json {
  if (Array.isArray(value)) return [];
  return typeof value === 'boolean' ? false : typeof value === 'string' ? '' : null;
}

function isSwitchName({ name }: Key): boolean {
  return SWITCH_NAMES.includes(String(name));
}

/** The values that decide a field that is printed, innermost first. */
function deciding({ printed }: EvaluatedDocument, path: Path): Key[] {
  if (at(printed.value, ...path) === undefined) return [];
  const tag = printed.tagAt(path);
  return [...(tag.computed && tag.key ? [tag.key] : []), ...switchesOf(tag), ...switchesOf(printed.labelAt(path))];
}

function mentions(nodes: Node[], text: string): boolean {
  return nodes.some((node) =>
    node.type === 'text'
      ? node.pieces.some((piece) => piece.text.includes(text))
      : 'body' in node && mentions(node.body, text),
  );
}

/** Unset values that may bring the field out: they are named after it, or they guard text that holds it. */
function promising(evaluated: EvaluatedDocument, fields: Path): Key[] {
  const isNamed = (key: Key | undefined): boolean => fields.some((field) => key && isNamedAfter(key.name, field));
  const named = [...evaluated.reads].filter((key) => isNamed(key) || (isSwitchName(key) && isNamed(key.parent)));
  const guarding = [...evaluated.skipped].flatMap(([body, causes]) =>
    mentions(body, `${fields.at(-1)}:`) ? causes : [],
  );
  return [...named, ...guarding].filter((key) => !valueAt(evaluated, key));
}

/** Edits of values that may make the change. None touches what the whole container or object depends on. */
export function switchIdeas(evaluated: EvaluatedDocument, { path, value }: Change): Change[][] {
  const { printed } = evaluated;
  const existing = existingPart(printed.value, path);
  const item = path.slice(0, itemDepth(path.slice(0, existing.length + 1)));
  const vital = switchesOf(printed.labelAt(item.length ? item : ['kind']));
  const guarding = deciding(evaluated, path);
  const unset = value === undefined ? [] : promising(evaluated, path.slice(Math.max(item.length, existing.length - 1)));
  const ideasFor = (key: Key): Change[] => {
    const written = valueAt(evaluated, key);
    // A block goes only along with the list item that it stands for, such as one volume.
    if (isObject(written)) return value === undefined && typeof path.at(-1) === 'number' ? [{ path: key.path }] : [];
    if (written) return [{ path: key.path, value: emptied(written) }];
    const takesValue = value !== undefined && (guarding.includes(key) || isNamedAfter(key.name, path.at(-1) ?? ''));
    const wanted = [...(takesValue ? [value] : []), ...(written === false || isSwitchName(key) ? [true] : [])];
    return unique(wanted).map((one) => ({ path: key.path, value: one }));
  };
  return unique([...guarding, ...unset])
    .filter((key) => !vital.some((other) => key.holds(other)) && key.parent)
    .flatMap((key) => ideasFor(key).map((idea) => [idea]));
}
