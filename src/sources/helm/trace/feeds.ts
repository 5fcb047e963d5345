// Finds the block of values that would supply a missing field.

import { isDeepStrictEqual } from 'node:util';
import { minBy } from '../../../base/collections.ts';
import { at, isObject, type Json, type Path, startsWith } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import { namesIn } from '../../../gotemplate/printed.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import { existingPart, itemDepth, translate } from './align.ts';
import { type EvaluatedDocument, valueAt } from './evaluated.ts';

/** A block of values whose entries become those of a block in the document. */
export interface Feed {
  key: Key;
  at: Path;
  /** Flags that must be on before the block is printed. */
  switches: Change[];
  /** Entries that are printed only while the block is empty, and would be lost by filling it. */
  displaced: string[];
}

const PROBE = 'podgateProbe';
const MAX_SINGLE_PROBES = 8;
export const SWITCH_NAMES = ['enabled', 'enable', 'create'];

/** Whether a values key is named after a field, as `podSecurityContext` and `extraLabels` are. */
export function isNamedAfter(name: string | number, field: string | number): boolean {
  if (typeof name !== 'string' || typeof field !== 'string' || field === 'spec') return false;
  if (field === 'securityContext') return /security|context/i.test(name) && !/polic|constraint/i.test(name);
  return name.toLowerCase().includes(field.toLowerCase().replace(/s$/, ''));
}

function flagsOf(evaluated: EvaluatedDocument, key: Key): Change[] {
  const flags = SWITCH_NAMES.map((name) => key.child(name));
  return flags
    .filter((flag) => evaluated.reads.has(flag) && !valueAt(evaluated, flag))
    .map(({ path }) => ({ path, value: true }));
}

/** Puts a marker into each block, evaluates again, and sees which markers land on the path. */
function probe(evaluated: EvaluatedDocument, keys: Key[], path: Path): Feed[] | undefined {
  const marked = keys.flatMap((key, index) => [
    { path: [...key.path, PROBE + index], value: PROBE },
    ...flagsOf(evaluated, key),
  ]);
  const before = evaluated.printed.value;
  const after = evaluated.withValues(marked)?.value;
  const own = after && translate(before, after, path);
  if (!after || !own) return undefined;
  const depths = [...path.keys(), path.length].filter((depth) => depth >= itemDepth(path));
  return depths.flatMap((depth) => {
    const block = at(after, ...own.slice(0, depth));
    const place = path.slice(0, depth);
    const displaced = namesIn(at(before, ...place))
      .filter((name) => at(block, name) === undefined)
      .map(String);
    return keys
      .filter((_, index) => at(block, PROBE + index) !== undefined)
      .map((key) => ({ key, at: place, switches: flagsOf(evaluated, key), displaced }));
  });
}

function probeAll(evaluated: EvaluatedDocument, keys: Key[], path: Path): Feed[] {
  if (keys.length === 0) return [];
  // One marker in the wrong place can spoil the document for all.
  const together = probe(evaluated, keys, path);
  return together ?? keys.slice(0, MAX_SINGLE_PROBES).flatMap((key) => probe(evaluated, [key], path) ?? []);
}

/** Tries the blocks that are named after the field, and failing that, every empty map that the template read. */
function probedFeeds(evaluated: EvaluatedDocument, path: Path, ancestor: Path): Feed[] {
  const names = path.slice(Math.max(0, ancestor.length - 1));
  const isNamed = ({ name }: Key): boolean => names.some((field) => isNamedAfter(name, field));
  const mayBeBlock = (value: Json | undefined): boolean => isObject(value) || (!value && value !== false);
  const feedsAmong = (keys: Key[]): Feed[] =>
    probeAll(evaluated, keys, path).filter((feed) => startsWith(feed.at, ancestor));
  const reads = [...evaluated.reads];
  const named = feedsAmong(reads.filter((key) => isNamed(key) && mayBeBlock(valueAt(evaluated, key))));
  if (named.length > 0) return named;
  const empty = reads.filter((key) => !isNamed(key) && isDeepStrictEqual(valueAt(evaluated, key), {}));
  return feedsAmong(empty);
}

/** The blocks that already supply entries of the map or list at `place`. */
function presentFeeds({ printed }: EvaluatedDocument, place: Path): Key[] {
  const whole = printed.tagAt(place);
  const value = at(printed.value, ...place);
  if (whole.key && !whole.computed && typeof value === 'object') return [whole.key];
  return namesIn(value).flatMap((name) => printed.copiedKey([...place, name])?.parent ?? []);
}

/** The values block through which the field at `path` can be given. */
export function feedOf(evaluated: EvaluatedDocument, path: Path): Feed | undefined {
  const { printed, evaluator } = evaluated;
  const ancestor = existingPart(printed.value, path.slice(0, -1));
  // Text held in a values string is tagged with that string's key, and takes no entries.
  const present = presentFeeds(evaluated, ancestor)
    .filter((key) => key.parent && typeof valueAt(evaluated, key) !== 'string')
    .map((key) => ({ key, at: ancestor, switches: [], displaced: [] }));
  const rank = ({ key }: Feed): number => {
    const [holder] = evaluator.layers.holders(key.path);
    return holder ? evaluator.layers.all.indexOf(holder.layer) : evaluator.layers.all.length;
  };
  const isWhole = present.length > 0 && printed.tagAt(ancestor).key !== undefined;
  const probed = isWhole ? [] : probedFeeds(evaluated, path, ancestor);
  const feeds = [...present, ...probed];
  const deepest = Math.max(0, ...feeds.map((feed) => feed.at.length));
  return minBy(
    feeds.filter((feed) => feed.at.length === deepest),
    rank,
  );
}
