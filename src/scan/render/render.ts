// Turns a revision's units into objects, for one cluster. Identical renders run once, whichever revision or cluster asks.

import { remember } from '../../base/collections.ts';
import type { Settings } from '../../config/settings.ts';
import type { Target } from '../../config/targets.ts';
import { withDefaultsExcused } from '../../sources/helm/bare-defaults.ts';
import { ManifestReader } from '../../sources/manifests/reader.ts';
import { type QueueOptions, RenderQueue } from '../../sources/queue/queue.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { WAVES } from '../../sources/source.ts';
import { releaseOf } from '../../sources/sources.ts';
import type { Catalog, RenderContext, Unit } from '../../sources/unit.ts';
import { MATCHES_NOTHING } from '../../tree/globs.ts';
import type { Discovery } from '../discover.ts';
import type { Tools } from '../settings/settings.ts';
import { goesTo } from './matrix.ts';

export interface Rendering {
  target: Target;
  discovery: Discovery;
  context: RenderContext;
  /** Every unit that is deployed to the cluster. */
  all: readonly RenderedUnit[];
  /** Those of them that are judged: PATH asks for them and, with --changed-only, the change can affect them. */
  units: readonly RenderedUnit[];
  claimed: ReadonlyMap<string, string>;
}

/** As the queue leaves it. */
export type Queued = Omit<Rendering, 'units'>;

const NO_CATALOG: Catalog = { find: () => undefined, matching: () => [], withKey: () => [] };

function contextOf(
  { revision, kinds }: Discovery,
  { platform, settings }: Target,
  tools: Tools,
  shortcuts: boolean,
): RenderContext {
  const { renderer, fetcher, readers, remotes } = tools;
  return {
    tree: revision.tree,
    config: revision.config,
    renderer,
    fetcher,
    remotes,
    reader: remember(readers, kinds.key, () => new ManifestReader(kinds, shortcuts)),
    capabilities: {
      kubeVersion: platform.kubeVersion,
      apiVersions: [...platform.apiVersions, ...(settings.apiVersions ?? [])],
      installs: true,
    },
    namespace: settings.namespace ?? platform.namespace,
    catalog: NO_CATALOG,
    releaseOf,
  };
}

export function excludesUnit({ isExcluded }: Pick<Settings, 'isExcluded'>): (unit: Unit) => boolean {
  return isExcluded === MATCHES_NOTHING ? () => false : (unit) => isExcluded(unit.id) || isExcluded(unit.place().file);
}

export async function queueUnits(
  discovery: Discovery,
  target: Target,
  settings: Pick<Settings, 'isExcluded' | 'shortcuts' | 'onProgress'>,
  tools: Tools,
  render?: QueueOptions['render'],
): Promise<Queued> {
  const { shortcuts, onProgress } = settings;
  const context = contextOf(discovery, target, tools, shortcuts);
  const isListed = goesTo(
    target,
    discovery.candidates.map(({ unit }) => unit),
  );
  const receives = (unit: Unit): boolean =>
    unit.type === 'running' || (target.receives(unit.place().file) && isListed(unit));
  // Another cluster's units are rendered too, for what they claim; a plain chart claims nothing that matters here.
  const own = discovery.candidates.filter(({ unit, wave }) => wave !== WAVES.charts || receives(unit));
  const queue = new RenderQueue(context, {
    isExcluded: excludesUnit(settings),
    render,
    onRendered: onProgress && ((done, total) => onProgress({ stage: 'rendering', done, total })),
  });
  const { units, claimed } = await queue.run(own);
  return { target, discovery, context, claimed, all: units.filter(({ top }) => receives(top.definition)) };
}

export function renderingOf(queued: Queued, isJudged: (unit: RenderedUnit) => boolean): Readonly<Rendering> {
  const all = Object.freeze(withDefaultsExcused([...queued.all]));
  return Object.freeze({ ...queued, all, units: all.filter(isJudged) });
}
