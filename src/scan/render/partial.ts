// Decides which deferred units are rendered after all, and which are judged, under PATH or --changed-only.

import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { BUILTIN, RESOURCE_QUOTA } from '../../admission/builtin/engine.ts';
import { groupBy, unique } from '../../base/collections.ts';
import { NEVER_AS_BEFORE } from '../../base/reasons.ts';
import { PSA_PREFIX } from '../../cluster/levels.ts';
import type { Target } from '../../config/targets.ts';
import { securityLines } from '../../findings/hints/security-lines.ts';
import type { RegisteredKind } from '../../kube/kinds.ts';
import { makesPods } from '../../kube/kinds.ts';
import { typeOf } from '../../kube/manifest.ts';
import { releasesWithCounterparts } from '../../sources/helm/bare-defaults.ts';
import { IN_FLIGHT } from '../../sources/queue/queue.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { isInScope } from '../../sources/scope.ts';
import { peekText } from '../../tree/tree.ts';
import type { Discovery } from '../discover.ts';
import type { ScanInput } from '../settings/settings.ts';
import { changedUnitIds, differInContext, differInObjects } from './changed-units.ts';
import { contextKinds, hasSwitchesSearched, objectsOf } from './context-kinds.ts';
import { type Deferral, deferredOf, finished } from './deferral.ts';
import { type Queued, type Rendering, renderingOf } from './render.ts';

export interface PartialQuestion {
  input: ScanInput;
  target: Target;
  discovery: Discovery;
  deferral: Deferral;
  changedOnly: boolean;
}

class DeferredUnits {
  /** A late render showed that the list of units is wrong. */
  isStale = false;

  constructor(
    public sides: RenderedUnit[][],
    private readonly deferral: Deferral,
  ) {}

  /** Renders those that pass the test, and tells whether there was any. */
  async finish(test: (unit: RenderedUnit) => boolean): Promise<boolean> {
    const chosen = this.sides.flat().filter((unit) => deferredOf(unit) && test(unit));
    const done = new Map(await pLimit(IN_FLIGHT).map(chosen, async (unit) => [unit, await finished(unit)] as const));
    this.isStale ||= [...done].some(([before, after]) => this.deferral.cameTooLate(before, after));
    this.sides = this.sides.map((units) => units.map((unit) => done.get(unit) ?? unit));
    return chosen.length > 0;
  }

  /** A chart's defaults and variants explain one another, so they go together. */
  idsWithFamilies(test: (unit: RenderedUnit) => boolean): Set<string> {
    const all = this.sides.flat();
    const own = new Set(all.filter(test));
    const families = new Set([...own].flatMap(({ family, parent }) => (parent ? [] : (family ?? []))));
    return new Set(
      all.flatMap((unit) => (own.has(unit) || (!unit.parent && families.has(unit.family ?? '')) ? unit.id : [])),
    );
  }

  /** So do the releases that they yield, once one of these units is faulty or gone. */
  counterpartIds(ids: ReadonlySet<string>): string[] {
    const sound = new Set(this.sides[0]?.flatMap(({ id, output }) => (output.problems.length === 0 ? id : [])));
    const groups = this.sides.flatMap(releasesWithCounterparts).map((group) => group.map(({ id }) => id));
    return [...groupBy(groups, ([release]) => release).values()]
      .map((bothSides) => bothSides.flat())
      .filter((group) => group.some((id) => ids.has(id) && !sound.has(id)))
      .flat();
  }
}

/** Under a quota each workload bears on the others, and any unit may deploy one into its namespace. */
function isUnderQuota(
  judged: readonly RenderedUnit[],
  all: readonly RenderedUnit[],
  question: PartialQuestion,
): boolean {
  const { target, discovery } = question;
  if (target.settings.engines?.includes(BUILTIN.name) === false) return false;
  const bounded = new Set(
    objectsOf(all).flatMap(({ manifest, namespace }) => (typeOf(manifest) === typeOf(RESOURCE_QUOTA) ? namespace : [])),
  );
  return objectsOf(judged).some(
    ({ manifest, namespace }) => bounded.has(namespace) && makesPods(discovery.kinds.roleOf(manifest)),
  );
}

/** The hints on a changed line look at the pods that it may reach, even where those are as they were. */
function mayGetHints({ head, base }: ScanInput): boolean {
  return [...(base?.changed ?? [])].some((file) => {
    const [after = '', before = ''] = [head, base].map((side) => (side ? peekText(side.tree, file) : ''));
    const [added, old] = [after, before].map((text) => securityLines(file, text).map(({ setting }) => setting));
    return !isDeepStrictEqual(added, old) || after.includes(PSA_PREFIX);
  });
}

function withoutPods(unit: RenderedUnit, { kinds }: Discovery): RenderedUnit {
  const objects = unit.output.objects.filter((one) => !makesPods(kinds.roleOf(one) ?? 'workload'));
  return unit.with({ output: { ...unit.output, objects } });
}

/** Undefined when the shortcut is not proven, and everything has to be rendered. */
export async function partialScan(queued: Queued[], question: PartialQuestion): Promise<Rendering[] | undefined> {
  const { input, discovery, deferral, changedOnly } = question;
  const { paths } = input.settings;
  const units = new DeferredUnits(
    queued.map(({ all }) => [...all]),
    deferral,
  );
  const [head = [], base = []] = units.sides;
  const direct = input.base ? changedUnitIds(head, base, input.base.changed) : new Set<string>();
  const changed = units.idsWithFamilies(({ id }) => direct.has(id));
  const asked = units.idsWithFamilies((unit) => isInScope(unit, paths) && (!changedOnly || changed.has(unit.id)));
  // Beyond PATH too: what a change does to policy is reported wherever it lies.
  const needed = new Set([...changed, ...asked]);
  await units.finish(({ id }) => needed.has(id));
  for (const id of units.counterpartIds(needed)) {
    asked.add(id);
    needed.add(id);
  }
  await units.finish(({ id }) => needed.has(id));
  // A fault of the runner is never excused by the base.
  const isJudged = (unit: RenderedUnit): boolean =>
    isInScope(unit, paths) &&
    (asked.has(unit.id) || unit.output.problems.some(({ code }) => NEVER_AS_BEFORE.includes(code)));
  const touched = units.sides.map((all) => all.filter(({ id }) => changed.has(id)));
  const judgesNoPod =
    changedOnly &&
    !differInObjects(touched, discovery.kinds) &&
    !touched[0]?.some((unit) => hasSwitchesSearched(unit, input)) &&
    !mayGetHints(input);
  if (judgesNoPod)
    units.sides = units.sides.map((all) =>
      all.map((unit) => (isJudged(unit) && !deferredOf(unit) ? withoutPods(unit, discovery) : unit)),
    );
  for (let isOpen = true; isOpen && !units.isStale; ) {
    const all = units.sides.flat();
    const missed = unique(all.flatMap((unit) => (needed.has(unit.id) ? deferral.kindsMissedBy(unit) : [])));
    const context = judgesNoPod ? [] : contextKinds(all.filter(isJudged), all, question);
    const mayHold = (unit: RenderedUnit, kinds: RegisteredKind[]): boolean =>
      !unit.variant && deferredOf(unit)?.kinds.includesAny(kinds) === true;
    for (const unit of all) if (mayHold(unit, context)) needed.add(unit.id);
    isOpen = await units.finish((unit) => mayHold(unit, [...context, ...missed]));
  }
  const all = units.sides.flat();
  if (units.isStale || isUnderQuota(all.filter(isJudged), all, question)) return undefined;
  const renderings = queued.map((one, index) => renderingOf({ ...one, all: units.sides[index] ?? [] }, isJudged));
  return changedOnly && differInContext(renderings) ? undefined : renderings;
}
