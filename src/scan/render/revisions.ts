// Renders the head and the base for one cluster: whole or, under PATH or --changed-only, only as far as is needed.

import { forRevision } from '../../config/settings.ts';
import type { Target } from '../../config/targets.ts';
import type { QueueOptions } from '../../sources/queue/queue.ts';
import { isInScope } from '../../sources/scope.ts';
import type { Discovery } from '../discover.ts';
import type { ScanInput } from '../settings/settings.ts';
import { changesSettings } from './changed-settings.ts';
import { Deferral } from './deferral.ts';
import { partialScan } from './partial.ts';
import { type Queued, queueUnits, type Rendering, renderingOf } from './render.ts';

export type Discoveries = [head: Discovery, base?: Discovery];

/** Which recorded pods no template makes is known only once every unit is rendered. */
function hasRunningPods({ head, base }: ScanInput): boolean {
  const configs = [head, base].flatMap((one) => one?.config.settings ?? []);
  return configs.some((config) => [config, ...(config.clusters ?? [])].some(({ running }) => running?.length));
}

/** @param isWhole every unit is rendered, whatever is judged. */
export async function renderRevisions(
  input: ScanInput,
  [head, base]: Discoveries,
  target: Target,
  isWhole: boolean,
): Promise<Rendering[]> {
  const { settings, tools } = input;
  const { paths } = settings;
  const queueBoth = async (render?: QueueOptions['render']): Promise<Queued[]> => [
    await queueUnits(head, target, settings, tools, render),
    ...(base
      ? [await queueUnits(base, target.before ?? target, forRevision(settings, base.revision), tools, render)]
      : []),
  ];
  const changedOnly = settings.changedOnly && base?.kinds.key === head.kinds.key && !changesSettings(input);
  if (!isWhole && settings.shortcuts && !hasRunningPods(input) && (changedOnly || !paths.includes('.'))) {
    const deferral = new Deferral();
    const queued = await queueBoth((unit, context) => deferral.render(unit, context));
    const partial = await partialScan(queued, { input, target, discovery: head, deferral, changedOnly });
    if (partial) return partial;
  }
  return (await queueBoth()).map((one) => renderingOf(one, (unit) => isInScope(unit, paths)));
}
