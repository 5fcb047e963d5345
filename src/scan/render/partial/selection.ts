// Decides which of the units that were put off get rendered after all, and which are judged: those that PATH asks for or
// that the change can affect, and whatever may lend them a Namespace, a grant, a value or a setting.

import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { KindRegistry } from '../../../kube/kinds.ts';
import type { Manifest } from '../../../kube/manifest.ts';
import { IN_FLIGHT } from '../../../sources/queue/queue.ts';
import type { RenderedUnit } from '../../../sources/rendered-unit.ts';
import { isInScope } from '../../../sources/scope.ts';
import { deferredOf, finished, type Missed } from './deferral.ts';
import { lenderTest, operatorKinds } from './lenders.ts';
import type { Outline } from './outline.ts';
import { type PolicyChange, policyChangeOf, touchedIds } from './touched.ts';

export interface Selected {
  /** Of the head and, if there is one, of the base. */
  sides: RenderedUnit[][];
  isJudged(unit: RenderedUnit): boolean;
  /** Those whose render showed that the queue would have gone otherwise with it. */
  surprises: RenderedUnit[];
}

export interface Question {
  paths: readonly string[];
  /** With a base. */
  changed: ReadonlySet<string> | undefined;
  changedOnly: boolean;
  kinds: KindRegistry;
  mayRunPsp: boolean;
  missed: ReadonlyMap<string, Missed>;
}

class Selection {
  readonly surprises: RenderedUnit[] = [];

  constructor(
    public sides: RenderedUnit[][],
    private readonly question: Question,
  ) {}

  private isSurprise(before: RenderedUnit, { output, namespace, variant }: RenderedUnit): boolean {
    const wasMissed = (one: Manifest): boolean =>
      this.question.missed.has(`${one.kind}/${one.namespace ?? namespace}/${one.name}`);
    return (
      output.next.length > 0 ||
      !isDeepStrictEqual(output.claims, before.output.claims) ||
      (!variant && output.objects.some(wasMissed))
    );
  }

  /** Tells whether there was any to render. */
  async finish(test: (unit: RenderedUnit, outline: Outline) => boolean): Promise<boolean> {
    const chosen = this.sides.flat().filter((unit) => {
      const outline = deferredOf(unit)?.outline;
      return outline && test(unit, outline);
    });
    const done = new Map(await pLimit(IN_FLIGHT).map(chosen, async (unit) => [unit, await finished(unit)] as const));
    for (const [before, after] of done) if (this.isSurprise(before, after)) this.surprises.push(before);
    this.sides = this.sides.map((units) => units.map((unit) => done.get(unit) ?? unit));
    return chosen.length > 0;
  }

  /** A chart's defaults and variants excuse and explain one another, so they go together. */
  withFamilies(test: (unit: RenderedUnit) => boolean): Set<string> {
    const all = this.sides.flat();
    const own = new Set(all.filter(test));
    const families = new Set([...own].flatMap(({ family, parent }) => (parent ? [] : (family ?? []))));
    return new Set(
      all.flatMap((unit) => (own.has(unit) || (!unit.parent && families.has(unit.family ?? '')) ? unit.id : [])),
    );
  }
}

function isAffected(unit: RenderedUnit, { everywhere, namespaces }: PolicyChange, kinds: KindRegistry): boolean {
  if (everywhere || namespaces.size === 0) return everywhere;
  const outline = deferredOf(unit)?.outline;
  return (
    !outline || namespaces.has(unit.namespace) || outline.mayLandIn(namespaces) || outline.mayHold(operatorKinds(kinds))
  );
}

export async function select(sides: RenderedUnit[][], question: Question): Promise<Selected> {
  const { paths, changed, changedOnly, kinds, mayRunPsp } = question;
  const selection = new Selection(sides, question);
  const [head = [], base = []] = sides;
  const direct = changed ? touchedIds(head, base, changed) : new Set<string>();
  const touched = selection.withFamilies(({ id }) => direct.has(id));
  // Beyond PATH too: what it does to policy is reported wherever it lies.
  await selection.finish(({ id }) => touched.has(id));
  const [after = [], before = []] = selection.sides.map((units) => units.filter(({ id }) => touched.has(id)));
  const change = changed && policyChangeOf(after, before);
  const asked = selection.withFamilies(
    (unit) =>
      isInScope(unit, paths) &&
      (!changedOnly ||
        !change ||
        touched.has(unit.id) ||
        unit.output.problems.length > 0 ||
        isAffected(unit, change, kinds)),
  );
  await selection.finish(({ id }) => asked.has(id));
  const isJudged = (unit: RenderedUnit): boolean => asked.has(unit.id) && isInScope(unit, paths);
  for (let isOpen = true; isOpen; ) {
    const all = selection.sides.flat();
    const needs = {
      judged: all.filter(isJudged),
      known: all,
      change,
      mayRunPsp,
      missed: [...question.missed.values()],
    };
    isOpen = await selection.finish(lenderTest(needs, kinds));
  }
  return { sides: selection.sides, isJudged, surprises: selection.surprises };
}
