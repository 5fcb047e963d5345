// Works out which values would turn a condition the other way. Each answer is a guess that the search then tries.

import { remember, uniqueBy } from '../../../base/collections.ts';
import { at, isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { type Key, UNWRITTEN } from '../../../gotemplate/tag.ts';
import { causesOf, fromJson, isTruthy, itemsOf, NIL, OPAQUE, toJson } from '../../../gotemplate/value.ts';
import { emptied } from '../trace/switches.ts';
import { type Assignment, idOfValues, PLACEHOLDER, placeholderAt } from './assignments.ts';
import type { Decision, Explained } from './explorer.ts';

/** Assignments that are made together. */
export type Way = Assignment[];

const MAX_DEPTH = 12;
const MAX_WAYS = 8;
const MAX_ITEMS = 5;
const OF_KIND: Record<string, Json> = { string: '', map: {}, slice: [], bool: false, float64: 0 };

const keysOfValues = new WeakMap<Explained, ReadonlySet<Key>>();

/** Every values key that had a part in a value, through any calls and named templates. */
export function keysOf(value: Explained): ReadonlySet<Key> {
  return remember(keysOfValues, value, () => {
    const { name, args = [], decisions = [] } = value.call ?? {};
    const parts = [...(name === 'include' ? [] : args), ...decisions.map(({ condition }) => condition)];
    return new Set([...causesOf(value), ...parts.flatMap((part) => [...keysOf(part)])].filter(({ parent }) => parent));
  });
}

/** The keys that decide whether a place in a template is run. */
export function keysAround(decision: Decision | undefined): Key[] {
  return decision ? [...keysOf(decision.condition), ...keysAround(decision.outer)] : [];
}

/** Those of the named templates that printed it, or one of its arguments. */
function decisionsBehind({ call }: Explained): readonly Decision[] {
  return !call || call.name === 'include' ? (call?.decisions ?? []) : call.args.flatMap(decisionsBehind);
}

function best(ways: Way[]): Way[] {
  return uniqueBy(ways, idOfValues).slice(0, MAX_WAYS);
}

/** One way of each list, the first ways first. */
function product(lists: Way[][]): Way[] {
  return lists.reduce<Way[]>((sofar, ways) => best(sofar.flatMap((one) => ways.map((way) => [...one, ...way]))), [[]]);
}

export class ConditionSolver {
  private readonly solved = [new WeakMap<Explained, Way[]>(), new WeakMap<Explained, Way[]>()] as const;

  /**
   * @param values what the template saw.
   * @param wordsFor the words that the chart compares a key with.
   * @param allowedFor the words that its schema lists for a key, if any.
   */
  constructor(
    private readonly values: JsonObject,
    private readonly wordsFor: (key: Key) => string[],
    private readonly allowedFor: (key: Key) => string[],
  ) {}

  waysToTurn({ branch, condition, entered }: Decision, depth = 0): Way[] {
    const ways = this.waysTo(condition, !entered, depth);
    if (branch.type !== 'range' || entered) return ways;
    // An unset value that is ranged over is a list.
    const asList = (one: Assignment): Assignment =>
      one.role === 'any' && one.value === PLACEHOLDER ? placeholderAt(one.path, []) : one;
    return ways.map((way) => way.map(asList));
  }

  private waysTo(value: Explained, wanted: boolean, depth: number): Way[] {
    if (depth > MAX_DEPTH || value.data === OPAQUE) return [];
    if (isTruthy(value) === wanted) return [[]];
    return remember(this.solved[wanted ? 1 : 0], value, () => best(this.solve(value, wanted, depth + 1)));
  }

  private solve(value: Explained, wanted: boolean, depth: number): Way[] {
    const { name = '', args = [], decisions = [] } = value.call ?? {};
    const [first = NIL, second = NIL] = args;
    const ofEach = (): Way[][] => args.map((arg) => this.waysTo(arg, wanted, depth));
    const ofAny = (): Way[] => ofEach().flatMap((ways) => ways.filter(({ length }) => length > 0));
    switch (name) {
      case 'not':
      case 'empty':
        return this.waysTo(first, !wanted, depth);
      case 'and':
      case 'all':
        return wanted ? product(ofEach()) : ofAny();
      case 'or':
      case 'any':
      case 'coalesce':
        return wanted ? ofAny() : product(ofEach());
      case 'default':
        return wanted ? this.waysTo(second, true, depth) : product(ofEach());
      case 'eq':
      case 'ne':
        return this.comparing(first, args.slice(1), wanted === (name === 'eq'), depth);
      case 'contains':
      case 'hasPrefix':
      case 'hasSuffix':
        return this.comparing(second, [first], wanted, depth);
      case 'regexFind':
      case 'regexMatch':
        return /^[\w./-]*$/.test(String(first.data)) ? this.comparing(second, [first], wanted, depth) : [];
      case 'has':
        return [
          ...this.comparing(first, itemsOf(second), wanted, depth),
          ...this.assigning(second, wanted ? [toJson(first)] : []),
        ];
      case 'gt':
      case 'ge':
      case 'lt':
      case 'le':
        return this.ordering(first, second, wanted === name.startsWith('g'), name.endsWith('t') === wanted);
      case 'hasKey':
        return first.tag.key ? [[this.toggled(first.tag.key.child(String(second.data)), wanted)]] : [];
      case 'kindIs':
      case 'typeIs':
        return second.tag.key && wanted ? [[placeholderAt(second.tag.key.path, OF_KIND[String(first.data)])]] : [];
      case 'semverCompare':
        return [];
      case 'include':
        return [...this.turningAny(decisions, depth), ...this.toggling(value, wanted)];
      default:
        return [...(value.call ? ofAny() : []), ...this.toggling(value, wanted)];
    }
  }

  private current(key: Key): Json | undefined {
    return at(this.values, ...key.path);
  }

  private toggled(key: Key, wanted: boolean): Assignment {
    const current = this.current(key);
    const [word] = wanted ? this.allowedFor(key) : [];
    if (word) return { path: key.path, value: word, role: 'exact' };
    return wanted ? placeholderAt(key.path, current) : { path: key.path, value: emptied(current), role: 'exact' };
  }

  private toggling(value: Explained, wanted: boolean): Way[] {
    return causesOf(value).flatMap((key) => {
      const current = this.current(key);
      const isSet = isTruthy(fromJson(current ?? null, UNWRITTEN));
      // Taking a whole block of the defaults away breaks a chart, unless it asks for the block by name.
      const isBlock = isSet && isObject(current) && (value.call !== undefined || key !== value.tag.key);
      const turns = typeof current === 'boolean' || (isSet !== wanted && !isBlock);
      return key.parent && turns ? [[this.toggled(key, !isSet)]] : [];
    });
  }

  private turningAny(decisions: readonly Decision[], depth: number): Way[] {
    const printing = decisions.filter(({ branch }) => branch.body.length + branch.otherwise.length > 0);
    // A branch that was entered is the likelier cause of what was printed.
    return printing
      .toSorted((a, b) => Number(b.entered) - Number(a.entered))
      .flatMap((decision) => this.waysToTurn(decision, depth).slice(0, 2))
      .filter((way) => way.every(({ value }) => value !== null));
  }

  private assigning(subject: Explained, value: Json): Way[] {
    return causesOf(subject).flatMap((key): Way[] => {
      const current = this.current(key);
      const fits = key.parent && !isObject(current) && Array.isArray(current) === Array.isArray(value);
      const typed = typeof current === 'boolean' ? String(value) === 'true' : value;
      return fits && typed !== current ? [[{ path: key.path, value: typed, role: 'exact' }]] : [];
    });
  }

  private comparing(left: Explained, rights: readonly Explained[], equal: boolean, depth: number): Way[] {
    const sides = rights.flatMap((right): [Explained, Explained][] => [
      [left, right],
      [right, left],
    ]);
    return sides.flatMap(([subject, other]) => {
      const literal = toJson(other);
      const direct = equal ? this.assigning(subject, literal) : this.differing(subject, literal);
      return [...direct, ...this.turningAny(decisionsBehind(subject), depth)];
    });
  }

  /** Another word that the chart compares the key with comes first: a made-up one may be refused. */
  private differing(subject: Explained, literal: Json): Way[] {
    if (literal === null || literal === '') return this.toggling(subject, true);
    if (typeof literal === 'number') return this.assigning(subject, literal + 1);
    if (/^(?:true|false)$/.test(String(literal))) return this.assigning(subject, String(literal) === 'false');
    const known = causesOf(subject).flatMap((key) =>
      [...this.wordsFor(key), ...this.allowedFor(key)].filter((word) => word !== literal),
    );
    const madeUp = this.assigning(subject, PLACEHOLDER).map((way) =>
      way.map((one) => ({ ...one, unlike: String(literal) })),
    );
    return [...known.flatMap((word) => this.assigning(subject, word)), ...madeUp];
  }

  /** @param greater whether the left is to be the greater. */
  private ordering(left: Explained, right: Explained, greater: boolean, strictly: boolean): Way[] {
    const move = (subject: Explained, bound: Explained, up: boolean): Way[] => {
      const target = (Number(toJson(bound)) || 0) + (strictly ? (up ? 1 : -1) : 0);
      if (subject.call?.name !== 'len') return this.assigning(subject, target);
      const isLonger = up && target > 1 && target <= MAX_ITEMS;
      const longer = isLonger ? Array.from({ length: target }, (_, index) => `${PLACEHOLDER}${index}`) : undefined;
      return [...this.toggling(subject, up), ...(longer ? this.assigning(subject, longer) : [])];
    };
    return [...move(left, right, greater), ...move(right, left, !greater)];
  }
}
