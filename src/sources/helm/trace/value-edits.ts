import { uniqueBy } from '../../../base/collections.ts';
import { at, type Path, startsWith } from '../../../base/json.ts';
import { type Address, type Change, type Edit, rewriteAll } from '../../../base/origin.ts';
import { changed, changesBelow } from './changes.ts';
import type { Evaluator } from './evaluator.ts';
import type { ValueHolder, ValuesLayer } from './layers.ts';

function isEditable({ origin, set }: ValuesLayer): boolean {
  return (origin?.rewrite([{ path: set?.path ?? ['key'], value: true }]).length ?? 0) > 0;
}

/** The part of a path that helm replaces whole: up to its first list. */
function unitOf(path: Path): Path {
  const index = path.findIndex((name) => typeof name === 'number');
  return index < 0 ? path : path.slice(0, index);
}

/** Turns changes of the coalesced values into edits of the one source where the user would make them. */
export class ValuesWriter {
  /** The user's last source that can be edited, else the top chart's values.yaml. */
  private readonly target: ValuesLayer | undefined;

  constructor(private readonly evaluator: Evaluator) {
    this.target = evaluator.layers.all.find((layer) => !layer.set && layer.prefix.length === 0 && isEditable(layer));
  }

  /** Where the key must be written to take effect. An assignment that wins can only be changed in itself. */
  private destination(path: Path): ValueHolder | undefined {
    const { all } = this.evaluator.layers;
    const [winner] = this.evaluator.layers.holders(path);
    if (winner && (!this.target || all.indexOf(winner.layer) < all.indexOf(this.target))) {
      return isEditable(winner.layer) ? winner : undefined;
    }
    // A global is written where it was, or a chart higher up would still win.
    const isGlobal = winner && path.includes('global');
    return this.target && { layer: this.target, path: isGlobal ? [...winner.layer.prefix, ...winner.path] : path };
  }

  canWrite({ path }: Change): boolean {
    return this.destination(unitOf(path)) !== undefined;
  }

  private addressed(change: Change, all: readonly Change[]): (Address & Change)[] {
    const { layers, values } = this.evaluator;
    const unit = unitOf(change.path);
    const destination = this.destination(unit);
    const origin = destination?.layer.origin;
    if (!destination || !origin) return [];
    const { layer, path } = destination;
    const holders = layers.holders(unit);
    if (unit.length < change.path.length) {
      if (holders[0]?.layer === layer)
        return [{ origin, path: [...path, ...change.path.slice(unit.length)], value: change.value }];
      return [{ origin, path, value: changed(at(values, ...unit), changesBelow(all, unit)) ?? [] }];
    }
    if (change.value !== undefined) return [{ origin, path, value: change.value }];
    if (holders.every((holder) => holder.layer === layer)) return holders.length ? [{ origin, path }] : [];
    return [{ origin, path, value: at(values, ...unit) === true ? false : null }];
  }

  /** Undefined if a source turns an edit down. */
  edits(changes: readonly Change[]): Edit[] | undefined {
    const isCovered = ({ path }: Change): boolean =>
      changes.some((other) => other.path.length < path.length && startsWith(path, other.path));
    const whole = changes
      .filter((change) => !isCovered(change))
      .map(({ path }) => ({ path, value: changed(at(this.evaluator.values, ...path), changesBelow(changes, path)) }));
    const addressed = whole.flatMap((change) => this.addressed(change, whole));
    if (addressed.length === 0) return [];
    const edits = rewriteAll(addressed)[0]?.edits;
    return edits && uniqueBy(edits, (edit) => JSON.stringify(edit));
  }
}
