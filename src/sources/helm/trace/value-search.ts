import { uniqueBy } from '../../../base/collections.ts';
import { at, isObject, type Path } from '../../../base/json.ts';
import type { Change } from '../../../base/origin.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import { guardsOf, type Key } from '../../../gotemplate/tag.ts';
import { isMade, itemDepth, translate } from './align.ts';
import { changed, changesBelow } from './changes.ts';
import { type EvaluatedDocument, valueAt } from './evaluated.ts';
import { feedOf } from './feeds.ts';
import { emptied, switchIdeas } from './switches.ts';
import type { ValuesWriter } from './value-edits.ts';

/** Changes of the coalesced values, and the document that they give. */
export interface ValuesTrial {
  edits: Change[];
  printed: Printed;
}

const MOST_TRIALS = 40;

/** Looks for values that make changes to a document, and tries each idea in the evaluator. */
export class ValueSearch {
  private trials = 0;

  constructor(
    private readonly evaluated: EvaluatedDocument,
    private readonly writer: ValuesWriter,
    private readonly changes: readonly Change[],
  ) {}

  made({ printed }: ValuesTrial): Change[] {
    return this.changes.filter((change) => isMade(change, this.evaluated.printed.value, printed.value));
  }

  /** The edits that make as many of the changes as values can. */
  best(): ValuesTrial {
    const direct = new Map(this.changes.map((change) => [change, this.direct(change)]));
    // Most often every direct edit works, and one evaluation shows it.
    const all = this.attempt([...direct.values()].flat());
    const working = all ? this.made(all) : [];
    let outcome = this.attempt(working.flatMap((change) => direct.get(change) ?? [])) ?? {
      edits: [],
      printed: this.evaluated.printed,
    };
    for (const change of this.changes) {
      const before = this.made(outcome);
      if (before.includes(change)) continue;
      for (const idea of [direct.get(change) ?? [], ...switchIdeas(this.evaluated, change)].filter(
        ({ length }) => length > 0,
      )) {
        const next = this.completed(this.attempt([...outcome.edits, ...idea]), change);
        const after = next ? this.made(next) : [];
        if (!next || ![change, ...before].every((one) => after.includes(one))) continue;
        outcome = next;
        break;
      }
    }
    return outcome;
  }

  private attempt(wanted: Change[]): ValuesTrial | undefined {
    const edits = uniqueBy(wanted, (edit) => JSON.stringify(edit));
    if (++this.trials > MOST_TRIALS || !edits.every((edit) => this.writer.canWrite(edit))) return undefined;
    const printed = this.evaluated.withValues(edits);
    return printed && { edits, printed };
  }

  /** A switch may bring the field out with a value of its own, which is then set too. */
  private completed(outcome: ValuesTrial | undefined, change: Change): ValuesTrial | undefined {
    if (!outcome || change.value === undefined || this.made(outcome).includes(change)) return outcome;
    const path = translate(this.evaluated.printed.value, outcome.printed.value, change.path);
    const edits = path ? this.atOwnKey(outcome.printed, { ...change, path }) : [];
    return edits.length > 0 ? this.attempt([...outcome.edits, ...edits]) : outcome;
  }

  /** The edit of the key that a present field is a copy of. */
  private atOwnKey(printed: Printed, { path, value }: Change): Change[] {
    const shown = at(printed.value, ...path);
    const { key, computed } = shown === undefined ? { key: undefined, computed: false } : printed.tagAt(path);
    const written = key && valueAt(this.evaluated, key);
    if (!key || computed || (typeof written === 'string' && written !== String(shown))) return [];
    if (value !== undefined || printed.copiedKey(path)) return [{ path: key.path, value }];
    // The template asks for this key by name, so it stays in the values, empty.
    return [{ path: key.path, value: isObject(written) ? undefined : emptied(written) }];
  }

  private direct(change: Change): Change[] {
    const { printed } = this.evaluated;
    const { path, value } = change;
    const own = this.atOwnKey(printed, change);
    const isPresent = at(printed.value, ...path) !== undefined;
    if (own.length > 0 || (value === undefined && !isPresent)) return own;
    const item = value === undefined ? this.rangeItem(path) : undefined;
    if (item) return [{ path: item.path }];
    const feed = feedOf(this.evaluated, path);
    if (!feed) return [];
    const rest = path.slice(feed.at.length);
    const wanted = changed(at(printed.value, ...feed.at), changesBelow(this.changes, feed.at));
    const kept = feed.displaced.map((name) => ({ path: [...feed.key.path, name], value: at(wanted, name) }));
    if (feed.displaced.includes(String(rest[0]))) return [...feed.switches, ...kept];
    if (value === undefined) return [];
    const list = valueAt(this.evaluated, feed.key);
    const inBlock = typeof rest[0] === 'number' ? [Array.isArray(list) ? list.length : 0, ...rest.slice(1)] : rest;
    return [...feed.switches, ...kept, { path: [...feed.key.path, ...inBlock], value }];
  }

  /** The item of values that a `range` printed this entry for, and nothing around it. */
  private rangeItem(path: Path): Key | undefined {
    const { printed } = this.evaluated;
    const around = guardsOf(printed.labelAt(path.slice(0, itemDepth(path))));
    const rounds = guardsOf(printed.labelAt(path)).filter((guard) => guard.item && !around.includes(guard));
    return rounds.at(-1)?.causes[0];
  }
}
