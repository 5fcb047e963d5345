// Decides which values make some changes to a document: the user's own setting, a switch, or the block that feeds the field.

import { minBy, remember, uniqueBy } from '../../../base/collections.ts';
import { at } from '../../../base/json.ts';
import type { Change, Way } from '../../../base/origin.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import { isPlatformSwitch } from '../platform-switch.ts';
import { translate } from './align.ts';
import { atOwnKey, type DirectEdit, directEdit } from './direct.ts';
import type { EvaluatedDocument } from './evaluated.ts';
import { isCured, type SideEffects, sideEffectsOf } from './side-effects.ts';
import { switchIdeas } from './switches.ts';
import { undoIdeas } from './undo.ts';
import type { ValueChange, ValuesWriter } from './value-edits.ts';

/** Changes of the coalesced values, the document that they give, and how each wanted change was made. */
export interface ValuesTrial {
  edits: ValueChange[];
  printed: Printed;
  ways: ReadonlyMap<Change, Way>;
}

interface Idea {
  edits: ValueChange[];
  way: Way;
  /** Any other value than the present one will do, since it is the one that the chart came with. */
  isLoose?: boolean;
  /** Whether what else it does is acceptable. */
  allows?(effects: SideEffects): boolean;
}

const MAX_TRIALS = 80;
/** A switch that does more than this is about something else. */
const MAX_SIDE_EFFECTS = 12;

/** Tries each idea in the evaluator. */
export class ValueSearch {
  private trials = 0;
  private readonly directs = new Map<Change, DirectEdit>();

  constructor(
    private readonly evaluated: EvaluatedDocument,
    private readonly writer: ValuesWriter,
    private readonly changes: readonly Change[],
  ) {}

  direct(change: Change): DirectEdit {
    return remember(this.directs, change, () => directEdit(this.evaluated, change, this.changes));
  }

  /** A variant's switch is there to try a feature out, so it is taken back only when nothing else helps. */
  private undos(change: Change, isLate: boolean): Idea[] {
    return undoIdeas(this.evaluated, change, this.direct(change).edits)
      .filter(({ isTrial, isDirect }) => (isTrial && !isDirect) === isLate)
      .map(({ edit, isDirect }) => ({
        edits: [edit],
        way: isLate ? 'switch' : 'undo',
        isLoose: isDirect && change.path.at(-1) === 'runAsUser',
      }));
  }

  private switches(change: Change, isLate: boolean): Idea[] {
    const isItem = typeof change.path.at(-1) === 'number';
    const own = this.direct(change).edits.map(({ path }) => path.join('\0'));
    const isFit = ({ count, weakens }: SideEffects): boolean => !weakens && (isItem || count <= MAX_SIDE_EFFECTS);
    return switchIdeas(this.evaluated, change)
      .filter(({ path, value }) => isLate || (typeof value === 'boolean' && !own.includes(path.join('\0'))))
      .map((edit) => ({ edits: [edit], way: 'switch', allows: isLate || isPlatformSwitch(edit) ? undefined : isFit }));
  }

  /**
   * The edits that make as many of the changes as values can.
   * @param isPlain goes to the values that feed each field first, in case a bolder edit fails when it is verified.
   */
  best(isPlain: boolean): ValuesTrial {
    let outcome: ValuesTrial = { edits: [], printed: this.evaluated.printed, ways: new Map() };
    const pass = (ideasFor: (change: Change) => Idea[]): void => {
      for (const change of this.changes) {
        const tried = outcome.ways.has(change)
          ? []
          : ideasFor(change).flatMap((idea) => this.trying(outcome, idea, change) ?? []);
        outcome = minBy(tried, ({ cost }) => cost)?.trial ?? outcome;
      }
    };
    if (!isPlain) pass((change) => this.undos(change, false));
    if (!isPlain) pass((change) => this.switches(change, false));
    // Most often every direct edit works, and one evaluation shows it.
    const left = this.changes.filter((change) => !outcome.ways.has(change));
    const together = { edits: left.flatMap((change) => this.direct(change).edits), way: 'value' } as const;
    const all = left[0] && this.trying(outcome, together, left[0])?.trial;
    if (all && left.every((change) => all.ways.has(change) || this.direct(change).edits.length === 0)) outcome = all;
    pass((change) => [{ edits: this.direct(change).edits, way: 'value' }]);
    pass((change) => [...this.undos(change, true), ...this.switches(change, true)]);
    return outcome;
  }

  /** Undefined unless the idea makes the change, and loses none that was made. */
  private trying(outcome: ValuesTrial, idea: Idea, change: Change): { trial: ValuesTrial; cost: number } | undefined {
    const before = this.evaluated.printed.value;
    const next = idea.edits.length > 0 ? this.completed([...outcome.edits, ...idea.edits], change, idea) : undefined;
    if (!next) return undefined;
    const after = next.printed.value;
    const differs = ({ path }: Change): boolean => {
      const own = translate(before, after, path);
      return own !== undefined && at(after, ...own) !== at(before, ...path);
    };
    const isDone = (one: Change): boolean =>
      isCured(one, before, after) || ((one === change ? idea.isLoose === true : outcome.ways.has(one)) && differs(one));
    const made = this.changes.filter(isDone);
    if (![change, ...outcome.ways.keys()].every((one) => made.includes(one))) return undefined;
    const effects = sideEffectsOf(before, after, made);
    // One value often gives both the host's port and the container's.
    if (effects.destroys || (effects.movesPort && idea.way === 'value') || idea.allows?.(effects) === false)
      return undefined;
    const ways = new Map(made.map((one) => [one, outcome.ways.get(one) ?? idea.way]));
    const cost = idea.edits.some(isPlatformSwitch) ? -1 : effects.count;
    return { trial: { ...next, ways }, cost };
  }

  private attempt(wanted: ValueChange[]): Omit<ValuesTrial, 'ways'> | undefined {
    const edits = uniqueBy(wanted, ({ path, value }) => JSON.stringify([path, value]));
    if (++this.trials > MAX_TRIALS || !this.writer.plan(edits)) return undefined;
    const printed = this.evaluated.withValues(edits.map(({ path, value }) => ({ path, value })));
    return printed && { edits, printed };
  }

  /** A switch may bring the field out with a value of its own, which is then set too. */
  private completed(edits: ValueChange[], change: Change, { way }: Idea): Omit<ValuesTrial, 'ways'> | undefined {
    const before = this.evaluated.printed.value;
    const outcome = this.attempt(edits);
    const bringsOut = way !== 'undo' && change.value !== undefined && at(before, ...change.path) === undefined;
    if (!outcome || !bringsOut || isCured(change, before, outcome.printed.value)) return outcome;
    const path = translate(before, outcome.printed.value, change.path);
    const more = path ? atOwnKey(this.evaluated, outcome.printed, { ...change, path }) : [];
    return more.length > 0 ? this.attempt([...outcome.edits, ...more]) : outcome;
  }
}
