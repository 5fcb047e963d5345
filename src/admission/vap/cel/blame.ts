// Finds the fields that make an expression fail, by evaluating it on altered copies of the object.

import { withoutPath } from '../../../base/changes.ts';
import { unique, uniqueBy } from '../../../base/collections.ts';
import { assign, at, type Json, listAt, objectAt, type Path, startsWith, stringAt } from '../../../base/json.ts';
import { CONTAINER_LISTS } from '../../../kube/pod.ts';
import { literalsOf } from './compile.ts';
import { evaluate, holds, type Inputs, type Outcome } from './evaluate.ts';

const MAX_CANDIDATES = 12;
const MAX_LITERALS = 8;

/** Policies read these to tell which object they have, and nobody would change them. */
const IDENTITY = /^(?:kind|apiVersion|metadata|spec(?:\.(?:spec|template|jobTemplate))*)$/;

/** The reads that nothing deeper follows, last first. A list of plain values counts as one field. */
function leavesOf(reads: readonly Path[]): Path[] {
  const fields = reads.map((path) => (typeof path.at(-1) === 'number' ? path.slice(0, -1) : path));
  const distinct = uniqueBy(fields.toReversed(), (path) => path.join('\0'));
  return distinct.filter(
    (path) =>
      !IDENTITY.test(path.join('.')) &&
      !distinct.some((other) => other.length > path.length && startsWith(other, path)),
  );
}

class Blame {
  private readonly literals: string[];

  constructor(
    private readonly source: string,
    private readonly inputs: Inputs,
  ) {
    const sources = [source, ...inputs.variables.map((one) => stringAt(one, 'expression') ?? '')];
    this.literals = unique(sources.flatMap(literalsOf)).slice(-MAX_LITERALS);
  }

  on(object: Json): Outcome {
    return evaluate(this.source, { ...this.inputs, values: { ...this.inputs.values, object } });
  }

  /** Whether some other value of the field satisfies the expression. */
  private decides(object: Json, path: Path): boolean {
    const isPresent = at(object, ...path) !== undefined;
    if (isPresent && holds(this.on(withoutPath(object, path) ?? null))) return true;
    const values: Json[] = [true, false, 0, 1, 65534, 'x', {}, this.literals, ...this.literals];
    return values.some((value) => holds(this.on(assign(object, path, value))));
  }

  /** @param within the container that is known to be at fault. */
  fieldOf(object: Json, within?: Path): Path | undefined {
    const all = leavesOf(this.on(object).reads);
    const inside = within ? all.filter((path) => startsWith(path, within)) : all;
    const leaves = (inside.length > 0 ? inside : all).slice(0, MAX_CANDIDATES);
    const [last] = leaves;
    if (leaves.length <= 1) return last;
    // An absent field that is read last, such as the label that would exempt the pod, is seldom what is wrong.
    const deciding = leaves.filter((path) => this.decides(object, path));
    const isInSpec = (path: Path): boolean => !path.includes('metadata');
    const best =
      deciding.find((path) => isInSpec(path) && at(object, ...path) !== undefined) ?? deciding.find(isInSpec);
    // Evaluation stops at the first thing that is wrong.
    const stopsAtFault =
      last && (within || last.some((key) => typeof key === 'number') || at(object, ...last) === undefined);
    return best ?? deciding[0] ?? (stopsAtFault ? last : undefined);
  }
}

/** One field for each container that fails by itself, else one for the object. Undefined where it cannot be told. */
export function blamedFields(source: string, inputs: Inputs, template: Path | undefined): (Path | undefined)[] {
  const blame = new Blame(source, inputs);
  const object = objectAt(inputs.values, 'object');
  const lists = template ? CONTAINER_LISTS.map((list): Path => [...template, 'spec', list]) : [];
  const empty = lists.reduce<Json>((rest, list) => (at(rest, ...list) ? assign(rest, list, []) : rest), object);
  const ofContainers = (holds(blame.on(empty)) ? lists : []).flatMap((list) =>
    listAt(object, ...list).flatMap((container, index) => {
      const alone = assign(empty, list, [container]);
      if (holds(blame.on(alone))) return [];
      const first = [...list, 0];
      const field = blame.fieldOf(alone, first) ?? first;
      return [startsWith(field, first) ? [...list, index, ...field.slice(first.length)] : field];
    }),
  );
  return ofContainers.length > 0 ? ofContainers : [blame.fieldOf(object)];
}
