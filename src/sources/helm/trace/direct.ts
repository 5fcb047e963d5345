// Decides which values feed a field, and what they must become to change it.

import { changed, changesBelow } from '../../../base/changes.ts';
import { at, isObject, type Path } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import { guardsOf, type Key, switchesOf } from '../../../gotemplate/tag.ts';
import { itemDepth } from './align.ts';
import { type EvaluatedDocument, valueAt } from './evaluated.ts';
import { type Feed, feedOf } from './feeds.ts';
import { emptied } from './switches.ts';

export interface DirectEdit {
  edits: Change[];
  /** It copies what the template prints while a block is empty, and other values decide that today. */
  freezes?: boolean;
}

/** The edit of the key that a present field is a copy of. */
export function atOwnKey(evaluated: EvaluatedDocument, printed: Printed, { path, value }: Change): Change[] {
  const shown = at(printed.value, ...path);
  const { key, computed } = shown === undefined ? { key: undefined, computed: false } : printed.tagAt(path);
  const written = key && valueAt(evaluated, key);
  if (!key || computed || (typeof written === 'string' && written !== String(shown))) return [];
  if (value !== undefined || printed.copiedKey(path)) return [{ path: key.path, value }];
  // The template asks for this key by name, so it stays in the values, empty.
  return [{ path: key.path, value: isObject(written) ? undefined : emptied(written) }];
}

/** The item of values that a `range` printed this entry for, and nothing around it. */
function rangeItem({ printed }: EvaluatedDocument, path: Path): Key | undefined {
  const around = guardsOf(printed.labelAt(path.slice(0, itemDepth(path))));
  const rounds = guardsOf(printed.labelAt(path)).filter((guard) => guard.item && !around.includes(guard));
  return rounds.at(-1)?.causes[0];
}

function freezes({ printed }: EvaluatedDocument, feed: Feed): boolean {
  const around = switchesOf(printed.labelAt(itemDepth(feed.at) > 0 ? feed.at.slice(0, itemDepth(feed.at)) : ['kind']));
  return feed.displaced.some((name) => {
    const tag = printed.tagAt([...feed.at, name]);
    const keys = [...(tag.key ? [tag.key] : []), ...switchesOf(tag)];
    return keys.some((key) => !around.includes(key) && !key.holds(feed.key) && !feed.key.holds(key));
  });
}

/** @param all the changes that are made along with it. */
export function directEdit(evaluated: EvaluatedDocument, change: Change, all: readonly Change[]): DirectEdit {
  const { printed } = evaluated;
  const { path, value } = change;
  const own = atOwnKey(evaluated, printed, change);
  const isPresent = at(printed.value, ...path) !== undefined;
  if (own.length > 0 || (value === undefined && !isPresent)) return { edits: own };
  const item = value === undefined ? rangeItem(evaluated, path) : undefined;
  if (item) return { edits: [{ path: item.path }] };
  const feed = feedOf(evaluated, path);
  if (!feed) return { edits: [] };
  const rest = path.slice(feed.at.length);
  const wanted = changed(at(printed.value, ...feed.at), changesBelow(all, feed.at));
  const kept = feed.displaced.map((name) => ({ path: [...feed.key.path, name], value: at(wanted, name) }));
  const filling = { edits: [...feed.switches, ...kept], freezes: freezes(evaluated, feed) };
  if (feed.displaced.includes(String(rest[0]))) return filling;
  if (value === undefined) return { edits: [] };
  const list = valueAt(evaluated, feed.key);
  const inBlock = typeof rest[0] === 'number' ? [Array.isArray(list) ? list.length : 0, ...rest.slice(1)] : rest;
  return { ...filling, edits: [...filling.edits, { path: [...feed.key.path, ...inBlock], value }] };
}
