import { uniqueBy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { canRun, ENGINES } from '../cluster/cluster.ts';
import { LEVELS } from '../cluster/levels.ts';
import { type Platform, parsePlatform } from '../cluster/platform.ts';
import type { ClusterSettings, Settings } from '../config/config.ts';
import type { ScanOptions } from '../config/options.ts';
import { type Matcher, pathMatcher } from '../tree/globs.ts';

/** A cluster to judge on, with flags laid over its configuration. */
export interface Target {
  name: string;
  platform: Platform;
  settings: ClusterSettings;
  /** Whether the unit that starts at this file is deployed to it. */
  receives: Matcher;
}

export const NAMESPACE_NAME = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;

export function oneOf<T extends string>(flag: string, value: string | undefined, allowed: readonly T[]): T | undefined {
  const found = allowed.find((candidate) => candidate === value);
  if (value !== undefined && !found)
    throw new UsageError(`${flag} is "${value}"; it must be one of ${allowed.join(', ')}`);
  return found;
}

function fromFlags({ engines, level, namespace, next }: ScanOptions): ClusterSettings {
  if (namespace !== undefined && !NAMESPACE_NAME.test(namespace))
    throw new UsageError(`--namespace is "${namespace}", which is not a valid name`);
  const names = engines
    ?.flatMap((list) => list.split(','))
    .flatMap((name) => oneOf('--engines', name.trim(), ENGINES) ?? []);
  const flags = { engines: names?.length ? names : undefined, level: oneOf('--level', level, LEVELS), namespace, next };
  return Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
}

export function targetsOf(settings: Settings, options: ScanOptions): Target[] {
  const named = settings.clusters ?? [];
  const anyPaths = pathMatcher(named.flatMap(({ paths }) => paths ?? []));
  const asked = options.clusters?.length
    ? options.clusters
    : named.length > 0
      ? named.map(({ name }) => name)
      : [settings.cluster ?? 'kubernetes'];
  const targets = asked.map((text): Target => {
    const own = named.find(({ name }) => name === text);
    const merged = { ...settings, ...own, ...fromFlags(options) };
    const platform = parsePlatform(own ? (merged.cluster ?? 'kubernetes') : text);
    const ownPaths = own?.paths && pathMatcher(own.paths);
    return {
      name: own?.name ?? platform.label,
      platform,
      settings: merged,
      receives: (file) => !ownPaths || ownPaths(file) || !anyPaths(file),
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
    settings: {
      ...target.settings,
      engines: engines?.length === target.settings.engines?.length ? engines : undefined,
    },
  };
}
