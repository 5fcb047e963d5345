// Decides which clusters are judged on.

import { canRun } from '../admission/engines.ts';
import { uniqueBy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { type Platform, parsePlatform } from '../cluster/platform.ts';
import { type Matcher, pathMatcher } from '../tree/globs.ts';
import type { ClusterSettings, FileSettings } from './config.ts';
import type { Flags } from './flags.ts';

/** A cluster to judge on, with flags laid over its configuration. */
export interface Target {
  name: string;
  platform: Platform;
  settings: ClusterSettings;
  /** Whether the unit that starts at this file is deployed to it. */
  receives: Matcher;
  /** The names of all configured clusters, if it is one of them. */
  fleet: readonly string[];
  /** What the report calls it, where that is not its name. */
  label?: string;
  /** Nothing names its platform; the repository's files suggest it. */
  isInferred?: boolean;
  /** Set where the change edits its settings: the base is judged on this one. */
  before?: Target;
  /** Only the head's settings have it. It is judged beside the base's. */
  isProposed?: boolean;
  upgradedFrom?: Platform;
}

export function targetsOf(settings: FileSettings, flags: Pick<Flags, 'clusters' | 'overrides'>): Target[] {
  const named = settings.clusters ?? [];
  const anyPaths = pathMatcher(named.flatMap(({ paths }) => paths ?? []));
  const asked =
    flags.clusters.length > 0
      ? flags.clusters
      : named.length > 0
        ? named.map(({ name }) => name)
        : [settings.cluster ?? 'kubernetes'];
  const targets = asked.map((text): Target => {
    const own = named.find(({ name }) => name === text);
    const merged = { ...settings, ...own, ...flags.overrides };
    const platform = parsePlatform(own ? (merged.cluster ?? 'kubernetes') : text);
    const ownPaths = own?.paths && pathMatcher(own.paths);
    return {
      name: own?.name ?? platform.label,
      platform,
      settings: merged,
      receives: (file) => !ownPaths || ownPaths(file) || !anyPaths(file),
      fleet: own ? named.map(({ name }) => name) : [],
    };
  });
  for (const {
    settings: { engines },
    platform,
  } of targets) {
    if (engines && !engines.some((engine) => canRun(engine, platform))) {
      throw new UsageError(
        `no engine would run: ${platform.label} has no ${engines.join(' or ') || 'engine chosen'}. PSA needs 1.22 or later, PSP 1.24 or earlier, and SCC an openshift cluster`,
      );
    }
  }
  return uniqueBy(targets, ({ name }) => name);
}

/** The same cluster after its upgrade, running what that version runs. */
export function upgraded(target: Target): Target | undefined {
  const { next } = target.settings;
  if (next === undefined) return undefined;
  const platform = parsePlatform(/^v?\d/.test(next) ? `${target.platform.profile}@${next}` : next);
  const engines = target.settings.engines?.filter((engine) => canRun(engine, platform));
  return {
    ...target,
    platform,
    upgradedFrom: target.platform,
    settings: {
      ...target.settings,
      engines: engines?.length === target.settings.engines?.length ? engines : undefined,
    },
  };
}
