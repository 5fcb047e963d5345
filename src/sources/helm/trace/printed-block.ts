// Traces the lines of a `|` block that a template prints from several places, such as an Application's values.

import { lazy, minBy } from '../../../base/collections.ts';
import { at, type Path } from '../../../base/json.ts';
import { type Address, type Change, rewriteAll, type TextHome, type Trace } from '../../../base/origin.ts';
import { metered } from '../../../gotemplate/budget.ts';
import { namesIn, Printed } from '../../../gotemplate/printed.ts';
import { Rope } from '../../../gotemplate/rope.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import { YamlError } from '../../../yaml/parse.ts';
import { embeddedHome } from '../../../yaml/source.ts';
import { afterLine } from '../../../yaml/splice.ts';
import { existingPart } from './align.ts';
import { type Places, withMentions } from './places.ts';

/** Where each of the block's lines starts in the rope, and where the last one ends. */
function lineStarts(printed: Printed, path: Path): number[] {
  const starts = [printed.markAt(path).value];
  const count = `${at(printed.value, ...path)}`.trimEnd().split('\n').length;
  while (starts.length <= count) starts.push(afterLine(printed.rope.text, starts.at(-1) ?? 0));
  return starts;
}

/** The values key that holds a path of the block, or would. A new entry goes into the narrowest map that is printed there. */
function keyFor(block: Printed, path: Path): Key | undefined {
  const present = existingPart(block.value, path);
  const copied = present.length > 0 ? block.copiedKey(present) : undefined;
  if (copied) return copied.below(path.slice(present.length));
  const { key, computed } = block.tagAt(present);
  if (present.length === path.length) return computed ? undefined : key;
  const maps = namesIn(at(block.value, ...present)).flatMap(
    (name) => block.copiedKey([...present, name])?.parent ?? [],
  );
  const narrowest = minBy(maps, ({ depth }) => -depth);
  return narrowest?.parent && narrowest.below(path.slice(present.length));
}

function addressOf(key: Key, places: Places): Address | undefined {
  for (let above: Key | undefined = key; above?.parent; above = above.parent) {
    const holder = places.winner(above.path);
    const origin = holder?.layer.origin;
    if (holder) return origin && { origin, path: [...holder.path, ...key.path.slice(above.depth)] };
  }
  return undefined;
}

/** @param whole the place of the block itself. */
export function printedBlock(printed: Printed, path: Path, places: Places, whole: Trace): TextHome {
  const starts = lazy(() => lineStarts(printed, path));
  const block = lazy(() => {
    try {
      return new Printed(new Rope(printed.rope.slice(starts()[0] ?? 0, starts().at(-1) ?? 0)));
    } catch (error) {
      if (error instanceof YamlError) return undefined;
      throw error;
    }
  });
  const traceLine = (line: number): Trace | undefined => {
    const pieces = printed.rope.slice(starts()[line - 1] ?? 0, starts()[line] ?? 0);
    const tags = pieces.flatMap(({ text, tag }) => (text.trim() === '' ? [] : tag));
    const tag = tags.findLast(({ key }) => key) ?? tags[0];
    const holder = tag?.key && places.winner(tag.key.path);
    const origin = holder?.layer.origin;
    if (!tag || !holder || !origin) return tag && places.ofText(tag);
    const written = at(holder.layer.value, ...holder.path);
    const isText = typeof written === 'string' && written.includes('\n');
    const own = isText ? embeddedHome({ origin, path: holder.path }).trace(tag.line) : origin.locate(holder.path);
    return withMentions(own, places.printers(tag, 'printed into the block here'));
  };
  const routeOf = (change: Change): (Address & Change)[] => {
    const parsed = block();
    const key = parsed && keyFor(parsed, change.path);
    const address = key && addressOf(key, places);
    return address ? [{ ...change, ...address }] : [];
  };
  return {
    trace: (line) => metered(() => traceLine(line)) ?? { ...whole, approximate: true },
    rewrite(document, changes) {
      const routed = metered(() => changes.flatMap(routeOf)) ?? [];
      return document === 0 && routed.length === changes.length ? rewriteAll(routed) : [];
    },
  };
}
