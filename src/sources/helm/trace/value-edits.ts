// Decides in which source of values a change of the coalesced values is written.

import { changed, changesBelow } from '../../../base/changes.ts';
import { remember, unique, uniqueBy } from '../../../base/collections.ts';
import { at, formatPath, type Json, type Path, startsWith, stringAt } from '../../../base/json.ts';
import { type Change, type Effect, type Plan, rewriteAll } from '../../../base/origin.ts';
import { capitalised } from '../../../base/words.ts';
import { describeEffects } from '../../../kube/effects.ts';
import type { Evaluator } from './evaluator.ts';
import type { ValueHolder, ValuesLayer } from './layers.ts';

export interface ValueChange extends Change {
  /** It takes back what the winning source set, and so belongs there. */
  isUndo?: boolean;
}

/** A change within one source. */
interface Write extends ValueHolder {
  value?: Json;
}

const editable = new WeakMap<ValuesLayer, boolean>();

function isEditable(layer: ValuesLayer): boolean {
  const { origin, set } = layer;
  return remember(editable, layer, () =>
    Boolean(origin?.rewrite([{ path: set?.path ?? ['key'], value: true }]).length && !origin.locate([]).secret),
  );
}

/** The part of a path that helm replaces whole: up to its first list. */
export function unitOf(path: Path): Path {
  const index = path.findIndex((name) => typeof name === 'number');
  return index < 0 ? path : path.slice(0, index);
}

/** The sources that a new setting could go into, the strongest first. A variant is none of them. */
export function targetsOf({ layers }: Evaluator, changes: readonly Change[]): ValuesLayer[] {
  const covers = ({ prefix }: ValuesLayer): boolean => changes.every(({ path }) => startsWith(path, prefix));
  return layers.all.filter((layer) => !layer.set && !layer.isTrial && covers(layer) && isEditable(layer));
}

function effectOf({ layer, path, value }: Write): Effect {
  const list = unitOf(path);
  if (value === undefined && typeof path.at(-1) === 'number') {
    const item = at(layer.value, ...path);
    const name = typeof item === 'object' ? stringAt(item, 'name') : `${item}`;
    if (name) return { verb: 'remove', name: `${name} from ${formatPath(path.slice(0, -1))}` };
  }
  const context = list.findLastIndex((name, index) => index < path.length - 1 && /securityContext$/i.test(`${name}`));
  const start = context < 0 ? list.length - 1 : context + (/^(?:pod|container)$/.test(`${path[context + 1]}`) ? 2 : 1);
  const block = formatPath(path.slice(0, Math.min(start, path.length - 1))) || undefined;
  return {
    verb: value === undefined ? 'remove' : 'set',
    name: formatPath(path.slice(Math.min(start, path.length - 1))),
    value,
    block,
  };
}

/** What the user must do, for a source that is not a file of the repository or cannot hold the value. */
function manualOf(writes: readonly Write[]): string | undefined {
  const lost = writes.filter(({ layer, value }) => layer.dropsNulls && value === null);
  if (lost.length > 0)
    return `Move the values from valuesObject, which loses its nulls, to helm.values, and ${describeEffects(lost.map(effectOf))}`;
  const texts = writes
    .filter(({ layer }) => !isEditable(layer))
    .map((write) => {
      const { layer, path, value } = write;
      if (!layer.set)
        return `${describeEffects([effectOf(write)])} in ${layer.origin?.locate(path).file ?? 'your values'}`;
      const key = formatPath(layer.set.path);
      if (value === undefined && startsWith(layer.set.path, path)) return `leave out --set ${key}`;
      const wanted = at(changed(layer.value, [{ path, value }]), ...layer.set.path);
      const text = Array.isArray(wanted) ? `{${wanted.join(',')}}` : `${wanted}`;
      return `change the assignment to --set ${key}=${text}`;
    });
  return capitalised(unique(texts).join('; ')) || undefined;
}

/** Turns changes of the coalesced values into edits. A source that wins over the target is edited where it must be. */
export class ValuesWriter {
  constructor(
    private readonly evaluator: Evaluator,
    private readonly target: ValuesLayer | undefined,
  ) {}

  private isAbove({ layer }: ValueHolder): boolean {
    const { all } = this.evaluator.layers;
    return !this.target || all.indexOf(layer) < all.indexOf(this.target);
  }

  private inTarget(path: Path, winner: ValueHolder | undefined): ValueHolder | undefined {
    // A global is written where it was, or a chart higher up would still win.
    const whole = winner && path.includes('global') ? [...winner.layer.prefix, ...winner.path] : path;
    return this.target && { layer: this.target, path: whole.slice(this.target.prefix.length) };
  }

  private writesOf(change: ValueChange, all: readonly Change[]): Write[] | undefined {
    const { layers, values } = this.evaluator;
    const { path, value, isUndo } = change;
    const unit = unitOf(path);
    const holders = layers.holders(unit);
    const [winner] = holders;
    const staysInWinner = winner && (this.isAbove(winner) || (isUndo && isEditable(winner.layer)));
    const destination = staysInWinner ? winner : this.inTarget(unit, winner);
    if (!destination) return undefined;
    if (unit.length < path.length) {
      if (destination.layer === winner?.layer)
        return [{ ...destination, path: [...destination.path, ...path.slice(unit.length)], value }];
      return [{ ...destination, value: changed(at(values, ...unit), changesBelow(all, unit)) ?? [] }];
    }
    if (isUndo && winner && destination === winner && at(winner.layer.value, ...winner.path) === null) return [winner];
    if (value !== undefined) {
      // A variant that only repeats a bad default is mended along with it.
      const repeated = holders.find(({ layer }) => layer === this.target);
      const isRepeat =
        winner?.layer.isTrial && repeated && at(repeated.layer.value, ...repeated.path) === at(values, ...unit);
      return [destination, ...(isRepeat ? [repeated] : [])].map((holder) => ({ ...holder, value }));
    }
    const removed = holders.filter((one) => this.isAbove(one) || [destination.layer, this.target].includes(one.layer));
    if (removed.length === holders.length) return removed;
    const inTarget = this.inTarget(unit, winner);
    const hiding = inTarget && { ...inTarget, value: at(values, ...unit) === true ? false : null };
    return hiding && [...removed.filter(({ layer }) => layer !== hiding.layer), hiding];
  }

  /** Undefined if a source turns an edit down. */
  plan(changes: readonly ValueChange[]): Plan | undefined {
    const isCovered = ({ path }: Change): boolean =>
      changes.some((other) => other.path.length < path.length && startsWith(path, other.path));
    const whole = changes
      .filter((change) => !isCovered(change))
      .map((one) => ({
        ...one,
        value: changed(at(this.evaluator.values, ...one.path), changesBelow(changes, one.path)),
      }));
    const parts = whole.map((change) => this.writesOf(change, whole));
    if (parts.includes(undefined)) return undefined;
    const writes = parts.flatMap((part) => part ?? []);
    if (writes.some(({ layer }) => layer.isTrial && !isEditable(layer))) return undefined;
    const manual = manualOf(writes);
    if (manual) return { edits: [], manual };
    const addressed = writes.flatMap(({ layer: { origin }, path, value }) => (origin ? { origin, path, value } : []));
    const edits = addressed.length > 0 ? rewriteAll(addressed)[0]?.edits : [];
    return (
      edits && {
        edits: uniqueBy(edits, (edit) => JSON.stringify(edit)),
        effects: writes.map(effectOf),
        editsChart: writes.some(({ layer }) => layer.isDefaults),
      }
    );
  }
}
