// Renders the head and the base for one cluster: whole or, under PATH or --changed-only, only as far as is needed.

import { isDeepStrictEqual } from 'node:util';
import { canRun } from '../../admission/engines.ts';
import type { Target } from '../../config/targets.ts';
import { isInScope } from '../../sources/scope.ts';
import type { Discovery } from '../discover.ts';
import type { ScanInput } from '../settings/settings.ts';
import type { Deferral } from './partial/deferral.ts';
import { changesEverything } from './partial/touched.ts';
import { type Queued, queueUnits, type Rendering, renderingOf } from './render.ts';

/** With each surprise its units are rendered in their turn. After so many, all are. */
const MOST_ATTEMPTS = 2;

export type Discoveries = [head: Discovery, base?: Discovery];

function mayBePartial(input: ScanInput, [head, base]: Discoveries): { changedOnly: boolean } | undefined {
  const { settings } = input;
  const configs = [head, base].flatMap((one) => one?.revision.config.settings ?? []);
  // Which recorded pods no template makes is known only once all are rendered.
  const hasRunning = configs.some((config) =>
    [config, ...(config.clusters ?? [])].some(({ running }) => running?.length),
  );
  const changedOnly = settings.changedOnly && base?.kinds.key === head.kinds.key && !changesEverything(input);
  return settings.shortcuts && !hasRunning && (changedOnly || !settings.paths.includes('.'))
    ? { changedOnly }
    : undefined;
}

async function queueBoth(
  input: ScanInput,
  [head, base]: Discoveries,
  target: Target,
  deferral?: Deferral,
): Promise<Queued[]> {
  const { settings, tools } = input;
  const after = await queueUnits(head, target, settings, tools, { deferral });
  if (!base || !input.base) return [after];
  const hasSameCharts = isDeepStrictEqual(input.base.config.settings.charts, input.head.config.settings.charts);
  const reusable = hasSameCharts && !target.before ? { queued: after, changed: input.base.changed } : undefined;
  return [after, await queueUnits(base, target.before ?? target, settings, tools, { deferral, reusable })];
}

/** @param isWhole every unit is rendered, whatever is judged. */
export async function renderRevisions(
  input: ScanInput,
  discoveries: Discoveries,
  target: Target,
  isWhole: boolean,
): Promise<Rendering[]> {
  const { paths } = input.settings;
  const partial = isWhole ? undefined : mayBePartial(input, discoveries);
  const eager = new Set<string>();
  for (let attempt = 0; partial && attempt < MOST_ATTEMPTS; attempt++) {
    const { Deferral, keyOfUnit } = await import('./partial/deferral.ts');
    const { select } = await import('./partial/selection.ts');
    const deferral = new Deferral(eager);
    const queued = await queueBoth(input, discoveries, target, deferral);
    const question = {
      ...partial,
      paths,
      changed: input.base?.changed,
      kinds: discoveries[0].kinds,
      mayRunPsp: canRun('psp', target.platform),
      missed: deferral.missed,
    };
    const { sides, isJudged, surprises } = await select(
      queued.map(({ all }) => [...all]),
      question,
    );
    if (surprises.length === 0)
      return Promise.all(queued.map((one, index) => renderingOf({ ...one, all: sides[index] ?? [] }, isJudged)));
    for (const { definition } of surprises) eager.add(keyOfUnit(definition));
  }
  const queued = await queueBoth(input, discoveries, target);
  return Promise.all(queued.map((one) => renderingOf(one, (unit) => isInScope(unit, paths))));
}
